"""A draft's second reading: the sheet that its reader gets, and what the named judges make of it."""

from dataclasses import dataclass

from domain.errors import NotFoundError
from domain.plan import Plan
from domain.problem import WHOLE_PAGE, Problem
from tools.draft.citing import Cited
from tools.draft.context import Context
from tools.draft.coverage import Similarity
from tools.draft.judging import Panel, Ruling
from tools.draft.record import CheckRecord, identify_statement
from tools.draft.sheet import Sheet
from tools.draft.statements import Manuscript, Statement
from tools.draft.table import READERS_TASK
from tools.lookup import Lookup
from vault.statuses import Statuses

_LEADS, _CANDIDATES = 3, 10  # passages that the second reader is shown for each planned question, and of how many
_BEARS = 0.4  # the cosine from which such a passage is worth its reading


@dataclass(frozen=True)
class SecondReading:
    lookup: Lookup
    similarity: Similarity
    panel: Panel | None

    def make_sheet(self, manuscript: Manuscript, cited: dict[Statement, list[Cited]], context: Context) -> Sheet:
        questions, leads = [question.text for question in context.plan.questions], self._find_leads(context.plan)
        questions += [READERS_TASK] if context.plan.columns else []
        documents = [each.document for passages in (*cited.values(), leads) for each in passages]
        names = {document.id: self.lookup.library.name_of(document.origin) for document in documents}
        marked = Statuses(self.lookup.settings.vault)
        statuses = {each.id: marked.describe(each.origin, each.id, each.status) for each in documents}
        return Sheet(manuscript, cited, context.said, [*questions, *context.plan.criteria], leads, names, statuses)

    def ask_judges(
        self, manuscript: Manuscript, cited: dict[Statement, list[Cited]], context: Context, record: CheckRecord
    ) -> None:
        """Have the named judges read the draft, and keep their rulings in `record`.

        A trusted writer's page is read once, unless it is rewritten. For any other writer, each change is read too.
        """
        unread = [each for each in cited if identify_statement(each) not in record.rulings]
        is_new_page = 2 * len(unread) > len(cited)
        if not (self.panel and unread) or (context.trusted and not is_new_page):
            return
        statements = list(cited) if is_new_page else unread
        reading = self.panel.read(self.make_sheet(manuscript, cited, context), statements)
        record.rulings |= {identify_statement(each): reading.rulings.get(each) for each in statements}
        record.omissions = reading.omissions if is_new_page else []

    def list_doubts(self, rulings: dict[Statement, Ruling], record: CheckRecord) -> list[Problem]:
        """Return the judges' findings as doubts, each with the passage that shows it."""
        findings = [(each.reading, ruling) for each, ruling in rulings.items() if ruling.problem]
        findings += [(WHOLE_PAGE, ruling) for ruling in record.omissions]
        return [record.make_doubt(text, ruling.problem, self._quote_passage(ruling.ref)) for text, ruling in findings]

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

    def _quote_passage(self, ref: str) -> str:
        try:
            return f"[^{ref}] {self.lookup.references.resolve(ref)[1].text}"
        except NotFoundError:
            return ""
