"""Failures of scheduled work. Nobody watches it run, so each stays on record, as a signal, until it is mended."""

import logging
import time
from datetime import datetime

from pydantic import BaseModel

from service.services import Services
from service.store.memos import Memos

log = logging.getLogger(__name__)


class Failure(BaseModel):
    subject: str
    message: str
    since: datetime


def report(services: Services, key: str, subject: str, message: str) -> None:
    """Record and log a failure of scheduled work. `key` is the signal's kind, a colon, and a name within that kind."""
    memos, message = Memos(services.database, "trouble"), services.store.redact(message)
    earlier = memos.get(key) or {"since": time.time()}
    if earlier.get("message") != message:
        log.warning("%s: %s", subject, message)
        memos.put(key, earlier | {"subject": subject, "message": message})


def clear(services: Services, key: str) -> None:
    if (memos := Memos(services.database, "trouble")).get(key):  # a read is cheaper than a needless write
        memos.drop(key)


def clear_others(services: Services, kind: str, kept: set[str]) -> None:
    """Forget the failures of this kind whose keys are not in `kept`, such as those of a removed feed."""
    for key in list_current(services).keys() - kept:
        if key.startswith(f"{kind}:"):
            clear(services, key)


def list_current(services: Services) -> dict[str, Failure]:
    return {key: Failure.model_validate(memo) for key, memo in Memos(services.database, "trouble").all().items()}
