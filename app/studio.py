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
from graphs.research import build_graph
from graphs.workbench import Workbench
from service.config import load_settings
from service.runs.advance import conclude, explained, waiting_at
from service.runs.sources import named
from service.services import Services
from service.store.journal import StoredJournal
from service.store.tables import runs
from service.wiring import assemble
from tools.reading.masking import mask_note


@cache
def _services() -> Services:
    return Services(load_settings())


class _Journal(StoredJournal):
    def emit(self, kind: EventKind, message: str, **data: Any) -> None:
        if kind == "step":
            self.store.move(self.run_id, "running", "Working in Studio", runs.c.status.in_(("waiting", "failed")))
        super().emit(kind, message, **data)

    def show(self, **fields: Any) -> None:
        super().show(**fields)
        if outcome := fields.get("outcome"):
            conclude(_services(), self.run_id, outcome)


@lru_cache(maxsize=4)
def _bench(run_id: str, request_json: str) -> Workbench:
    request = Request.model_validate_json(request_json)
    note = mask_note(Note.parse(request.note).written)
    request = request.model_copy(update={"note": note, "sources": named(request.sources)})
    _services().store.create(run_id, request, status="running", studio=True)
    return assemble(request, _services().settings, _Journal(_services().store, run_id), _services().cache)


def _open_bench(run_id: str, request: Request) -> Workbench:
    _require_own(run_id)  # Studio starts a node without waiting to hear whether its checkpoint was refused
    return _bench(run_id, request.model_dump_json())


graph = build_graph(_open_bench).compile()


class _SharedCheckpoints(BaseCheckpointSaver[str]):
    """Studio reads any run, and writes only its own: it does not take the lock that guards the others."""

    def __init__(self, saver: BaseCheckpointSaver[str]) -> None:
        super().__init__(serde=saver.serde)
        self.saver = saver

    def get_next_version(self, current: str | None, channel: None) -> str:
        return self.saver.get_next_version(current, channel)

    async def aget_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        return await to_thread(self.saver.get_tuple, _with_text_id(config))

    async def alist(self, config: RunnableConfig | None, **options: Any) -> AsyncIterator[CheckpointTuple]:
        for found in await to_thread(lambda: list(self.saver.list(config and _with_text_id(config), **options))):
            yield found

    async def aput(self, config: RunnableConfig, *checkpoint: Any) -> RunnableConfig:
        await to_thread(_require_own, _run_id(config))
        return await to_thread(self.saver.put, _with_text_id(config), *checkpoint)

    async def aput_writes(
        self, config: RunnableConfig, writes: Sequence[tuple[str, Any]], task_id: str, task_path: str = ""
    ) -> None:
        await to_thread(_require_own, _run_id(config))
        await to_thread(self.saver.put_writes, _with_text_id(config), writes, task_id, task_path)
        await to_thread(_mirror, _run_id(config), dict(writes))

    async def adelete_thread(self, thread_id: str) -> None:
        if not await to_thread(_services().store.ids, runs.c.id == str(thread_id), ~runs.c.studio):
            await to_thread(self.saver.delete_thread, str(thread_id))


def _run_id(config: RunnableConfig) -> str:
    """Studio may name a thread by a UUID object."""
    return str(config["configurable"]["thread_id"])


def _with_text_id(config: RunnableConfig) -> RunnableConfig:
    return {**config, "configurable": config["configurable"] | {"thread_id": _run_id(config)}}


def _require_own(run_id: str) -> None:
    if _services().store.ids(runs.c.id == run_id, ~runs.c.studio):
        raise StaleError(f"Studio can only read this run. Carry it on with: sourcebook resume {run_id[:8]}")


def _mirror(run_id: str, writes: dict[str, Any]) -> None:
    if interrupts := writes.get("__interrupt__"):
        waiting_at(_services(), run_id, interrupts[0])
    elif isinstance(error := writes.get("__error__"), CancelledError):
        conclude(_services(), run_id, "aborted")
    elif isinstance(error, Exception):
        _services().store.move(run_id, "failed", explained(error))


@asynccontextmanager
async def checkpointer() -> AsyncIterator[BaseCheckpointSaver[str]]:
    database = (await to_thread(_services)).database
    with ExitStack() as stack:
        session = await to_thread(stack.enter_context, database.lock(name := f"studio-{uuid.uuid4().hex}"))
        stack.callback(database.retire_lock, name)
        yield _SharedCheckpoints(await to_thread(stack.enter_context, database.checkpointer(session)))
