"""Upkeep as a DBOS schedule: each tick is one job, which one process takes, however many there are."""

import logging
from copy import copy
from datetime import datetime
from typing import Any

from dbos import DBOS, error

from app.worker import context
from domain.errors import InputError
from service.services import Services
from service.store.database import cause_of

log = logging.getLogger(__name__)
NAME = "upkeep"


def schedule_upkeep(shared: Services) -> None:
    """Only a server sets the schedule, since it alone knows its sources and address. A worker may do the job."""
    if shared.runs.offered is None:
        return
    server = {"offered": list(shared.runs.offered), "public_url": shared.settings.public_url}
    try:
        DBOS.apply_schedules(
            [
                {
                    "schedule_name": NAME,
                    "workflow_fn": _tick,
                    "schedule": shared.settings.upkeep_schedule,
                    "context": server,
                }
            ]
        )
    except error.DBOSException as fault:
        raise InputError(f"Cannot use SOURCEBOOK_UPKEEP_SCHEDULE: {fault}. Write it like `*/5 * * * *`.") from None


@DBOS.workflow(name=NAME)
def _tick(scheduled: datetime, server: Any) -> None:
    from features.upkeep.chores import do_chores, notify

    services = copy(context.get_services())
    services.settings = services.settings.model_copy(update={"public_url": server["public_url"]})
    services.runs = copy(services.runs)
    services.runs.offered = server["offered"]
    try:
        for line in do_chores(services) + notify(services):
            log.info("%s", line)
    except services.database.outages as fault:
        log.warning("The run store is away, so upkeep waits: %s", cause_of(fault))
