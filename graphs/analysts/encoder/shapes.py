"""Arranging quotes as a page: the answer first, then the plan's questions, then the shape that its intent asks for."""

import re
from collections.abc import Callable, Iterable, Sequence

from domain.claim import Claim
from domain.note import Intent
from domain.page import Block, Draft, Row, Section
from domain.plan import Plan
from domain.source import unnumbered
from domain.text import stems
from graphs.analysts.encoder.observing import alternatives
from graphs.analysts.encoder.phrasing import capitalised
from graphs.analysts.encoder.quotes import length

_LEAD, _LEAD_WORDS = 3, 170  # most quotes in the summary, and most words
_CELL_WORDS = 60
_LONG_SECTION = 7  # quotes of one source, above which its own headings divide them
_ILLUSTRATION = re.compile(r"› Examples?:|\b(?:[Ss]uppose|[Ii]magine|[Ww]e know|shown (?:above|below))\b")
_SENTENCE = r"(?:^|[.!?] )"
_CAVEAT = (
    r"\b(?:cannot be (?:used|done)|drawbacks?|disadvantages?|downsides?|limitations?|risks?|danger\w*|beware"
    r"|caution|warning|slower|expensive|at the (?:cost|price)|trade-?offs?|fail|lost|overhead"
    r"|not (?:be )?(?:possible|supported|recommended))\b"
)
_ORDERS = r"Use|Set|Run|Create|Add|Make|Turn|Install|Check|Start|Stop|Remove|Copy|Open|Put|Mix|Cut"
# For each intent, the headings that are filled by what a quote says. A quote goes under the first that fits.
_SECTIONS: dict[Intent, dict[str, str]] = {
    "procedural": {
        "Prerequisites": rf"{_SENTENCE}Before |\b(?:must (?:first|already)|need to first|prerequisite|you will need)",
        "Steps": rf"{_SENTENCE}(?:To \w+ [^.]*, |First|Next,|Then |Finally|Once |After |(?:{_ORDERS}) [a-z])"
        r"|\byou (?:should|must|need to)\b",
        "Decision points": r"^(?:If|Unless|When you)\b|\b(?:alternatively|depending on|depends on)\b",
    },
    "evaluative": {"Caveats": _CAVEAT},
    "comparison": {"Trade-offs": _CAVEAT},
    "exploratory": {},
    "primer": {
        "Principles": r"^[^.,]{1,60} (?:is an?|are an?|means|refers to|works? by)\b|\bprinciple",
        "Evolution": r"\b(?:1[5-9]\d\d|20[0-4]\d)s?\b|\b(?:originally|invented|historically|century)\b",
        "Practice": r"\b(?:should|in practice|recommended|you can)\b",
        "Application": r"\b(?:used (?:in|for|to|by)|applications?|common in)\b",
    },
}
_BEFORE_THE_REST = ("Prerequisites", "Steps", "Principles")


def arrange_answer(plan: Plan, claims: Sequence[Claim]) -> Draft:
    """For a definite question. `claims` are best first."""
    lead = _lead(claims, 2)
    rest = [claim for claim in claims if claim not in lead]
    sections = [_section(q.text, [claim for claim in rest if claim.question == q.id]) for q in plan.questions]
    return _draft(plan, lead, sections)


def arrange(plan: Plan, claims: Sequence[Claim]) -> Draft:
    """`claims` are best first. One that `supports` its own sub-question plainly answers it."""
    sides = _sides(plan)
    table = _matrix(sides, claims, plan.title)
    claims = [claim for claim in claims if claim not in table.all_claims()]
    answers = {q.text: [c for c in claims if c.supports == q.text and c.question == q.id] for q in plan.questions}
    answers.pop(plan.title, None)
    fit_to_open = [claim for claim in claims if not _ILLUSTRATION.search(claim.text)] or list(claims)
    firsts = [first for own in answers.values() for first in [c for c in own if c in fit_to_open][:1]]
    lead = _lead(firsts if len(firsts) > 1 else _without_repeats([*firsts, *fit_to_open])[:2], _LEAD)
    rest = [claim for claim in claims if claim not in lead]

    def take(wanted: Callable[[Claim], object], least: int = 1) -> list[Claim]:
        if len(taken := [claim for claim in rest if wanted(claim)]) < least:
            return []
        rest[:] = [claim for claim in rest if claim not in taken]
        return taken

    sections = [Section(heading=" vs ".join(sides), blocks=[table])] if table.rows else []
    sections += [_section(text, take(own.__contains__)) for text, own in answers.items()]
    shaped = [_shaped(name, take(_saying(cue), least=2)) for name, cue in _SECTIONS[plan.intent].items()]
    if all(any(map(_about_only(side, sides), rest)) for side in sides):
        sections += [_section(capitalised(side), take(_about_only(side, sides))) for side in sides]
    sections += [section for section in shaped if section.heading in _BEFORE_THE_REST]
    sections += _by_source(rest)
    return _draft(plan, lead, sections + [section for section in shaped if section.heading not in _BEFORE_THE_REST])


def _draft(plan: Plan, lead: Sequence[Claim], sections: Sequence[Section]) -> Draft:
    merged: dict[str, Section] = {}
    for section in sections:
        merged.setdefault(section.heading, Section(heading=section.heading)).blocks += section.blocks
    summary = [Block(claims=[claim]) for claim in lead]
    return Draft(title=plan.title, tags=plan.tags, summary=summary, sections=[s for s in merged.values() if s.blocks])


def _without_repeats(claims: Iterable[Claim]) -> list[Claim]:
    return list({claim.id: claim for claim in claims}.values())


def _lead(claims: Sequence[Claim], limit: int) -> list[Claim]:
    lead = list(claims[:1])
    for claim in claims[1:limit]:
        if sum(length(other.statement) for other in (*lead, claim)) <= _LEAD_WORDS:
            lead.append(claim)
    return lead


def _saying(cue: str) -> Callable[[Claim], object]:
    return lambda claim: re.search(cue, claim.statement)


def _in_reading_order(claims: Sequence[Claim]) -> list[Claim]:
    """The best source first, and each source's quotes as its author ordered them."""
    sources = [claim.evidence[0].source for claim in claims]

    def place(claim: Claim) -> tuple[int, int, int]:
        evidence = claim.evidence[0]
        return sources.index(evidence.source), evidence.passage, evidence.offset

    return sorted(claims, key=place)


def _section(heading: str, claims: Sequence[Claim]) -> Section:
    return Section(heading=heading, blocks=[Block(claims=[claim]) for claim in _in_reading_order(claims)])


def _shaped(heading: str, claims: Sequence[Claim]) -> Section:
    """Steps are numbered only when one source put them in that order."""
    section = _section(heading, claims)
    if heading == "Steps" and len(claims) > 1 and len({claim.evidence[0].source for claim in claims}) == 1:
        for block in section.blocks:
            block.kind = "step"
    return section


def _by_source(claims: Sequence[Claim]) -> list[Section]:
    """Under the sources' own titles. Those that gave one quote each share a heading."""
    places = [(claim.evidence[0].title, claim.evidence[0].heading) for claim in claims]
    titles = [title for title, _ in places]
    groups: dict[str, list[Claim]] = {}
    for claim, (title, heading) in zip(claims, places, strict=True):
        is_split = heading and titles.count(title) > _LONG_SECTION and places.count((title, heading)) > 2
        groups.setdefault(unnumbered(heading if is_split else title), []).append(claim)
    lone = [own[0] for own in groups.values() if len(own) == 1]
    sections = [_section(title, own) for title, own in groups.items() if len(own) > 1 or len(lone) == 1]
    return [*sections, _section("Also relevant", lone if len(lone) > 1 else [])]


def _sides(plan: Plan) -> list[str]:
    texts = (plan.title, *(question.text for question in plan.questions)) if plan.intent == "comparison" else ()
    return next(filter(None, map(alternatives, texts)), [])


def _about_only(side: str, sides: Sequence[str]) -> Callable[[Claim], bool]:
    """By its label if that names a side, and otherwise by its words."""

    def is_about(claim: Claim) -> bool:
        for text in (claim.evidence[0].label, claim.statement):
            if named := [other for other in sides if stems(other) <= stems(f"{text} {text.replace('-', '')}")]:
                return named == [side]
        return False

    return is_about


def _matrix(sides: Sequence[str], claims: Sequence[Claim], title: str) -> Block:
    """A row is a heading or sub-question under which every side has a short quote. Fewer than two make no table."""
    free = [
        claim for claim in claims if length(claim.statement) <= _CELL_WORDS and claim.evidence[0].shapes == ["text"]
    ]
    rows = []
    criteria = dict.fromkeys(name for claim in free for name in _criteria(claim) if not stems(title) <= stems(name))
    for criterion in criteria if sides else ():
        own = [claim for claim in free if criterion in _criteria(claim)]
        cells = [list(filter(_about_only(side, sides), own))[:1] for side in sides]
        if all(cells):
            rows.append(Row(label=criterion, cells=cells))
            free = [claim for claim in free if [claim] not in cells]
    return Block(kind="table", columns=list(sides), rows=rows if len(rows) > 1 else [])


def _criteria(claim: Claim) -> list[str]:
    return [name for name in (unnumbered(claim.evidence[0].heading), claim.supports) if name]
