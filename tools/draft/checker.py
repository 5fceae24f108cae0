"""Checks a draft's attribution, has a named judge read it, and assembles the page."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from textwrap import shorten

from pydantic import BaseModel

from domain.claim import Evidence, Judgement
from domain.errors import NotFoundError
from domain.page import Conflict, Draft
from domain.plan import Plan
from domain.problem import Feedback, Problem
from domain.protocols import Journal
from domain.records import Table
from domain.source import Document
from domain.text import digest
from tools.draft.assembly import Assembly
from tools.draft.citing import Cited, resolve_marks
from tools.draft.coverage import Similarity
from tools.draft.edits import apply_edits
from tools.draft.handout import Handout
from tools.draft.judging import Ruling
from tools.draft.losses import find_dropped_facts
from tools.draft.parse import parse
from tools.draft.rivals import Rivals
from tools.draft.rules import Case, listed
from tools.draft.sheet import Sheet
from tools.draft.sources import Sources
from tools.draft.statements import Manuscript, Statement
from tools.draft.sums import Sums, check_sums
from tools.draft.table import READERS_TASK, TableCheck
from tools.draft.verdicts import Examiner, Verdict
from tools.draft.verifier import Verifier
from tools.lookup import Lookup
from vault.statuses import Statuses
from vault.storage.names import file_name

WHOLE_PAGE = "The page as a whole"
_NO_SOURCE = "Nothing in it stands on a source. Cite passages by their [^REF], or end the run with no_evidence."
_STILL_OUTDATED = "It rests on an outdated quote, and will be marked so. Cite what the sources say today, or drop it."
_FALLEN = "Its quote is outdated: the source has changed, or it lost a conflict. Cite what stands today, or drop it."
_LEADS, _CANDIDATES = 3, 10  # passages that the second reader is shown for each planned question, and of how many
_BEARS = 0.4  # the cosine from which such a passage is worth its reading


@dataclass(frozen=True)
class Context:
    note: Document
    plan: Plan
    trusted: bool = True  # whether the writer's word may stand for what no check confirms: true of an assistant
    handout: Handout = field(default_factory=Handout)  # the written page that the draft revises
    is_current: Callable[[Evidence], bool] | None = None  # for a short answer, which may rest on nothing outdated

    @property
    def said(self) -> str:
        return "\n".join(passage.text for passage in self.note.passages)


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


class _Record(BaseModel):
    """What earlier checks of this run have found and said."""

    judgements: dict[str, Judgement] = {}
    rulings: dict[str, Ruling | None] = {}  # of each statement that the judges were shown
    omissions: list[Ruling] = []
    shown: set[str] = set()  # the doubts


_RECORD = Table("check", _Record, sparse=True)["findings"]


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
        self._ask_judges(manuscript, news, context, record)
        everything = [each for passages in cited.values() for each in passages]
        sources = Sources(self.lookup.library, self.lookup.references, self.similarity, everything, context.said)
        known = len(record.judgements)
        verdicts = self._verdicts(news, sums, sources, context, record)
        for statement, verdict in verdicts.items():
            verdict.error = faults.get(statement, verdict.error)
            if context.is_current and not all(map(context.is_current, verdict.claim.evidence)):
                verdict.error, verdict.fallback = _FALLEN, None
        verdicts |= kept
        table = TableCheck.open(manuscript, context.plan, self.lookup.library, bool(context.handout.text))
        table.examine(cited, verdicts)
        self.journal.save(_RECORD, record)

        checked = self._assemble(manuscript, verdicts, sources, context, table.list_labels())
        checked.feedback.problems += table.list_problems()
        rulings = {each: ruling for each in news if (ruling := record.rulings.get(_key(each)))}
        self._add_findings(checked, {each: rulings[each] for each in rulings if not verdicts[each].error}, record)
        self._add_conflicts(checked, manuscript, verdicts, context, record)
        self._compare_with_page(checked, context.handout, record)
        checked.has_news = bool(news)
        checked.objections = [
            r.problem for each, r in rulings.items() if r.problem and r.problem == verdicts[each].error
        ]
        if rulings and self.verifier.panel and any(not ruling.problem for ruling in rulings.values()):
            checked.draft.read_by = f"a language model ({self.verifier.panel.names})"
        is_entailed = not context.trusted and len(rulings) < len(news)
        checked.draft.checked_by = ["rules", "an entailment model"] if is_entailed else ["rules"]

        problems = checked.feedback.problems
        errors, doubts = (sum(problem.kind == kind for problem in problems) for kind in ("error", "doubt"))
        message = f"Checked a draft of {len(verdicts)} statements: {errors} to mend, {doubts} in doubt"
        self.journal.emit("check", message, statements=len(verdicts), examined=len(record.judgements) - known)
        self.journal.show(problems=problems)
        return checked

    def sheet(self, markdown: str, context: Context) -> str:
        """Return what a second reader needs to review the draft or, of a revision, what has changed."""
        manuscript, cited, _ = self._read(markdown, context)
        kept = _find_kept(manuscript, check_sums(cited, context.said), context)
        return self._sheet(manuscript, cited, context).text([each for each in cited if each not in kept])

    def mark_shown(self, problems: list[Problem]) -> None:
        record = self._record()
        if fresh := {_name(problem) for problem in problems if problem.kind == "doubt"} - record.shown:
            record.shown |= fresh
            self.journal.save(_RECORD, record)

    def _record(self) -> _Record:
        return self.journal.load(_RECORD) or _Record()

    def _read(
        self, markdown: str, context: Context
    ) -> tuple[Manuscript, dict[Statement, list[Cited]], dict[Statement, str]]:
        """Return the parsed draft, each statement's passages, and what is wrong with any of its references."""
        markdown = apply_edits(markdown, context.handout.text)
        manuscript = parse(markdown, {question.id for question in context.plan.questions}, context.plan.further_pages)
        found = {each: resolve_marks(each.marks.refs, self.lookup.references) for each in manuscript.statements()}
        faults = {each: fault for each, (_, fault) in found.items() if fault}
        return manuscript, {each: passages for each, (passages, _) in found.items()}, faults

    def _sheet(self, manuscript: Manuscript, cited: dict[Statement, list[Cited]], context: Context) -> Sheet:
        questions, leads = [question.text for question in context.plan.questions], self._find_leads(context.plan)
        questions += [READERS_TASK] if context.plan.columns else []
        documents = [each.document for passages in (*cited.values(), leads) for each in passages]
        names = {document.id: self.lookup.library.name_of(document.origin) for document in documents}
        marked = Statuses(self.lookup.settings.vault)
        statuses = {each.id: marked.describe(each.origin, each.id, each.status) for each in documents}
        return Sheet(manuscript, cited, context.said, [*questions, *context.plan.criteria], leads, names, statuses)

    def _find_leads(self, plan: Plan) -> list[Cited]:
        """Return the passages that best answer the plan's questions, where the reader looks for what is missing."""
        library, leads = self.lookup.library, {}
        for query in (f"{plan.title}: {question.text}" for question in plan.questions):
            hits = library.search(query, _CANDIDATES)
            cosines = self.similarity([hit.passage.text for hit in hits], [query])[:, 0]
            for cosine, hit in sorted(zip(cosines, hits, strict=True), key=lambda pair: -pair[0])[:_LEADS]:
                if cosine >= _BEARS:
                    ref = self.lookup.references.to(hit.source, hit.origin, hit.passage.number)
                    leads[ref] = Cited(library.document(hit.source, hit.origin), hit.passage, ref)
        return list(leads.values())

    def _ask_judges(
        self, manuscript: Manuscript, cited: dict[Statement, list[Cited]], context: Context, record: _Record
    ) -> None:
        """Have the named judges read the draft, and keep their rulings in `record`.

        A trusted writer's page is read once, unless it is rewritten. For any other writer, each change is read too.
        """
        unread = [each for each in cited if _key(each) not in record.rulings]
        is_new_page = 2 * len(unread) > len(cited)
        if not (self.verifier.panel and unread) or (context.trusted and not is_new_page):
            return
        statements = list(cited) if is_new_page else unread
        reading = self.verifier.panel.read(self._sheet(manuscript, cited, context), statements)
        record.rulings |= {_key(each): reading.rulings.get(each) for each in statements}
        record.omissions = reading.omissions if is_new_page else []

    def _verdicts(
        self,
        cited: dict[Statement, list[Cited]],
        sums: dict[Statement, Sums],
        sources: Sources,
        context: Context,
        record: _Record,
    ) -> dict[Statement, Verdict]:
        def verify(case: Case, ruling: Ruling | None) -> Judgement:
            key = digest(_key(case.statement), case.worked, repr((ruling, context.trusted)), length=20)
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
        return {each: examiner.examine(each, cited[each], sums[each], record.rulings.get(_key(each))) for each in cited}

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
        if not any(claim.citations for claim in draft.claims()):
            draft = Draft(title=draft.title, gaps=draft.all_gaps())
            problems.append(Problem(text=WHOLE_PAGE, kind="error", reason=_NO_SOURCE))
        notes = _describe_marks([verdict for verdict in verdicts.values() if not (verdict.error or verdict.is_kept)])
        ignored = (each for each in context.plan.questions if each.text in draft.all_gaps())
        notes += [f"Listed as open, unless you put [^{q.id}] on the heading that answers it: {q.text}" for q in ignored]
        words = sum(len(claim.statement.split()) for claim in draft.claims())
        return Checked(Feedback(problems=problems, notes=notes, coverage=coverage, words=words), draft, len(failed))

    def _add_findings(self, checked: Checked, rulings: dict[Statement, Ruling], record: _Record) -> None:
        """Add the judges' findings to the feedback as doubts, each with the passage that shows it."""
        findings = [(each.reading, ruling) for each, ruling in rulings.items() if ruling.problem]
        for text, ruling in [*findings, *((WHOLE_PAGE, ruling) for ruling in record.omissions)]:
            doubt = Problem(text=text, kind="doubt", reason=ruling.problem, passage=self._passage(ruling.ref))
            doubt.seen = _name(doubt) in record.shown
            checked.feedback.problems.append(doubt)

    def _add_conflicts(
        self,
        checked: Checked,
        manuscript: Manuscript,
        verdicts: dict[Statement, Verdict],
        context: Context,
        record: _Record,
    ) -> None:
        """Add the declared conflicts, and the doubts that other pages raise. Those come once, and are then left out."""
        checked.conflicts, errors = self.rivals.read_declarations(manuscript, verdicts)
        doubts = self.rivals.find_doubts(checked.draft, context.plan, context.trusted)
        checked.feedback.problems += [*errors, *(each for each in doubts if _name(each) not in record.shown)]

    def _compare_with_page(self, checked: Checked, handout: Handout, record: _Record) -> None:
        """Tell a reviser which facts it drops, and which statements will still be marked as outdated."""
        checked.draft = handout.pass_on_falls(checked.draft)
        for claim in (each for each in checked.draft.claims() if each.is_outdated):
            doubt = Problem(text=claim.text, kind="doubt", reason=_STILL_OUTDATED)
            checked.feedback.problems.append(doubt.model_copy(update={"seen": _name(doubt) in record.shown}))
        checked.dropped = [claim.text for claim in find_dropped_facts(handout, checked.draft, self.similarity)]
        checked.feedback.notes += [f"Dropped, so the user will be asked: {text}" for text in checked.dropped]

    def _passage(self, ref: str) -> str:
        try:
            return f"[^{ref}] {self.lookup.references.resolve(ref)[1].text}"
        except NotFoundError:
            return ""


def _find_kept(manuscript: Manuscript, sums: dict[Statement, Sums], context: Context) -> dict[Statement, Verdict]:
    """Return the verdicts that a revision's unchanged statements keep. A sum that has lost an operand keeps none."""
    return {
        statement: Verdict(claim, is_kept=True, is_continued=not is_first)
        for statement, (claim, is_first) in context.handout.find_unchanged(manuscript).items()
        if not sums[statement].fault
    }


def _key(statement: Statement) -> str:
    """Return the key under which a statement's checks are cached. It changes with its heading and marks."""
    marks = repr((statement.marks, statement.literals, statement.own))
    return digest(statement.heading, statement.reading, marks, length=20)


def _name(problem: Problem) -> str:
    return digest(problem.text, problem.reason, length=12)


def _describe_marks(verdicts: Sequence[Verdict]) -> list[str]:
    """Return what the page will mark, so that the writer is not surprised. None of it needs mending."""
    notes = []
    if unsourced := [term for verdict in verdicts for term in verdict.unsourced]:
        notes.append(f"Marked (unsourced), since no source, note or sum has: {listed(unsourced)}.")
    for claim in (verdict.claim for verdict in verdicts if verdict.claim.adapted):
        notes.append(f"Marked (adapted), since no source has this exactly: {shorten(claim.statement, 70)}")
    return notes
