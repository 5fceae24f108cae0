"""The two nodes that subgraphs share for experiments: ask the user about a script, and run it."""

from typing import Literal

from pydantic import BaseModel

from domain.experiment import ORIGIN, Finding, Proposal, Result, Terms
from domain.records import Table
from domain.settings import Settings
from domain.source import Document
from graphs.builder import END, End
from graphs.context import RunContext
from graphs.nodes.pauses import ask_user, record_subgraph_answer
from graphs.state import Brief, ResearchState, Update
from prompts.research import EXPERIMENTS
from tools.experiments import record
from tools.experiments.supplies import places


class ExperimentState(ResearchState):
    terms: Terms | None = None  # of the script that waits for the user, or is about to run
    proposals: int = 0  # how many scripts the user has answered
    result: Result | None = None  # of the latest
    rejection: str = ""  # or what the researcher is told in its place


class Conducted(BaseModel):
    exit_status: int
    document: Document


CONDUCTED = Table("experiment", Conducted, sparse=True)  # by its number in the run


def describe_sandbox(brief: Brief, run: RunContext) -> str:
    """Return the part of a researcher's instructions that says how to propose a script, and what it may use."""
    sources = ", ".join(places(brief.request.sources)) or "none"
    return f"\n{EXPERIMENTS.rstrip()}".format(sources=sources, limits=record.limits_of(run.settings))


def propose_script(brief: Brief, run: RunContext, proposal: Proposal) -> Update:
    """Return the update that fixes a script's terms, so that what runs is exactly what the user was shown."""
    sources, limits = places(brief.request.sources), str(record.limits_of(run.settings))
    return {"terms": Terms(**dict(proposal.checked()), sources=sources, limits=limits), "result": None, "rejection": ""}


def ask_about_script(state: ExperimentState, run: RunContext) -> Update:
    """Pause until the user approves or rejects the script. No flag or setting can answer for them."""
    assert state.terms is not None
    script = "this script again" if state.brief.reruns else "this script"
    message = f"Run {script} in the sandbox? Only you may approve it, not your assistant."
    return record_subgraph_answer(state, run, "experiment", ask_user("experiment", message, state.terms.model_dump()))


def route_experiment(state: ExperimentState, settings: Settings) -> Literal["conduct"] | End:
    return END if state.outcome else "conduct"


def conduct(state: ExperimentState, run: RunContext) -> Update:
    """Run the script if the user approved it, and keep its result, or the rejection, for the researcher."""
    assert state.answer is not None
    changes: Update = {"terms": None, "proposals": state.proposals + 1}
    if state.answer.action == "approve":
        return changes | {"result": _make_citable(run, _run_script(state, run))}
    return changes | {"rejection": f"The script was rejected. {state.answer.feedback or ''}".strip()}


def _run_script(state: ExperimentState, run: RunContext) -> Conducted:
    """Return the script's output, running it unless it has ended before. One that a kill cut short starts again."""
    assert state.terms is not None
    if done := run.journal.load(key := CONDUCTED[str(state.proposals)]):
        return done
    run.journal.emit("experiment", "Running the approved script")
    origin, title = f"{ORIGIN}{run.journal.run_id[:8]}-{state.proposals + 1}", state.brief.plan.title
    status, document = record.conduct(state.terms, title, origin, run.settings, run.journal.check_cancelled)
    run.journal.save(key, done := Conducted(exit_status=status, document=document))
    run.journal.emit("experiment", record.lines_of(document, record.OUTCOME)[0])
    return done


def _make_citable(run: RunContext, done: Conducted) -> Result:
    """Add the script's output to the run's sources, and return it as passages with references."""
    run.library.adopt(document := done.document)
    *findings, script = (
        Finding(ref=run.lookup.references.to(document.id, document.origin, passage.number), text=passage.text)
        for passage in document.passages
        if passage.headings != (record.PACKAGES,)
    )
    return Result(exit_status=done.exit_status, passages=findings, script_ref=script.ref)
