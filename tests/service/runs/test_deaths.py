"""A death in each node of the graph and its subgraphs, on both databases. `test_processes.py` sends real signals."""

from contextlib import suppress

import pytest

from domain.experiment import Proposal
from domain.run import Answer, Request
from features.factchecks import Upload, start_check
from graphs.research import build_graph
from service.runs.advance import advance
from service.store.journal import StoredJournal
from tests.support.minds import Honest, turn
from tests.support.model import Calls, LoopbackModel
from tests.support.service import NOTE, commits

ANSWERS = {"interview": "skip", "escalation": "continue", "conflict": "keep_both"}
SCRIPT = "print('Stoneware is fired in a kiln for 9 hours.')"


class Death(BaseException):
    """Passes every handler, as a kill does."""


class Wayward(Honest):
    """Works well in a branch. In the main conversation it proposes a script, drifts, and then falls silent."""

    def converse(self, call):
        if "one of several researchers" in call.turns[1][1]:
            return super().converse(call)
        if turn(call) == 1:
            return Calls([("experiment", {"script": SCRIPT})])
        return Calls(
            [("search", {"queries": [f"tax returns of opera singers {turn(call)}"]})] if turn(call) < 5 else []
        )


def list_steps(graph, name=""):
    """Return the step names of a graph's nodes, and of those in its subgraphs."""
    subgraphs = dict(graph.get_subgraphs())
    own = {f"{name}.{node}" if name else node for node in graph.nodes if node not in (*subgraphs, "__start__")}
    return own.union(*(list_steps(subgraph, node) for node, subgraph in subgraphs.items()))


@pytest.fixture
def died(monkeypatch):
    """The steps at which a run has died: once at each, with its work done and its checkpoint unwritten."""
    emit, steps = StoredJournal.emit, set()

    def emit_or_die(journal, kind, message, **data):
        if kind == "step" and message not in steps:
            steps.add(message)
            raise Death
        emit(journal, kind, message, **data)

    monkeypatch.setattr(StoredJournal, "emit", emit_or_die)
    return steps


def finish(services, **request):
    return carry_on(
        services, services.runs.start(Request(**{"note": NOTE, "new_page": "updates" not in request} | request))
    )


def carry_on(services, run):
    while (run := services.runs.get(run.id)).status != "done":
        assert not run.error
        if run.pause and run.pause.kind != "research":
            services.runs.answer(run.id, Answer(action=ANSWERS.get(run.pause.kind, "approve")))
        elif run.pause and (result := run.pause.details["experiment"]):
            draft = "{text}[^{ref}]".format(**result["passages"][0])
            services.runs.answer(run.id, Answer(action="submit", draft=draft))
        elif run.pause:
            services.runs.propose(run.id, Proposal(script=SCRIPT))
        with suppress(Death):
            advance(services, run.id)
    return run


@pytest.mark.slow
def test_a_death_at_every_node_ends_in_exactly_one_page(services, open_services, library, died):
    sources, vault = [str(library)], services.settings.vault
    measured = finish(services, sources=sources, researcher="agent", interview=True)
    assert (measured.outcome, len(commits(vault))) == ("created", 1)

    with LoopbackModel(Wayward()) as model:
        settings = model.settings() | {"model_window": 128_000, "parallel_branches": 2, "review_every_page": True}
        note = f"{NOTE} How do potters judge the heat of a kiln?"
        listed = finish(open_services(**settings), note=note, sources=sources, experiments=True)
        assert (listed.outcome, len(commits(vault))) == ("created", 2)
        assert len(model.calls) == len({str(call.body) for call in model.calls}), "no call is made twice"

    reruns = measured.claims[0].evidence[:1]
    again = finish(services, sources=sources, updates=measured.page, proposal=measured.plan, reruns=reruns)
    assert (again.outcome, commits(vault).count(f"Measure {measured.plan.title} again")) == ("updated", 1)
    assert len(set(commits(vault))) == len(commits(vault))

    for name, heat in (("Stoneware", "1,200"), ("Manual", "900")):
        (library / f"{name}.md").write_text(f"# Stoneware\n\nStoneware is fired in a kiln at {heat} degrees Celsius.")
    before = len(commits(vault))
    assert (finish(services, sources=sources).outcome, len(commits(vault))) == ("created", before + 2)
    assert commits(vault).count("Check the sources") == 1, "the other commit marks what the changed file outdates"

    report = Upload(name="Report.md", data=b"Stoneware is fired in a kiln at 1,200 degrees Celsius.")
    checked = carry_on(services, start_check(services, report, sources))
    assert (len(checked.statements), len(commits(vault))) == (1, before + 2)
    assert died == list_steps(build_graph(None))
