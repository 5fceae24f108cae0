"""The Lambda functions `api` and `worker`. A process is frozen between invocations, so neither relies on a thread.

As with `serve`, the run store says what is due and the queue only shares it out: a lost or doubled message is harmless.
"""

import gc
import logging
import time
from functools import cache
from typing import TYPE_CHECKING, Any

from app.serverless.aws import load_settings_with_secrets, make_sender
from domain.errors import InputError, SourcebookError
from service.logs import log_to_stderr
from service.runs.sources import named
from service.services import Services
from service.settings_files import variable

if TYPE_CHECKING:
    from mangum import Mangum
    from mangum.types import LambdaContext

log = logging.getLogger(__name__)


def api(event: dict[str, Any], context: "LambdaContext") -> dict[str, Any]:
    """Handle a Lambda function URL's request with the same routes and pages as `serve`."""
    from mangum import Mangum

    from app.http.problems import problem

    try:
        adapter = _build_adapter()
    except SourcebookError as error:
        log.error("%s", error)  # the caller has shown no token yet, and is not told
        adapter = Mangum(problem(503, "Sourcebook cannot start. The function's log says why."), lifespan="off")
    if event["rawPath"].endswith("/events"):
        # A reply is sent whole, so a stream ends with the events so far. EventSource then asks for the next ones.
        event["rawQueryString"] += "&follow=false"
    return adapter(event, context)


def worker(event: dict[str, Any], context: "LambdaContext") -> None:
    """Advance the runs that an SQS event names. On any other event, such as the schedule's, do a pass of upkeep."""
    # The second half of the time is for the step that is then under way.
    deadline = time.monotonic() + context.get_remaining_time_in_millis() / 2000
    services = _open_services()
    if "Records" not in event:
        return _run_upkeep(services)
    from app.serverless.working import work_on

    for message in event["Records"]:
        work_on(services, message["body"], deadline)
    gc.collect()  # a run's graph is a cycle that holds its documents and its index's connection
    return None


def _run_upkeep(services: Services) -> None:
    from app.worker.sweep import find_abandoned, list_due_runs
    from features.upkeep.chores import do_chores, notify

    for run_id in find_abandoned(services, list_due_runs(services)):
        services.runs.on_queued(run_id)
    for line in do_chores(services) + notify(services):
        log.info("%s", line)


@cache
def _build_adapter() -> "Mangum":
    from mangum import Mangum

    services = _open_services("token")
    from app.server.application import create_app

    return Mangum(create_app(services), lifespan="off")


@cache
def _open_services(*also_required: str) -> Services:
    """Open the services once, and require the settings that Lambda needs.

    A failure is not cached. This waits for the first invocation, since Lambda allows an import only ten seconds.
    """
    gc.set_threshold(20_000)  # as the command line does
    settings = load_settings_with_secrets()
    log_to_stderr(settings)
    if missing := [name for name in ("database_url", "queue_url", *also_required) if not getattr(settings, name)]:
        raise InputError(f"On Lambda, Sourcebook needs {' and '.join(map(variable, missing))}. See docs/serverless.md.")
    services = Services(settings, named(settings.sources))
    services.runs.on_queued = make_sender(str(settings.queue_url))
    return services
