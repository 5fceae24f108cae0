"""The user's own assistant researches: the run hands it a brief, and waits for its draft or a script to run."""

from typing import Literal

from langgraph.graph import START

from domain.problem import Feedback, Problem
from domain.run import Answer, Proposing
from domain.settings import Settings
from graphs import briefing, handouts, second_reader
from graphs.builder import END, Builder, End, Graph, OpenContext
from graphs.context import RunContext
from graphs.nodes.pauses import ask_user, record_subgraph_answer
from graphs.researchers import experiments
from graphs.researchers.steering import apply_steering
from graphs.state import Submission, Update


class AssistantState(experiments.ExperimentState):
    briefing: str = ""  # the brief, as the text that the assistant reads
    draft: str = ""  # the latest that it submitted
    after_experiment: bool = False  # the pause follows a script, not a draft


def write_briefing(state: AssistantState, run: RunContext) -> Update:
    brief, _ = apply_steering(state.brief, run)
    text = f"{briefing.describe_method(brief, run)}\n\n{briefing.describe_task(brief, run)}"
    may_measure = brief.kind in ("synthesis", "assessment") and not brief.answer_only
    sandbox = experiments.describe_sandbox(brief, run) if may_measure else ""
    return {"brief": brief, "briefing": text + sandbox, "after_experiment": False}


def ask_for_draft(state: AssistantState, run: RunContext) -> Update:
    """Pause until the assistant submits a draft, proposes a script or gives up."""
    returned = state.brief.returned
    feedback = returned.feedback if returned else Feedback(problems=[])
    problems = [] if state.after_experiment else feedback.problems
    needs_reader = returned and returned.sheet_offered and not returned.submission.read_by
    details = {
        "brief": state.briefing,
        "page": handouts.load_handout(run, state.brief.plan).text or None,
        "problems": [problem.model_dump() for problem in problems],
        "notes": [*feedback.notes, f"Words: {feedback.words}."] if feedback.words else feedback.notes,
        "draft": state.draft,
        "sheet": run.journal.load(second_reader.SHEET) if needs_reader else None,
        "experiment": state.result,
    }
    news = "The experiment is over." if state.result else state.rejection or "The plan is approved."
    news = "The draft has come back." if problems else news
    message = f"{news} The run waits for your assistant's draft."
    if state.brief.kind == "factcheck":
        message = "The run waits for your assistant's verdicts, which it hands in as the draft."
    answer = ask_user("research", message, details)
    if isinstance(answer, Proposing):
        return experiments.propose_script(state.brief, run, answer.proposal) | {"after_experiment": True}
    if answer.action == "abort":
        return record_subgraph_answer(state, run, "research", answer)
    if answer.action == "no_evidence":
        return {"submission": Submission(kind="no_evidence", author="agent", text=answer.feedback or "")}
    return _submit_draft(state, run, answer)


def _submit_draft(state: AssistantState, run: RunContext, answer: Answer) -> Update:
    brief, topics = apply_steering(state.brief, run)
    read_by = brief.returned.submission.read_by if brief.returned else ""
    if answer.reader and run.journal.load(second_reader.SHEET) is not None:
        read_by = second_reader.READERS[answer.reader]
    reason = "The user has added this topic. Research it too."
    submission = Submission(
        kind="markdown",
        author="agent",
        text=answer.draft or "",
        final=answer.final,
        trusted=True,
        read_by=read_by,
        doubts=[Problem(text=topic, kind="doubt", reason=reason) for topic in topics],
    )
    return {"brief": brief, "draft": submission.text, "submission": submission}


def route_brief(state: AssistantState, settings: Settings) -> Literal["draft", "experiment"]:
    return "experiment" if state.terms else "draft"  # a migrated run may arrive with a script that waits


def route_draft(state: AssistantState, settings: Settings) -> Literal["experiment"] | End:
    return "experiment" if state.terms else END


def build_graph(open_context: OpenContext) -> Graph:
    build = Builder(AssistantState, open_context, "assistant")
    build.add_nodes(brief=write_briefing, draft=ask_for_draft)
    build.add_nodes(experiment=experiments.ask_about_script, conduct=experiments.conduct)
    build.add_edge(START, "brief")
    build.add_route("brief", route_brief)
    build.add_route("draft", route_draft)
    build.add_route("experiment", experiments.route_experiment)
    build.add_edge("conduct", "draft")
    return build.graph.compile()
