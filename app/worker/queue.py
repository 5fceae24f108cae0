"""The DBOS queue of `serve` and `worker`.

The run store says what is due and the queue only shares it out, so a lost or doubled job harms nothing: a sweep
queues any due run whose lock is free. That one rule takes over from a dead worker, a killed command or an old version.
"""

import gc
import logging
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from importlib import import_module

from dbos import DBOS, DBOSConfig, SetWorkflowID

from app.worker.context import get_services, set_services
from app.worker.schedule import schedule_upkeep
from app.worker.sweep import find_abandoned, list_due_runs
from service.runs.advance import advance
from service.services import Services
from service.store.database import cause_of

log = logging.getLogger(__name__)
QUEUE = "runs"
POLL_SECONDS = 0.25  # for other processes' jobs; our own wake the queue at once
SWEEP_SECONDS = 2.0


@DBOS.workflow(name="advance")
def _advance(run_id: str) -> None:
    try:
        advance(get_services(), run_id)
    except get_services().database.outages as error:
        log.warning("The run store is away, so the run waits: %s", cause_of(error), extra={"run_id": run_id})
    gc.collect()  # a run's graph is a cycle that holds its documents and its index's connection


@contextmanager
def working(shared: Services) -> Iterator[None]:
    """Queue and work on runs until the block ends, then wait a while for those in hand."""
    set_services(shared)
    stop = threading.Event()
    if shared.settings.concurrency:
        # Now, so that a broken install never looks ready, and the first runs do not race to import it.
        for module in ("graphs.research", "service.wiring"):
            import_module(module)
        gc.freeze()  # so that the collection after each run need not go through the libraries
    _launch(shared)
    shared.runs.on_queued = _enqueue_soon
    sweeper = threading.Thread(target=_keep_sweeping, args=[stop], name="sweeper", daemon=True)
    sweeper.start()
    try:
        yield
    finally:
        stop.set()
        log.info("Stopping: waiting up to %g s for runs in hand", shared.settings.drain_seconds)
        DBOS.destroy(workflow_completion_timeout_sec=round(shared.settings.drain_seconds))


def _launch(shared: Services) -> None:
    config: DBOSConfig = {
        "name": "sourcebook",
        "system_database_url": shared.database.queue_url,
        "application_version": "1",  # pinned, or an upgrade would strand queued jobs
        "executor_id": uuid.uuid4().hex,  # shared ids would re-run each other's live jobs
        "log_level": "WARNING",
        "sys_db_pool_size": 5 + shared.settings.concurrency,
    }
    logger = logging.getLogger("dbos")
    logger.addHandler(logging.NullHandler())  # finding a handler, DBOS adds none of its own
    DBOS(config=config)
    logger.propagate = True
    if not (concurrency := shared.settings.concurrency):
        DBOS.listen_queues([])
    with shared.database.changing_schema():
        DBOS.launch()
        # The limit is stored with the queue, so the worker that started last sets it for all.
        DBOS.register_queue(
            QUEUE,
            worker_concurrency=concurrency or 1,
            polling_interval_sec=POLL_SECONDS,
            on_conflict="always_update" if concurrency else "never_update",
        )
    schedule_upkeep(shared)


def _enqueue_soon(run_id: str) -> None:
    try:
        _enqueue(run_id)
    except get_services().database.outages as error:
        log.warning("Left for the next sweep: %s", cause_of(error), extra={"run_id": run_id})


def _enqueue(run_id: str) -> None:
    with SetWorkflowID(f"{time.time_ns()}:{run_id}"):  # on SQLite, the id breaks ties in the queue's order
        DBOS.enqueue_workflow(QUEUE, _advance, run_id)
    if get_services().settings.concurrency:
        DBOS.wake_queue(QUEUE)


def _keep_sweeping(stop: threading.Event) -> None:
    tidied = 0.0
    while not stop.is_set():
        try:
            _sweep()
            if time.time() - tidied > 3600:
                _forget_old_jobs()
                tidied = time.time()
        except get_services().database.outages as error:
            log.warning("The run store is away: %s", cause_of(error))
        except Exception:
            if not stop.is_set():
                log.exception("The sweep failed; it will be tried again")
        stop.wait(SWEEP_SECONDS)


def _sweep() -> None:
    if due := list_due_runs(get_services()):
        with get_services().database.try_lock("sweep") as held:
            if held:
                _take_over(due)


def _take_over(due: list[str]) -> None:
    waiting = DBOS.list_workflows(name="advance", status="ENQUEUED", load_input=False, load_output=False)
    queued = {job.workflow_id.partition(":")[2] for job in waiting}
    for run_id in find_abandoned(get_services(), (run_id for run_id in due if run_id not in queued)):
        _enqueue(run_id)


def _forget_old_jobs() -> None:
    yesterday = (datetime.now(UTC) - timedelta(days=1)).isoformat()
    old = DBOS.list_workflows(end_time=yesterday, limit=10_000, load_input=False, load_output=False)
    if spent := [job.workflow_id for job in old if job.status != "ENQUEUED"]:
        DBOS.delete_workflows(spent)
