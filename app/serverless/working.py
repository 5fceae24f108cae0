"""Moves a run for as long as one invocation allows, and queues the rest."""

import logging
import time

from langgraph.runtime import RunControl

from domain.errors import InputError
from service.runs.advance import advance
from service.services import Services
from service.store.runs import Row, RunStore

log = logging.getLogger(__name__)


class Deadline(RunControl):
    """Stops the graph between steps once the time is up, but never before its first, so that every run ends."""

    def __init__(self, store: RunStore, row: Row, deadline: float) -> None:
        super().__init__()
        self.store, self.row, self.deadline = store, row, deadline

    @property
    def drain_requested(self) -> bool:
        if time.monotonic() < self.deadline:
            return False
        return any(event.kind == "step" for event in self.store.events(self.row.id, self.row.last_event))


def work_on(services: Services, message: str, deadline: float) -> None:
    """Advance the run that an SQS message names until `deadline`, and queue it again if work remains.

    `deadline` is a `time.monotonic()`. An outage is raised, so that SQS delivers the message again.
    """
    try:
        row = services.store.row(message)
    except InputError:
        log.warning("Dropped a message that names no run: %.80r", message)
        return
    advance(services, row.id, Deadline(services.store, row, deadline))
    if services.store.row(row.id).status == "queued" and not row.studio:
        services.runs.on_queued(row.id)
