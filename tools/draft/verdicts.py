"""Turns a statement into the claim that the page prints, or says why it cannot be printed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from domain.claim import Claim, Evidence, Judgement, Span
from domain.source import Document
from domain.text import digest, figures, terms
from tools.draft import code, rules
from tools.draft.citing import Cited, cite_note
from tools.draft.judging import Ruling
from tools.draft.quotes import choose_premises, choose_quotes
from tools.draft.rules import Case, listed
from tools.draft.sources import Sources
from tools.draft.statements import Statement, blank_out
from tools.draft.sums import Sums

_CELL_WORDS = 40  # a longer quote does not fit a table
_OWN_RUN_ON = 0.2  # a sentence of which a later citation's passages hold less is the writer's own
_UNVOUCHED = "No judge could confirm it. Keep to what the passages say, with a [^REF], or leave it out."


@dataclass
class Verdict:
    claim: Claim  # as it was written
    fallback: Claim | None = None  # what is printed if its error is never mended
    error: str = ""
    unsourced: list[str] = field(default_factory=list)  # the figures and names for which it is marked
    by_judge: bool = False  # the error is a judge's objection
    is_kept: bool = False  # from the page that the draft revises, and not examined again
    is_continued: bool = False  # the claim is printed for an earlier sentence of it

    def overrule(self, error: str) -> None:
        """Put an error that code has found in place of any other."""
        self.error, self.by_judge = error, False

    @property
    def printed(self) -> Claim | None:
        if self.is_continued:
            return None
        return self.fallback if self.error else self.claim


@dataclass(frozen=True)
class Examiner:
    sources: Sources
    note: Document
    verify: Callable[[Case, Ruling | None], Judgement]
    find_page: Callable[[str], str]  # the name by which a link reaches a page; empty if there is none
    trusted: bool
    results: str  # of all the checked sums of the draft
    code: str  # all its code samples

    def examine(self, statement: Statement, cited: Sequence[Cited], sums: Sums, ruling: Ruling | None) -> Verdict:
        """Check one statement, and return its claim with any error and what to print in its place."""
        worked = " ; ".join([self.results, *sums.operands])
        case = Case(statement, cited, self.sources.note, worked, self.code, self.sources.is_common_name)
        verdict = self._code(case) if statement.is_code else self._sentence(case, sums, ruling)
        self._check_addresses(statement, verdict)
        is_writers = verdict.claim.is_own or bool(statement.is_code and verdict.claim.wording) or not case.cited
        if not (verdict.error or self.trusted) and is_writers and not _rests_on_note(verdict.claim):
            verdict.error = ruling.problem if ruling else _UNVOUCHED
            verdict.by_judge = bool(ruling and ruling.problem)
        self._check_page_links(statement, verdict)
        return verdict

    def _check_page_links(self, statement: Statement, verdict: Verdict) -> None:
        """Turn links to missing pages into plain words, and record an error unless the note has the same link."""
        verdict.claim.spans = [span for span in verdict.claim.spans if span.kind != "page" or span.target]
        missing = [name for name in statement.targets("page") if not self.find_page(name)]
        if not verdict.error and (invented := [name for name in missing if f"[[{name}" not in self.sources.note]):
            verdict.fallback = verdict.claim
            verdict.error = f"The vault has no page {listed(invented)}. Link only to pages that recall has shown."

    def _check_addresses(self, statement: Statement, verdict: Verdict) -> None:
        """Record an error for an address that no source has. In the writer's own code, only mark it as unsourced."""
        own = statement.text if verdict.claim.is_own else statement.unattributed
        spans = [(0, len(own))] if statement.is_code else statement.literals
        spans = [(start, end) for start, end in spans if own[start:end].strip()]
        verdict.unsourced += self.sources.unsourced_in_code(" ".join(own[start:end] for start, end in spans))
        verdict.claim.unsourced = bool(verdict.unsourced)
        objection = self.sources.address_objection(blank_out(statement.text, spans), statement.targets("link"))
        verdict.error = verdict.error or objection

    def _code(self, case: Case) -> Verdict:
        statement = case.statement
        name = "c-" + digest(statement.text, statement.heading, length=10)
        own = Claim(id=name, kind="code", language=statement.language, evidence=[], wording=statement.text)
        own.evidence = self._from_note(statement)
        cited = case.cited if statement.marks.attributes else []
        if same := code.find_exact(statement.text, cited):
            exact = own.model_copy(update={"evidence": [same], "wording": None})
            return Verdict(exact, exact)
        if not (original := code.find_original(statement.text, cited)):
            return Verdict(own)
        adapted = own.model_copy(update={"evidence": original + own.evidence, "adapted": True})
        return Verdict(adapted, _quote_in_place(statement, original[0]), code.option_objection(case))

    def _sentence(self, case: Case, sums: Sums, ruling: Ruling | None) -> Verdict:
        statement = case.statement
        is_attributed = statement.marks.attributes
        error, by_judge = sums.fault, False
        if is_attributed and not error and (judgement := self.verify(case, ruling)).verdict != "supported":
            error = judgement.reason
            by_judge = bool(ruling and ruling.problem) and not rules.objection(case)  # the rules speak first
        if is_attributed and case.cited and not error:
            if statement.is_run_on and not (statement.is_cell or sums.calculations):
                share = self.sources.share_held(statement, case.cited)
                is_attributed = not _is_interjection(statement) if share is None else share >= _OWN_RUN_ON
            elif not sums.calculations and not statement.text.endswith(":"):  # that only introduces what it cites
                error = self.sources.reference_objection(statement, case.cited)
        quotes = (
            choose_quotes(statement.attributed, case.cited, self.sources.similarity)
            if is_attributed
            else choose_premises(statement, case.cited)
        )
        unsourced = self.sources.unsourced(statement.prose(statement.unattributed), self.results)
        claim = Claim(
            id="c-" + digest(statement.reading, length=10),
            kind="fact" if is_attributed else "judgement",
            wording=statement.text,
            context=statement.context,
            literals=statement.literals,
            spans=[*map(self._linked, statement.spans), *_mark_places(case, sums, is_attributed)],
            calculations=sums.calculations,
            adapted=is_attributed and rules.adapts_command(case),
            evidence=quotes + self._from_note(statement),
        )
        fallback = _quote_in_place(statement, quotes[0]) if is_attributed and quotes else None
        return Verdict(claim, fallback, error, unsourced, by_judge)

    def _from_note(self, statement: Statement) -> list[Evidence]:
        """Return a quote from the note if the statement uses it, even uncited, so public exports can withhold it."""
        if statement.marks.note or self.sources.repeats_note(statement):
            return choose_quotes(statement.text, cite_note(self.note))[:1]
        return []

    def _linked(self, span: Span) -> Span:
        return span.model_copy(update={"target": self.find_page(span.target)}) if span.kind == "page" else span


def _is_interjection(statement: Statement) -> bool:
    """Whether it only answers or leads on, as "No." does before the cited sentence that says why."""
    return len(terms(statement.text)) < 2 and statement.text.isascii() and not figures(statement.text)


def _rests_on_note(claim: Claim) -> bool:
    return claim.kind == "fact" and not claim.citations


def _mark_places(case: Case, sums: Sums, is_attributed: bool) -> list[Span]:
    """Return where the marks stand that the writer put in mid-sentence: of each source, its last."""
    statement, places = case.statement, dict[str, int]()
    for each in case.cited if is_attributed else []:
        at = statement.places.get(each.mark, len(statement.text))
        places[each.document.id] = max(at, places.get(each.document.id, 0))
    spans = [Span(start=at, end=at, kind="citation", target=source) for source, at in places.items()]
    if sums.calculations and "=" in statement.places and not statement.is_run_on:
        spans.append(Span(start=statement.places["="], end=statement.places["="], kind="calculation"))
    return [span for span in spans if span.end < len(statement.text)]


def _quote_in_place(statement: Statement, evidence: Evidence) -> Claim | None:
    is_code = evidence.shapes == ["code"]
    if statement.is_cell and (is_code or len(evidence.quote.split()) > _CELL_WORDS):
        return None
    return Claim.quoting(evidence).model_copy(update={"kind": "code" if is_code else "fact"})
