"""What the live view of a run shows, gathered from the run and its events."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

from app.web.charts import Chart, Series
from domain.plan import Question
from domain.problem import Rejection
from domain.run import Json
from domain.trace import RoundReport
from service.runs.view import Event, Run

_INTERNAL = ("step", "verdict")
_READING = ("search", "read", "recall", "check", "turn")
MAX_CREDIBILITY = 4


@dataclass
class Branch:
    """A sub-question in the plan's diagram. Row 0 is the plan itself, the parent of questions that depend on none."""

    question: Question
    row: int
    depth: int
    parents: list["Branch"]
    state: Literal["open", "working", "answered", "fruitless"] = "open"
    found: int = 0


@dataclass
class Progress:
    branches: list[Branch]
    chart: Chart
    sources: dict[str, str]  # titles by origin
    accepted: list[str]
    rejected: list[Rejection]
    activity: list[Event]
    reading: list[Event]  # what a model or an assistant did with its tools
    coverage: list[tuple[str, str]]  # each question's text and status


def build_progress(run: Run, events: list[Event]) -> Progress:
    def reported(*kinds: str) -> list[Json]:
        return [event.data for event in events if event.kind in kinds]

    cited = {evidence.origin: evidence.title for claim in run.claims for evidence in claim.evidence}
    questions = {question.id: question for question in run.plan.questions} if run.plan else {}
    for each in reported("round"):  # a run adds questions of its own
        questions.setdefault(each["question"], Question(id=each["question"], text=each["text"]))
    rejected = {each.text: each for each in [*run.rejected, *map(Rejection.model_validate, reported("rejected"))]}
    return Progress(
        branches=_set_states(arrange_branches(list(questions.values())), run, events),
        chart=_chart_rounds(run.rounds),
        sources={each["origin"]: each["title"] for each in reported("source", "accepted", "read")} | cited,
        accepted=list(dict.fromkeys(each["text"] for each in reported("accepted"))),
        rejected=list(rejected.values()),
        activity=[event for event in events if event.kind not in _INTERNAL],
        reading=[event for event in events if event.kind in _READING],
        coverage=[(questions[each.question].text, each.status) for each in run.coverage if each.question in questions],
    )


def arrange_branches(questions: list[Question]) -> list[Branch]:
    """Return a branch for each question, in the plan's order but straight after the last one that it depends on."""
    placed: dict[str, Branch] = {}

    def place(question: Question) -> None:
        parents = [placed[name] for name in question.depends_on]
        depth = 1 + max((parent.depth for parent in parents), default=0)
        placed[question.id] = Branch(question, len(placed) + 1, depth, parents)
        for other in questions:
            if question.id in other.depends_on and other.id not in placed and placed.keys() >= set(other.depends_on):
                place(other)

    for question in questions:
        if not question.depends_on:
            place(question)
    return list(placed.values())


def _set_states(graph: list[Branch], run: Run, events: list[Event]) -> list[Branch]:
    found: Counter[str] = Counter()
    for past in run.rounds:
        found[past.question] += past.new_facts
    latest = {event.data["question"]: event.kind for event in events if event.kind in ("round", "report")}
    for branch in graph:
        name = branch.question.id
        branch.found = found[name]
        if run.active and latest.get(name) == "round":
            branch.state = "working"
        elif name in found:
            branch.state = "answered" if name in run.answered else "fruitless"
    return graph


def _chart_rounds(rounds: list[RoundReport]) -> Chart:
    rounds = sorted(rounds, key=lambda past: past.number)
    tops = {"coverage": 1, "divergence": 1, "credibility": MAX_CREDIBILITY}
    series = [Series(name.capitalize(), [getattr(past, name) for past in rounds], top) for name, top in tops.items()]
    return Chart("Round", [str(past.number) for past in rounds], series)
