"""The two routes of Bedrock AgentCore's HTTP contract, behind our own guard and with our problem documents."""

import logging
from typing import Annotated, Literal

from fastapi import APIRouter, FastAPI, Header, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import Field, TypeAdapter, ValidationError

from app.api.runs import Approval, NewRun, start_run
from app.http.dependencies import Body, Shared
from app.http.problems import answer_with_problems
from app.server.guard import Guard
from domain.errors import InputError, SourcebookError
from domain.run import Json
from service.runs.view import Run
from service.services import Services

log = logging.getLogger(__name__)
router = APIRouter()
_USAGE = 'Send {"prompt": NOTE} to start a run, or {"run": ID} to read one; add pause_id and action to answer it.'


class Start(NewRun):
    note: str = Field(alias="prompt")


class Visit(Body):
    run: str
    action: Literal["resume", "cancel"] | None = None


class Reply(Approval):
    run: str


def create_app(services: Services, behind_gateway: bool) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.state.services = services
    app.add_middleware(Guard, settings=services.settings, behind_gateway=behind_gateway)
    answer_with_problems(app, services)
    app.include_router(router)
    return app


@router.get("/ping")
def ping(shared: Shared) -> dict[str, str]:
    """Report `HealthyBusy` while any run is active, or else `Healthy`. AgentCore ends a session that stays idle."""
    # AgentCore times the idle period itself when the reply has no `time_of_last_update`.
    try:
        busy = bool(shared.store.list_active_ids())
    except shared.database.outages:
        busy = bool(shared.claimed)
    return {"status": "HealthyBusy" if busy else "Healthy"}


@router.post("/invocations")
async def invoke(request: Request, shared: Shared, idempotency_key: Annotated[str | None, Header()] = None) -> Run:
    """Start, read, answer, resume or cancel a run. The body is read as JSON, since AWS's clients declare no type."""
    try:
        return await run_in_threadpool(_dispatch_call, shared, _parse_call(await request.body()), idempotency_key)
    except SourcebookError as error:
        log.warning("Refused: %s", error)  # AgentCore tells its caller only the status, and to read the log
        raise


def _parse_call(body: bytes) -> Start | Visit | Reply:
    try:
        fields = TypeAdapter(Json).validate_json(body)
        if "run" not in fields:
            return Start.model_validate(fields)
        is_visit = "pause_id" not in fields and fields.get("action") in (None, "resume", "cancel")
        return Visit.model_validate(fields) if is_visit else Reply.model_validate(fields)
    except ValidationError as error:
        faults = [f"{'.'.join(map(str, each['loc'])) or 'The body'}: {each['msg']}" for each in error.errors()[:5]]
        raise InputError(f"{'; '.join(faults)}. {_USAGE}") from None


def _dispatch_call(services: Services, call: Start | Visit | Reply, idempotency_key: str | None) -> Run:
    if isinstance(call, Start):
        return start_run(call, services, Response(), idempotency_key)
    if isinstance(call, Reply):
        return services.runs.answer(call.run, call, call.pause_id, by="api", shows_scripts=False)
    actions = {None: services.runs.get, "resume": services.runs.resume, "cancel": services.runs.cancel}
    return actions[call.action](call.run)
