"""What the wiki's other pages say beside a draft, and the conflicts that its writer declares with `[^against …]`."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from domain.claim import Claim
from domain.errors import NotFoundError, VaultError
from domain.page import Conflict, Draft, Side
from domain.plan import Plan
from domain.problem import Problem
from domain.records import Table
from domain.text import abridge, digest, stems
from tools.draft.citing import resolve_marks
from tools.draft.coverage import Similarity
from tools.draft.quotes import choose_quotes
from tools.draft.statements import Declaration, Manuscript, Statement
from tools.draft.verdicts import Verdict
from tools.lookup import Lookup
from tools.wiki import WikiSearch
from tools.wiki.related import find_related_pages, list_sides
from vault.pages.disputes import identify_dispute, identify_quotes, make_conflict
from vault.pages.settling import make_fall_finder
from vault.privacy import is_private

_NEAR = 0.3  # a cosine. It is low, since sentences that disagree often share little but their subject
_CLOSE = 0.45  # enough with no words in common. Pages on different subjects in one field reach 0.3 by chance
_IN_BRIEF, _BESIDE_DRAFT, _BESIDE_SENTENCE = 30, 40, 3  # statements of other pages
_LONGEST = 500  # characters of one of them, or of a reason
_SHOWN = Table("rival", Side, sparse=True)  # by label
_OTHER_PAGES = "What other pages say"
_COMPARE = (
    "Compare each of your sentences with those under it, also by what follows from their dates and figures. Where both "
    "cannot be true, add `[^against LABEL: why]` to yours. Otherwise change nothing."
)
_MISPLACED = "Put this mark after a sentence that cites a passage for your side, other than the one that it names."
_LOST = "The user has settled a conflict against what this cites, so it would be marked (outdated). Leave it out."


@dataclass(frozen=True)
class Rival:
    """A statement of another page."""

    side: Side
    title: str  # of its page

    @property
    def label(self) -> str:
        return "w" + digest(self.side.page or "", self.side.text, length=6)

    @property
    def text(self) -> str:
        return f"{self.title}: {self.side.text}"


def _list_comparable(claims: Iterable[Claim], page: str | None = None) -> list[Side]:
    """Return the sides that say something by themselves, which a bare "No." does not."""
    return [side for side in list_sides(claims, page) if len(stems(side.text)) > 1]


def _is_related(one: Side, other: Side, cosine: float) -> bool:
    return cosine >= (_NEAR if len(stems(one.text) & stems(other.text)) > 1 else _CLOSE)


def _add_context(side: Side, title: str) -> str:
    """Return a statement with its page's title and its quote, which often name the subject that a writer leaves out."""
    quote = side.claim.evidence[0].quote if side.claim and side.claim.is_paraphrase else ""
    return f"{title}: {side.text} {quote}".rstrip()


@dataclass(frozen=True)
class Rivals:
    lookup: Lookup
    similarity: Similarity
    reads_wiki: bool  # false for a run that is not held against the wiki, such as a short answer

    def describe_related(self, plan: Plan, note: str) -> str:
        """Return the statements of other pages that lie nearest to the note and its plan, one on each line."""
        aims = [note, *(f"{plan.title}: {question.text}" for question in plan.questions)]
        if not (self.reads_wiki and (rivals := self._gather(plan, aims))):
            return ""
        cosines = self.similarity([_add_context(each.side, each.title) for each in rivals], aims).max(axis=1)
        nearest = sorted(n for n in (-cosines).argsort(kind="stable")[:_IN_BRIEF] if cosines[n] >= _NEAR)
        return "\n".join(self._show(rivals[n]) for n in nearest)

    def describe_winners(self, page: Draft) -> str:
        """Return the quotes that won against the page's own, each with a reference, even outside the run's sources."""
        falls = (fall for claim in page.claims() for each in claim.evidence for fall in each.falls)
        lost, vault, lines = {fall.by for fall in falls if fall.cause == "conflict"}, self.lookup.vault, []
        for conflict in (each for each in vault.conflicts() if each.id in lost) if lost else ():
            side = conflict.new if conflict.choice == "keep_new" else conflict.old
            if side.claim and side.page and not is_private(vault, side.page):
                quote = side.claim.evidence[0]
                self.lookup.library.adopt(vault.capture(quote))
                ref = self.lookup.references.to(quote.source, quote.origin, quote.passage)
                lines.append(f"- {conflict.id}, {quote.label}: [^{ref}] {abridge(quote.quote, _LONGEST)}")
        return "\n".join(lines)

    def find_doubts(self, draft: Draft, plan: Plan, declared: list[Conflict], is_free: bool) -> list[Problem]:
        """Return what the writer should weigh: statements of other pages, and its uses of quotes that have lost.

        `is_free` says that the draft comes back anyway. Otherwise only a statement not yet shown is worth a round.
        """
        if not self.reads_wiki:
            return []
        find_fall = make_fall_finder(recorded := self.lookup.vault.conflicts())
        losers = (claim for claim in draft.claims() if any(find_fall(claim, each) for each in claim.evidence))
        doubts = [Problem(text=claim.statement, kind="doubt", reason=_LOST) for claim in losers]
        if plan.reshape:  # it rearranges statements that were compared when they were written
            return doubts
        pairs, has_news = self._pair_statements(draft, plan, [*recorded, *declared])
        if pairs and (is_free or has_news):
            doubts.append(Problem(text=_OTHER_PAGES, kind="doubt", reason=_COMPARE, passage=pairs))
        return doubts

    def _pair_statements(self, draft: Draft, plan: Plan, known: list[Conflict]) -> tuple[str, bool]:
        """Return the draft's sentences, each over its nearest statements from other pages, and whether any is new.

        A statement that rests on the draft's own quotes cannot disagree with it, and is left out. So is one whose
        conflict with the draft is known.
        """
        ours, quoted = _list_comparable(draft.claims()), identify_quotes(draft.claims())
        texts = [_add_context(side, draft.title) for side in ours]
        weighed = quoted.union(*(names for names in map(identify_dispute, known) if names & quoted))
        rivals = [r for r in self._gather(plan, texts) if r.side.claim and identify_quotes([r.side.claim]) - weighed]
        if not rivals:
            return "", False
        cosines = self.similarity(texts, [_add_context(each.side, each.title) for each in rivals])
        pairs = [(n, m) for n, row in enumerate(cosines) for m in (-row).argsort(kind="stable")[:_BESIDE_SENTENCE]]
        beside: dict[int, int] = {}  # the sentence that each rival is shown under
        for n, m in sorted(pairs, key=lambda pair: -cosines[pair]):
            if _is_related(ours[n], rivals[m].side, cosines[n, m]) and len(beside) < _BESIDE_DRAFT:
                beside.setdefault(m, n)
        has_news = any(not self.lookup.journal.load(_SHOWN[rivals[m].label]) for m in beside)
        lines = []
        for n in sorted(set(beside.values())):
            lines += [f"Yours: {ours[n].text}", *(self._show(rivals[m]) for m in beside if beside[m] == n)]
        return "".join(f"\n  {line}" for line in lines), has_news

    def read_declarations(
        self, manuscript: Manuscript, verdicts: Mapping[Statement, Verdict]
    ) -> tuple[list[Conflict], list[Problem]]:
        """Return the conflicts that the draft declares, and an error for each declaration that names none."""
        judged = {each: verdicts[statement] for statement in verdicts for each in statement.declarations}
        conflicts, problems = [], []
        for each in manuscript.declarations:
            found = self._read_declaration(each, judged[each]) if each in judged else _MISPLACED
            if isinstance(found, Conflict):
                conflicts.append(found)
            else:
                problems.append(Problem(text=f"[^against {each.target}]", kind="error", reason=found))
        return conflicts, problems

    def _read_declaration(self, declaration: Declaration, verdict: Verdict) -> Conflict | str:
        """Return the declared conflict, or what is wrong with its mark."""
        claim, reason = verdict.claim, abridge(declaration.reason, _LONGEST)
        if not (old := self.lookup.journal.load(_SHOWN[declaration.target])):
            passages, fault = resolve_marks([declaration.target], self.lookup.references)
            if fault or not passages:
                return "It names nothing. Give the label of another page's statement, or the REF of a passage."
            quote = Claim.quoting(choose_quotes(f"{claim.statement} {reason}", passages)[0])
            old = Side(text=quote.text, claim=quote)
        assert old.claim
        theirs = {(each.source, each.passage) for each in old.claim.evidence}
        ours = [each for each in claim.citations if (each.source, each.passage) not in theirs]
        if not ours:
            return _MISPLACED
        # A sentence that cites both sides, or has failed its check, speaks for neither. Its quote is shown instead.
        sentence = claim.statement if ours == claim.citations and not verdict.error else ""
        new = Side(text=claim.text, sentence=sentence, claim=claim.model_copy(update={"evidence": ours}))
        return make_conflict(old, new, reason)

    def _gather(self, plan: Plan, texts: Sequence[str]) -> list[Rival]:
        """Return the statements of the pages nearest to the texts, but for those that the run replaces.

        Topic pages are left out too, since they repeat other pages.
        """
        vault = self.lookup.vault
        pages = find_related_pages(WikiSearch(vault, self.lookup.encoders, self.lookup.settings), texts)
        pages = [page for page in pages if not page.topic and page.id != plan.merged_page]
        with suppress(NotFoundError, VaultError):  # the run itself reports a page that is gone or damaged
            own = plan.updates and vault.page(plan.updates).id
            pages = [page for page in pages if not own or own not in (page.id, page.dossier)]
        return [Rival(side, page.title) for page in pages for side in _list_comparable(vault.vouched(page), page.id)]

    def _show(self, rival: Rival) -> str:
        """Return the statement's line, and remember its label."""
        self.lookup.journal.save(_SHOWN[rival.label], rival.side)
        return f"- {rival.label} {abridge(rival.text, _LONGEST)}"
