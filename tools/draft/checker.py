"""Checks a draft's attribution, has a named judge read it, and assembles the page."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from textwrap import shorten

from domain.assessment import HEADINGS, find_side
from domain.claim import Judgement
from domain.page import Conflict, Draft
from domain.problem import WHOLE_PAGE, Feedback, Problem
from domain.protocols import Journal
from domain.text import digest
from tools.draft.assembly import Assembly
from tools.draft.citing import Cited, resolve_marks
from tools.draft.context import Context
from tools.draft.coverage import Similarity
from tools.draft.edits import apply_edits
from tools.draft.handout import Handout
from tools.draft.judging import Ruling
from tools.draft.losses import find_dropped_facts
from tools.draft.parse import parse
from tools.draft.record import RECORD, CheckRecord, identify_doubt, identify_statement
from tools.draft.rivals import Rivals
from tools.draft.rules import Case, listed
from tools.draft.second_reading import SecondReading
from tools.draft.sources import Sources
from tools.draft.statements import Manuscript, Statement
from tools.draft.sums import Sums, check_sums
from tools.draft.table import TableCheck
from tools.draft.verdicts import Examiner, Verdict
from tools.draft.verifier import Verifier
from tools.lookup import Lookup
from vault.storage.names import file_name

_NO_SIDE = f"Evidence must stand on a side. Move it under one of these headings: {'; '.join(HEADINGS.values())}."
_NO_SOURCE = "Nothing in it stands on a source. Cite passages by their [^REF], or end the run with no_evidence."
_STILL_OUTDATED = "It rests on an outdated quote, and will be marked so. Cite what the sources say today, or drop it."
_FALLEN = "Its quote is outdated: the source has changed, or it lost a conflict. Cite what stands today, or drop it."


@dataclass
class Checked:
    feedback: Feedback
    draft: Draft  # with the fallbacks applied
    replaced: int  # statements that gave way to their quotes, or were dropped
    objections: list[str] = field(default_factory=list)  # of the judge, that the writer has not met
    conflicts: list[Conflict] = field(default_factory=list)  # that the writer declares
    dropped: list[str] = field(default_factory=list)  # the facts in good standing that a revision leaves out
    has_news: bool = True  # for a second reader; a revision that only cuts or reorders has none

    @property
    def is_usable(self) -> bool:
        """Whether it is still its writer's page, and not mostly the quotes that stand in for it."""
        return sum(bool(claim.wording) for claim in self.draft.claims()) >= max(1, self.replaced)


@dataclass(frozen=True)
class Checker:
    lookup: Lookup
    verifier: Verifier
    similarity: Similarity
    find_page: Callable[[str], str]
    journal: Journal
    rivals: Rivals

    def check(self, markdown: str, context: Context) -> Checked:
        """Return the draft's problems, and the page that it would become. Raise `InputError` if it is unreadable.

        Call `mark_shown` once its writer has the feedback.
        """
        manuscript, cited, faults = self._read(markdown, context)
        record, sums = self._record(), check_sums(cited, context.said)
        kept = _find_kept(manuscript, sums, context)
        news = {each: passages for each, passages in cited.items() if each not in kept}
        self._second_reading.ask_judges(manuscript, news, context, record)
        everything = [each for passages in cited.values() for each in passages]
        sources = Sources(self.lookup.library, self.lookup.references, self.similarity, everything, context.said)
        known = len(record.judgements)
        verdicts = self._verdicts(news, sums, sources, context, record)
        for statement, verdict in verdicts.items():
            if statement in faults:
                verdict.overrule(faults[statement])
            if context.is_current and not all(map(context.is_current, verdict.claim.evidence)):
                verdict.overrule(_FALLEN)
                verdict.fallback = None
        verdicts |= kept
        table = TableCheck.open(manuscript, context.plan, self.lookup.library, bool(context.handout.text))
        table.examine(cited, verdicts)
        self.journal.save(RECORD, record)

        checked = self._assemble(manuscript, verdicts, sources, context, table.list_labels())
        checked.feedback.problems += table.list_problems()
        rulings = {each: ruling for each in news if (ruling := record.get_ruling(each))}
        passed = {each: rulings[each] for each in rulings if not verdicts[each].error}
        checked.feedback.problems += self._second_reading.list_doubts(passed, record)
        self._add_conflicts(checked, manuscript, verdicts, context, record)
        self._compare_with_page(checked, context.handout, record)
        checked.has_news = bool(news)
        checked.objections = [ruling.problem for each, ruling in rulings.items() if verdicts[each].by_judge]
        if rulings and self.verifier.panel and any(not ruling.problem for ruling in rulings.values()):
            checked.draft.read_by = f"a language model ({self.verifier.panel.names})"
        is_entailed = not context.trusted and len(rulings) < len(news)
        checked.draft.checked_by = ["rules", "an entailment model"] if is_entailed else ["rules"]

        problems = checked.feedback.problems
        errors, doubts = (sum(problem.kind == kind for problem in problems) for kind in ("error", "doubt"))
        message = f"Checked a draft of {len(verdicts)} statements: {errors} to mend, {doubts} in doubt"
        fresh = Counter(judgement.verdict for judgement in list(record.judgements.values())[known:])
        self.journal.emit("check", message, statements=len(verdicts), examined=fresh.total(), verdicts=dict(fresh))
        self.journal.show(problems=problems)
        return checked

    def sheet(self, markdown: str, context: Context) -> str:
        """Return what a second reader needs to review the draft or, of a revision, what has changed."""
        manuscript, cited, _ = self._read(markdown, context)
        kept = _find_kept(manuscript, check_sums(cited, context.said), context)
        sheet = self._second_reading.make_sheet(manuscript, cited, context)
        return sheet.text([each for each in cited if each not in kept])

    def mark_shown(self, problems: list[Problem]) -> None:
        record = self._record()
        if fresh := {identify_doubt(problem) for problem in problems if problem.kind == "doubt"} - record.shown:
            record.shown |= fresh
            self.journal.save(RECORD, record)

    @property
    def _second_reading(self) -> SecondReading:
        return SecondReading(self.lookup, self.similarity, self.verifier.panel)

    def _record(self) -> CheckRecord:
        return self.journal.load(RECORD) or CheckRecord()

    def _read(
        self, markdown: str, context: Context
    ) -> tuple[Manuscript, dict[Statement, list[Cited]], dict[Statement, str]]:
        """Return the parsed draft, each statement's passages, and what is wrong with any of its references."""
        markdown = apply_edits(markdown, context.handout.text)
        manuscript = parse(markdown, {question.id for question in context.plan.questions}, context.plan.further_pages)
        found = {each: resolve_marks(each.marks.refs, self.lookup.references) for each in manuscript.statements()}
        faults = {each: fault for each, (_, fault) in found.items() if fault}
        return manuscript, {each: passages for each, (passages, _) in found.items()}, faults

    def _verdicts(
        self,
        cited: dict[Statement, list[Cited]],
        sums: dict[Statement, Sums],
        sources: Sources,
        context: Context,
        record: CheckRecord,
    ) -> dict[Statement, Verdict]:
        def verify(case: Case, ruling: Ruling | None) -> Judgement:
            key = digest(identify_statement(case.statement), case.worked, repr((ruling, context.trusted)), length=20)
            if key not in record.judgements:
                self.journal.check_cancelled()
                record.judgements[key] = self.verifier.verify(case, ruling, context.trusted)
            return record.judgements[key]

        results = " ; ".join(each.result for outcome in sums.values() for each in outcome.calculations)
        code = "\n".join(each.text for each in sums if each.is_code)

        def find_page(name: str) -> str:
            offshoot = context.plan.offshoot
            return file_name(offshoot) if offshoot and file_name(name) == file_name(offshoot) else self.find_page(name)

        examiner = Examiner(sources, context.note, verify, find_page, context.trusted, results, code)
        return {each: examiner.examine(each, cited[each], sums[each], record.get_ruling(each)) for each in cited}

    def _assemble(
        self,
        manuscript: Manuscript,
        verdicts: dict[Statement, Verdict],
        sources: Sources,
        context: Context,
        planned: set[str],
    ) -> Checked:
        labels = context.handout.list_labels() | planned
        assembly = Assembly(
            verdicts,
            lambda text: "" if text in labels else sources.label_objection(text, context.trusted),
            context.handout.list_pages(),
        )
        draft, coverage = assembly.assemble(manuscript, context.plan, self.similarity)
        failed = {statement: verdict.error for statement, verdict in verdicts.items() if verdict.error}
        problems = [Problem(text=each.reading, kind="error", reason=error) for each, error in failed.items()]
        problems += assembly.problems
        strays = [each.heading for each in draft.sections if context.has_sides and not find_side(each)]
        problems += [Problem(text=heading, kind="error", reason=_NO_SIDE) for heading in strays]
        if context.has_sides and any(claim.citations for block in draft.summary for claim in block.all_claims()):
            problems.append(Problem(text="The opening", kind="error", reason=_NO_SIDE))
        if not any(claim.citations for claim in draft.claims()):
            draft = Draft(title=draft.title, gaps=draft.all_gaps())
            problems.append(Problem(text=WHOLE_PAGE, kind="error", reason=_NO_SOURCE))
        notes = _describe_marks([verdict for verdict in verdicts.values() if not (verdict.error or verdict.is_kept)])
        ignored = (each for each in context.plan.questions if each.text in draft.all_gaps())
        notes += [f"Listed as open, unless you put [^{q.id}] on the heading that answers it: {q.text}" for q in ignored]
        words = sum(len(claim.statement.split()) for claim in draft.claims())
        return Checked(Feedback(problems=problems, notes=notes, coverage=coverage, words=words), draft, len(failed))

    def _add_conflicts(
        self,
        checked: Checked,
        manuscript: Manuscript,
        verdicts: dict[Statement, Verdict],
        context: Context,
        record: CheckRecord,
    ) -> None:
        """Add the declared conflicts, and the doubts that other pages raise. Those come once, and are then left out."""
        checked.conflicts, errors = self.rivals.read_declarations(manuscript, verdicts)
        is_free = context.trusted and not record.shown  # its first draft comes back for the second reader
        doubts = self.rivals.find_doubts(checked.draft, context.plan, checked.conflicts, is_free)
        checked.feedback.problems += [*errors, *(each for each in doubts if not record.has_shown(each))]

    def _compare_with_page(self, checked: Checked, handout: Handout, record: CheckRecord) -> None:
        """Tell a reviser which facts it drops, and which statements will still be marked as outdated."""
        checked.draft = handout.pass_on_falls(checked.draft)
        outdated = (claim for claim in checked.draft.claims() if claim.is_outdated)
        checked.feedback.problems += [record.make_doubt(claim.text, _STILL_OUTDATED) for claim in outdated]
        checked.dropped = [claim.text for claim in find_dropped_facts(handout, checked.draft, self.similarity)]
        checked.feedback.notes += [f"Dropped, so the user will be asked: {text}" for text in checked.dropped]


def _find_kept(manuscript: Manuscript, sums: dict[Statement, Sums], context: Context) -> dict[Statement, Verdict]:
    """Return the verdicts that a revision's unchanged statements keep. A sum that has lost an operand keeps none."""
    return {
        statement: Verdict(claim, is_kept=True, is_continued=not is_first)
        for statement, (claim, is_first) in context.handout.find_unchanged(manuscript).items()
        if not sums[statement].fault
    }


def _describe_marks(verdicts: Sequence[Verdict]) -> list[str]:
    """Return what the page will mark, so that the writer is not surprised. None of it needs mending."""
    notes = []
    if unsourced := [term for verdict in verdicts for term in verdict.unsourced]:
        notes.append(f"Marked (unsourced), since no source, note or sum has: {listed(unsourced)}.")
    for claim in (verdict.claim for verdict in verdicts if verdict.claim.adapted):
        notes.append(f"Marked (adapted), since no source has this exactly: {shorten(claim.statement, 70)}")
    return notes
