"""What `langgraph.json` points at: the graph on the real tools, and the service's own checkpoints.

Studio moves its runs itself. They are mirrored in the run store, and publish by the same path as any other.
"""

import uuid
from asyncio import to_thread
from collections.abc import AsyncIterator, Sequence
from contextlib import ExitStack, asynccontextmanager
from functools import cache, lru_cache
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver, CheckpointTuple

from domain.errors import CancelledError, StaleError
from domain.note import Note
from domain.records import EventKind
from domain.run import Request
from graphs.context import RunContext
from graphs.research import build_graph
from service.config import load_settings
from service.runs.advance import explain_error, record_outcome, record_pause
from service.runs.sources import named
from service.services import Services
from service.store.journal import StoredJournal
from service.wiring import build_context
from tools.reading.masking import mask_note


@cache
def _services() -> Services:
    return Services(load_settings())


class _Journal(StoredJournal):
    def emit(self, kind: EventKind, message: str, **data: Any) -> None:
        if kind == "step":
            self.store.move(self.run_id, "running", "Working in Studio", {"status": ["waiting", "failed"]})
        super().emit(kind, message, **data)


@lru_cache(maxsize=4)
def _register_run(run_id: str, request_json: str) -> RunContext:
    """Enter a run that Studio started in the run store, and return its context."""
    request = Request.model_validate_json(request_json)
    note = mask_note(Note.parse(request.note).written)
    request = request.model_copy(update={"note": note, "sources": named(request.sources)})
    _services().store.create(run_id, request, status="running", studio=True)
    return build_context(request, _services().settings, _Journal(_services().store, run_id), _services().cache)


def _open_context(run_id: str, request: Request) -> RunContext:
    _require_own(run_id)  # Studio starts a node without waiting to hear whether its checkpoint was refused
    return _register_run(run_id, request.model_dump_json())


graph = build_graph(_open_context)


class _SharedCheckpoints(BaseCheckpointSaver[str]):
    """The service's checkpoints. Studio may read any run's, and write only its own, since it takes no run's lock."""

    def __init__(self, saver: BaseCheckpointSaver[str]) -> None:
        super().__init__(serde=saver.serde)
        self.saver = saver

    def get_next_version(self, current: str | None, channel: None) -> str:
        return self.saver.get_next_version(current, channel)

    async def aget_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        return await to_thread(self.saver.get_tuple, _normalize_config(config))

    async def alist(self, config: RunnableConfig | None, **options: Any) -> AsyncIterator[CheckpointTuple]:
        for found in await to_thread(lambda: list(self.saver.list(config and _normalize_config(config), **options))):
            yield found

    async def aput(self, config: RunnableConfig, *checkpoint: Any) -> RunnableConfig:
        await to_thread(_require_own, _get_run_id(config))
        return await to_thread(self.saver.put, _normalize_config(config), *checkpoint)

    async def aput_writes(
        self, config: RunnableConfig, writes: Sequence[tuple[str, Any]], task_id: str, task_path: str = ""
    ) -> None:
        await to_thread(_require_own, _get_run_id(config))
        await to_thread(self.saver.put_writes, _normalize_config(config), writes, task_id, task_path)
        if not config["configurable"].get("checkpoint_ns"):  # a subgraph's pause or end reaches its parent too
            await to_thread(_mirror_status, _get_run_id(config), dict(writes))

    async def adelete_thread(self, thread_id: str) -> None:
        if not await to_thread(_is_foreign, str(thread_id)):
            await to_thread(self.saver.delete_thread, str(thread_id))


def _get_run_id(config: RunnableConfig) -> str:
    """Return the thread's id as text. Studio may give it as a UUID object."""
    return str(config["configurable"]["thread_id"])


def _normalize_config(config: RunnableConfig) -> RunnableConfig:
    return {**config, "configurable": config["configurable"] | {"thread_id": _get_run_id(config)}}


def _is_foreign(run_id: str) -> bool:
    """Whether the run was started outside Studio."""
    return any(not row.studio for row in _services().store.list_by_id([run_id]))


def _require_own(run_id: str) -> None:
    if _is_foreign(run_id):
        raise StaleError(f"Studio can only read this run. Carry it on with: sourcebook resume {run_id[:8]}")


def _mirror_status(run_id: str, writes: dict[str, Any]) -> None:
    """Set the run's status in the run store from what a node wrote: a pause, an outcome or an error."""
    if interrupts := writes.get("__interrupt__"):
        record_pause(_services(), run_id, interrupts[0])
    elif outcome := writes.get("outcome"):
        record_outcome(_services(), run_id, outcome)
    elif isinstance(error := writes.get("__error__"), CancelledError):
        record_outcome(_services(), run_id, "aborted")
    elif isinstance(error, Exception):
        _services().store.move(run_id, "failed", explain_error(error))


@asynccontextmanager
async def checkpointer() -> AsyncIterator[BaseCheckpointSaver[str]]:
    database = (await to_thread(_services)).database
    with ExitStack() as stack:
        session = await to_thread(stack.enter_context, database.lock(name := f"studio-{uuid.uuid4().hex}"))
        stack.callback(database.retire_lock, name)
        yield _SharedCheckpoints(await to_thread(stack.enter_context, database.checkpointer(session)))
