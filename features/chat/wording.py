"""Answers, findings and pauses as plain text."""

from collections.abc import Sequence

from domain.claim import Claim, Evidence
from domain.plan import Plan
from domain.run import Json
from service.runs.view import Run
from tools.wiki.answers import CitedClaim
from vault.pages.footnotes import web_address

_MOST = 3  # statements
_SHORT = 500  # characters of statements, after which no further one is added
_ENDINGS = {
    "created": "A new page:",
    "updated": "Updated:",
    "unchanged": "Nothing new for",
    "no_evidence": "No evidence was found, so no page was written.",
    "checked": "The document is checked.",
    "rejected": "The draft was rejected, so no page was written.",
}


def clip_text(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def format_count(number: int, one: str, many: str = "") -> str:
    return f"{number} {one if number == 1 else many or one + 's'}"


def format_claims(claims: Sequence[Claim | CitedClaim]) -> str:
    """Return the first few claims as text with numbered sources. A local source shows its title, never its path."""
    sources: dict[str, int] = {}
    lines: list[str] = []
    for claim in claims[:_MOST]:
        if lines and sum(map(len, lines)) + len(claim.text) > _SHORT:
            break
        citations = claim.evidence if isinstance(claim, CitedClaim) else claim.citations
        numbers = {sources.setdefault(_format_source(each), len(sources) + 1) for each in citations}
        lines.append(f"{_format_statement(claim)} {''.join(f'[{number}]' for number in sorted(numbers))}".rstrip())
    return "\n".join([*lines, "", *(f"[{number}] {source}" for source, number in sources.items())]).strip()


def _format_statement(claim: Claim | CitedClaim) -> str:
    """Return the claim's text, in quotation marks if it is verbatim, and marked if unsourced or contested."""
    is_quote = not claim.paraphrased if isinstance(claim, CitedClaim) else claim.wording is None
    is_quote = is_quote and claim.text.endswith(claim.evidence[0].quote)
    text = f"“{claim.evidence[0].quote}”" if is_quote else claim.text
    if isinstance(claim, Claim) and claim.unsourced:
        return f"{text} (unsourced)"
    if claim.is_outdated:
        return f"{text} (outdated)"
    return f"{text} (contested)" if claim.confidence == "contested" else text


def _format_source(evidence: Evidence) -> str:
    name = "Your note" if evidence.kind == "Note" else evidence.label or "Source"
    standing = evidence.standing and f"({evidence.standing})"
    return " ".join(filter(None, [name, evidence.location, standing, web_address(evidence).replace("@", "%40")]))


def format_pause(run: Run) -> tuple[str, str]:
    """Return the run's pause as text with all its details, and separately what must be shown verbatim."""
    assert run.pause
    details = {} if run.pause.kind == "interview" else run.pause.details  # its message holds its questions
    repeated = "draft" if details.get("diff") else "page"  # a revision's diff says it all, and a brief holds its page
    details = {name: value for name, value in details.items() if name != repeated}
    blocks = {n: v for n, v in details.items() if isinstance(v, str) and (n == "script" or "\n" in v.strip())}
    lines = [f"{run.title} (run {run.id[:8]})", run.pause.message, ""]
    lines += _format_plan(run.plan) if run.plan and "modify" in run.pause.actions else []
    lines += _format_fields({name: value for name, value in details.items() if name not in blocks})
    return "\n".join(lines).strip(), "\n\n".join(blocks.values())


def _format_plan(plan: Plan) -> list[str]:
    rest = plan.model_dump(exclude={"title", "questions", "intent", "subjects", "criteria", "updates"})
    asked = (each.text + (f" (on the page {each.page})" if each.page else "") for each in plan.questions)
    return [*(f"{number}. {text}" for number, text in enumerate(asked, 1)), *_format_fields(rest)]


def _format_fields(fields: Json) -> list[str]:
    return [
        f"{name.replace('_', ' ').capitalize()}: {said}"
        for name, value in fields.items()
        if (said := _format_value(value))
    ]


def _format_value(value: object) -> str:
    if isinstance(value, dict):
        said = (f"{name} {_format_value(each)}" for name, each in value.items() if each)
        return str(value["text"]) if "text" in value else ", ".join(said)
    if isinstance(value, list):
        return "; ".join(map(_format_value, value))
    return f"{value:.2f}" if isinstance(value, float) else str(value or "")


def format_ending(run: Run) -> str:
    """Return a message for an owner on how the run ended: its outcome, first claims, gaps and warnings."""
    outcome = _ENDINGS.get(run.outcome or "", f"The run is {run.status}.") + (f" {run.page}" if run.page else "")
    rest = _format_fields({"not found": run.gaps, "warnings": run.warnings})
    return "\n\n".join(
        filter(None, [f"{run.title} (run {run.id[:8]})\n{outcome}", format_claims(run.claims), "\n".join(rest)])
    )
