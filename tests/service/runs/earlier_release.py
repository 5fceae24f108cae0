"""Run with an earlier release's code: leaves a run at each kind of pause, and cuts others short. Prints their ids."""

import json
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from unittest.mock import patch

from domain.run import Answer, Request
from tests.support.model import LoopbackModel

release, library, disputed, note = sys.argv[1:]
IS_FIRST = not Path(release, "service").exists()
config, advancing, opening, journals = (
    import_module(f"{'app' if IS_FIRST else 'service'}.{name}")
    for name in ("config", "runs.advance", "services", "store.journal")
)
SERVICES = opening.Services(config.load_settings())


def move(run_id, settings=None):
    with suppress(KeyboardInterrupt):  # nothing handles it, so the run stays as a kill would leave it
        advancing.advance(opening.Services(config.load_settings(**settings or {})), run_id)
    return run_id


def start(source=library, **request):
    return SERVICES.runs.start(
        Request(note=note, sources=[source], new_page=True, **{"auto_approve": True} | request)
    ).id


def answer(run_id, action, **more):
    return SERVICES.runs.answer(run_id, Answer(action=action, **more)).id


def stop_at(node, error=KeyboardInterrupt):
    """Raise once that node has done its work, before its checkpoint."""
    emit = journals.StoredJournal.emit

    def emit_or_raise(journal, kind, message, **data):
        if kind == "step" and data["node"] == node:
            raise error
        emit(journal, kind, message, **data)

    return patch.object(journals.StoredJournal, "emit", emit_or_raise)


def leave_runs_of_search():
    held = {"review_every_page": True}
    yield "queued", start()
    yield "interview", move(start(interview=True))
    yield "plan", move(answer(move(start(auto_approve=False)), "modify", plan={"title": "My title"}))
    yield "queued with a changed plan", answer(move(start(auto_approve=False)), "modify", plan={"title": "My title"})
    yield "review", move(start(), held)
    yield "conflict", move(start(disputed))
    with stop_at("write", ZeroDivisionError):
        yield "failed", move(start())
    for node in ("echo", "verify", "publish", "finish"):
        with stop_at(node):
            yield f"running at {node}", move(start())
    with stop_at("dig_deeper"):
        yield "running after a review", move(answer(move(start(), held), "more"))


def leave_runs_of_the_first_release(model):
    with patch("quality.drift.course", lambda *readings: "escalation"):
        yield "escalation", move(start())
    with stop_at("roll_back"):
        yield "running at roll_back", move(start(), {"rollback_score": 1, "promote_score": 1})
    with stop_at("verify"):
        yield "running with a model", move(start(), model.settings())


def leave_runs_of_writers(model):
    from domain.experiment import Proposal
    from tests.support.minds import turn
    from tests.support.model import Calls

    def submit_with(temperature):
        run_id = move(start(researcher="agent"))
        ref = SERVICES.lookups.reader(run_id).read("Stoneware.md").passages[0].ref
        draft = f"Stoneware is fired at between 1,100 and {temperature} degrees Celsius.[^{ref}]"
        return answer(run_id, "submit", draft=draft, final=temperature == "1,300")

    yield "research", move(submit_with("1,900"))
    with stop_at("examine"):
        yield "running with a draft", move(submit_with("1,300"))
    yield "experiment", move(SERVICES.runs.propose(move(start(researcher="agent")), Proposal(script="print(1)")).id)
    settings = model.settings() | {"model_window": 128_000}
    with stop_at("act"):
        yield "running with a model", move(start(), settings)
    converse, astray = model.mind.converse, Calls([("search", {"queries": ["tax returns of opera singers"]})])
    model.mind.converse = lambda call: converse(call) if turn(call) == 1 else astray
    yield "escalation of a model", move(start(), settings)


with LoopbackModel() as server:
    later = leave_runs_of_the_first_release if IS_FIRST else leave_runs_of_writers
    print(json.dumps(dict([*leave_runs_of_search(), *later(server)])))
