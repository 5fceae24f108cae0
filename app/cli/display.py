"""Plans, pauses and runs as a person reads them."""

from pathlib import Path

from app.cli.terminal import say, section, show_diff
from domain.experiment import Result, Terms, visible
from domain.factcheck import VERDICT_NAMES, describe_tally
from domain.page import Side
from domain.plan import Plan
from domain.problem import Feedback
from domain.run import Json, RunKind
from service.runs.view import Event, Run

_TAKES = {"modify": " --plan FILE", "answer": ' --feedback "TEXT"', "more": ' [--feedback "TEXT"]'}
_TAKES["submit"] = " --draft FILE [--reader subagent|self] [--final]"
_TAKES["no_evidence"] = ' [--feedback "WHAT YOU LOOKED FOR"]'
_COLOURS = {"supported": "green", "partial": "yellow", "contradicted": "red"}
_ENDINGS = {
    "created": "Created",
    "updated": "Updated",
    "unchanged": "Nothing new for",
    "no_evidence": "No evidence was found, so no page was written. Try other sources, or other words.",
    "answered": "Answered, with no page.",
    "rejected": "The draft was rejected, so no page was written.",
}


def shorten_id(run: Run) -> str:
    return run.id[:8]


def show_plan(plan: Plan, kind: RunKind = "synthesis") -> None:
    say(f"\n{plan.title}", "bold cyan")
    if plan.direction:
        say(plan.direction, lead="  ")
    if kind == "factcheck":
        section("Sources", plan.sources)
        section("Addresses to fetch", plan.questions[0].documents)
        return
    for page in (name for name in ("", *plan.pages) if plan.asked_on(name)):
        say(f"\nPage: {page}" if page else "\nOn the index" if plan.pages else "\nQuestions", "bold")
        for question in plan.asked_on(page):
            after = f" (after {', '.join(question.depends_on)})" if question.depends_on else ""
            say(question.text + after, lead=f"  {question.id:<4} ")
            if question.documents:
                say(f"reads {', '.join(question.documents)}", "dim", lead=" " * 7)
    section("Struck, and not read", plan.unread)
    section("The table's columns", plan.columns)
    section("Its rows", plan.rows)
    section("Your statements, to be checked", plan.assertions)
    section("Assumptions", plan.assumptions)
    section("Ambiguous names", plan.ambiguities)
    asked = tuple(question.text for question in plan.questions)
    section("Done when", [criterion for criterion in plan.criteria if not criterion.endswith(asked)])
    say()
    facts = {
        "Skill": plan.skill or "",
        "Tags": ", ".join(plan.tags),
        "Sources": ", ".join(plan.sources),
        "Effort": _describe_effort(plan),
        "Page": f"updates {plan.updates}" if plan.updates else "a new dossier" if plan.pages else "a new one",
    }
    for name, value in facts.items():
        if value:
            say(value, lead=f"{name:<9}")


def _describe_effort(plan: Plan) -> str:
    estimate = plan.estimate
    parts = [
        f"{plan.depth}, at most {plan.rounds} rounds",
        f"about {estimate.searches} searches" if estimate.searches else "",
        f"about {estimate.tokens:,} tokens" if estimate.tokens else "",
        f"about ${estimate.cost:.2f}" if estimate.cost else "",
    ]
    return "; ".join(filter(None, parts))


def show_side(name: str, side: Side) -> None:
    say(side.text, lead=f"  {name}  ")
    margin = " " * (len(name) + 4)
    if side.claim and side.claim.is_paraphrase:
        say(f"“{side.claim.evidence[0].quote}”", "dim", lead=margin)
    say(side.claim.evidence[0].origin if side.claim else "your note", "dim", lead=margin)


def show_pause(run: Run) -> None:
    assert run.pause
    kind, details = run.pause.kind, run.pause.details
    if kind in ("plan", "escalation") and run.plan:
        show_plan(run.plan, run.kind)
        section("What leaves this machine", [details["searches"]] if "searches" in details else [])
    if kind == "escalation":
        say(_format_figures(details["readings"]), lead="Readings ")
    elif kind == "experiment":
        show_terms(details)
    elif kind == "research" and details.get("experiment") and not details["problems"]:
        say(Result.model_validate(details["experiment"]).as_text())
    elif kind == "research":
        say(Feedback.model_validate(details).as_text() if details["problems"] else details["brief"])
    elif kind == "review":
        say()
        show_diff(details["diff"]) if details.get("diff") else say(details["draft"])
        section("What would go", details.get("dropped", []))
        if details["scores"]:
            say(_format_figures(details["scores"]), lead="Scores   ")
        section("Why it waits", details["reasons"])
    elif kind == "conflict":
        say()
        show_side("Old", Side.model_validate(details["old"]))
        show_side("New", Side.model_validate(details["new"]))
        say(details.get("reason", ""), lead="  Why  ")
    if kind == "interview":
        section("Before planning", details["questions"])
    else:
        say(f"\n{run.pause.message}", "bold")


def show_result(run: Run, vault: Path, statements: int | None = 3) -> None:
    """Print the run's findings and state, and what to do next. `statements` limits how many claims are printed."""
    section("Findings", [claim.text for claim in run.claims[:statements]])
    if hidden := len(run.claims) - len(run.claims[:statements]):
        say(f"    and {hidden} more", "dim")
    section("What changed", run.changes)
    section("Open questions", run.gaps)
    section("Rejected statements", [f"{item.text} ({item.reason})" for item in run.rejected[:statements]], "dim")
    section("Warnings", run.warnings, "yellow")
    if run.outcome == "checked":
        _show_check(run)
        return
    if run.pause:
        show_pause(run)
        takes = _TAKES | {"submit": " --draft FILE [--final]"} if run.kind == "factcheck" else _TAKES
        for action in run.pause.actions:
            say(f"  sourcebook answer {shorten_id(run)} {action}{takes.get(action, '')}")
        return
    say()
    if run.outcome == "no_evidence" and run.stopped:
        say(f"The research stopped before it had found anything, because {run.stopped}.", "bold")
    elif run.outcome:
        say(_ENDINGS[run.outcome] + (f" {vault / run.page}" if run.page else ""), "bold green" if run.page else "bold")
        for path in run.pages[1:]:
            say(Path(path).name, lead="  ")
    elif run.error:
        say(f"Failed: {run.error}", "red")
        say(f"Go on with: sourcebook resume {shorten_id(run)}")
    else:
        say(f"The run is {run.status}.", "bold")
    if run.active:
        say(f"Follow it, or carry it on if its process has died: sourcebook resume {shorten_id(run)}")
    say(_describe_totals(run), "dim")


def _show_check(run: Run) -> None:
    """Print each statement of a checked document with its verdict, passage and citations, and then the totals."""
    findings, margin = run.statements or [], " " * 18
    for finding in findings:
        say()
        say(finding.text, _COLOURS.get(finding.verdict, ""), lead=f"{VERDICT_NAMES[finding.verdict]:<18}")
        lines = [finding.reason]
        lines += [
            f"“{each.quote}” ({', '.join(filter(None, [each.name or each.origin, each.location, each.standing]))})"
            for each in finding.evidence
        ]
        for line in filter(None, lines):
            say(line, "dim", lead=margin)
        for citation in finding.citations:
            say(f"{citation.address} {citation.in_words}", "yellow" if citation.is_faulty else "dim", lead=margin)
    section(
        "Addresses that were not read",
        [f"{each.address} {each.in_words}" for each in run.addresses if each.is_faulty],
        "yellow",
    )
    say(f"\nChecked: {describe_tally(findings)}.", "bold")
    say(f"Save it as a file:   sourcebook show {shorten_id(run)} --html > checked.html", "dim")
    say(f"Make it a wiki page: sourcebook keep {shorten_id(run)}", "dim")


def _describe_totals(run: Run) -> str:
    usage, origins = run.usage, {item.origin for claim in run.claims for item in claim.evidence}
    counts = {
        "statements": len(run.claims),
        "sources": len(origins),
        "searches": usage.searches,
        "fetches": usage.fetches,
        "tokens": usage.prompt_tokens + usage.completion_tokens,
    }
    parts = [f"run {shorten_id(run)}", *(f"{name} {count:,}" for name, count in counts.items() if count)]
    if overall := (run.scores or {}).get("overall"):
        parts.append(f"quality {overall:.2f}")
    return ", ".join(parts + ([f"cost ${usage.cost:.3f}"] if usage.cost else []))


def _format_figures(values: Json) -> str:
    return ", ".join(
        f"{name.replace('_', ' ')} {value:.2f}" for name, value in values.items() if isinstance(value, float)
    )


def show_row(run: Run) -> None:
    state = f"waiting: {run.pause.kind}" if run.pause else run.outcome or run.status
    say(run.title, lead=f"{shorten_id(run)}  {run.created.astimezone():%Y-%m-%d %H:%M}  {state:<19}  ")


def show_trace(events: list[Event]) -> None:
    for event in events:
        time = f"{event.time.astimezone():%H:%M:%S}"
        if event.kind == "step":
            say(f"{time}    {event.data['node']:<17}{event.data['seconds']:7.2f} s")
        elif event.kind == "turn":
            calls = (f"{call['name']} {str(call['args'])[:200]}" for call in event.data["calls"])
            say("\n".join(filter(None, [event.message, event.data["text"][:400], *calls])), lead=f"{time}    ")
        else:
            say(f"{time}  {event.data['status']}: {event.message}", "bold")


def show_terms(details: Json) -> None:
    """Print an experiment's script, then what it reads, what it installs and its limits, for approval.

    Every line is numbered and none is cut, so nothing in the script can pass for the terms below it.
    """
    terms = Terms.model_validate(details)
    say()
    for number, line in enumerate(visible(terms.script).removesuffix("\n").split("\n"), 1):
        say(line, lead=f"{number:>4} │ ")
    say()
    reads = [visible(f"{source} (as {place})") for place, source in terms.sources.items()]
    say("\n".join(reads) or "none of your files", lead="Reads     ")
    say(", ".join(terms.packages) or "none", lead="Installs  ")
    say(f"no network, {terms.limits}", lead="Limits    ")
