"""In place of research: run a page's experiments again, and note on the page what has changed."""

from typing import Literal

from langgraph.graph import START

from domain.settings import Settings
from domain.source import Document
from graphs.builder import END, Builder, End, Graph, OpenContext
from graphs.context import RunContext
from graphs.researchers import experiments
from graphs.researchers.experiments import CONDUCTED, ExperimentState
from graphs.state import Brief, Update
from tools.experiments import record
from tools.experiments.comparing import changes
from vault.pages.captures import render_capture
from vault.storage.names import capture_path, link
from vault.store import Ledger

_NOTICE = "Measured again"
_NOTICED = 6  # changes that the page spells out


def compare(state: ExperimentState, run: RunContext) -> Update:
    """Propose the page's next script or, after the last, report what changed. The page's statements stay."""
    earlier = [run.vault.capture(evidence) for evidence in state.brief.reruns]
    if state.proposals < len(earlier):
        proposal = record.require_runnable(record.proposal_in(earlier[state.proposals]))
        return experiments.propose_script(state.brief, run, proposal)
    if not (again := {int(number): done.document for number, done in run.journal.load_all(CONDUCTED).items()}):
        return {"outcome": "aborted"}
    found = [
        f"Experiment {number + 1}: {change}" if len(earlier) > 1 else change
        for number, document in again.items()
        for change in changes(earlier[number], document)
    ]
    page = _note_changes(state.brief, run, list(again.values()), found)
    run.journal.show(changes=found, page=page.path, claims=run.vault.vouched(page))
    return {"outcome": "updated", "page": page.path}


def _note_changes(brief: Brief, run: RunContext, documents: list[Document], found: list[str]) -> Ledger:
    """Capture the new results, list the changes on the page, and return the page. It is safe to repeat after a kill."""
    captures = [_capture_result(run, document) for document in documents]
    more = f" Of {len(found)} changes, these are the first." if len(found) > _NOTICED else ""
    notices = [f"{_NOTICE} on {documents[0].published}. The page keeps its first figures.{more}"]
    notices += [f"{_NOTICE}: {change}" for change in found[:_NOTICED]]

    def edit(page: Ledger) -> None:
        page.notices = [*(line for line in page.notices if not line.startswith(_NOTICE)), *notices]
        page.properties["measured_again"] = [link(path) for path in captures]

    return run.vault.amend(brief.updates or "", f"Measure {brief.plan.title} again", edit)


def _capture_result(run: RunContext, document: Document) -> str:
    path = capture_path(document.title, document.id)
    run.vault.rewrite(path, lambda old: old or render_capture(document), "Capture an experiment that ran again")
    return path


def route_compare(state: ExperimentState, settings: Settings) -> Literal["experiment"] | End:
    return END if state.outcome else "experiment"


def build_graph(open_context: OpenContext) -> Graph:
    build = Builder(ExperimentState, open_context, "rerun")
    build.add_nodes(compare=compare, experiment=experiments.ask_about_script, conduct=experiments.conduct)
    build.add_edge(START, "compare")
    build.add_route("compare", route_compare)
    build.add_route("experiment", experiments.route_experiment)
    build.add_edge("conduct", "compare")
    return build.graph.compile()
