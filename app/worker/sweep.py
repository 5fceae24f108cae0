"""Finds the runs that should be moving and are not: after a dead worker, a killed command or a lost job."""

import logging
import time
from collections.abc import Iterable, Iterator

from service.services import Services

log = logging.getLogger(__name__)
QUIET_SECONDS = 2.0  # a run that has only just changed is about to be queued or locked by whoever changed it


def list_due_runs(services: Services) -> list[str]:
    """Return the ids of active runs that have been quiet for a moment and that this process is not moving."""
    due = services.store.list_active_ids(quiet_since=time.time() - QUIET_SECONDS)
    return [run_id for run_id in due if run_id not in services.claimed]


def find_abandoned(services: Services, due: Iterable[str]) -> Iterator[str]:
    """Yield the ids of the due runs whose lock no process holds."""
    for run_id in due:
        with services.database.try_lock(run_id) as lock:
            is_free = bool(lock)
        if is_free:
            log.info("Taking over", extra={"run_id": run_id})
            yield run_id
