"""A checked manuscript as a page's ledger, or as a dossier's index with its pages."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from itertools import chain, count

from domain.claim import Claim
from domain.page import Block, Draft, Row, Section
from domain.plan import Plan
from domain.problem import Coverage, Problem
from domain.text import digest
from tools.draft.coverage import Similarity, cover
from tools.draft.statements import Manuscript, Paragraph, Part, Statement
from tools.draft.verdicts import Verdict


@dataclass
class Assembly:
    verdicts: Mapping[Statement, Verdict]
    objection: Callable[[str], str]  # to a title, heading or label, which has no citation of its own
    revised: Mapping[str, Draft] = field(default_factory=dict)  # the pages that the writer was given, by name
    problems: list[Problem] = field(default_factory=list)
    _placed: list[tuple[Part, Claim]] = field(default_factory=list)  # on the page that is being assembled
    _printed: set[str] = field(default_factory=set)  # the ids of its claims

    def assemble(self, manuscript: Manuscript, plan: Plan, similarity: Similarity) -> tuple[Draft, list[Coverage]]:
        """Return the page or dossier as a draft, and how far it answers each of the plan's questions."""
        drafts, coverage = [], dict[str, Coverage]()
        for name in ("", *plan.further_pages):
            asked = plan.asked_on(name)
            parts = [part for part in manuscript.parts if part.page == name]
            for part in parts if name and len(asked) == 1 else []:
                part.questions.append(asked[0].id)
            title = self.revised[""].title if "" in self.revised else plan.title
            draft = self._page(parts, name or self._checked(manuscript.title, title) or title)
            gaps = [gap for gap in manuscript.gaps if gap.page == name and self._checked(gap.text, "")]
            draft.gaps = [gap.text for gap in gaps]
            if asked:
                covered = cover(asked, self._placed, gaps, similarity)
                # The plan of a revision or a table may ask nothing, as in "make it shorter".
                if name not in self.revised and not (plan.reshape or plan.columns):
                    draft.gaps = covered.gaps
                coverage |= {each.question: each for each in covered.coverage}
            drafts.append(draft)
        reason = f"The plan has no such page. Make it a `##` section, or use one of: {', '.join(plan.further_pages)}."
        self.problems += [Problem(text=f"# {heading}", kind="error", reason=reason) for heading in manuscript.strays]
        if plan.offshoot and not all(any(claim.citations for claim in each.claims()) for each in drafts):
            reason = "Both pages need cited statements: what stays above this heading, and the new page below it."
            self.problems.append(Problem(text=f"# {plan.offshoot}", kind="error", reason=reason))
        return drafts[0].model_copy(update={"pages": drafts[1:]}), [coverage[each.id] for each in plan.questions]

    def _page(self, parts: list[Part], title: str) -> Draft:
        draft, self._placed, self._printed = Draft(title=title), [], set()
        for part in parts:
            if not (blocks := [block for each in part.paragraphs if (block := self._block(part, each)).all_claims()]):
                continue
            if part.heading:
                quoted = (item.label for claim in blocks[0].all_claims() for item in claim.citations)
                heading, parent = self._checked(part.heading, next(quoted, "Findings")), self._checked(part.parent, "")
                draft.sections.append(Section(heading=heading, parent=parent, blocks=blocks))
            else:
                draft.summary = blocks
            for claim in (claim for block in blocks for claim in block.all_claims()):
                claim.supports = draft.sections[-1].heading if part.heading else draft.title
        return draft

    def _checked(self, text: str, otherwise: str) -> str:
        if not (reason := text and self.objection(text)):
            return text
        if (problem := Problem(text=text, kind="error", reason=reason)) not in self.problems:
            self.problems.append(problem)
        return otherwise

    def _block(self, part: Part, paragraph: Paragraph) -> Block:
        block = Block(
            kind=paragraph.kind, depth=paragraph.depth, is_task=paragraph.is_task, is_quoted=paragraph.is_quoted
        )
        block.number = paragraph.number
        block.claims = sorted(self._claims(part, paragraph.statements), key=lambda claim: claim.kind == "code")
        for claim in block.claims if paragraph.is_quoted else []:
            claim.unsourced = False  # a quoted block is text for the user to send on, such as a mail
        if paragraph.header:
            block.corner, *block.columns = (self._checked(heading, "–") for heading in paragraph.header)
        for label, cells in paragraph.rows:
            if any(filled := [self._claims(part, cell) for cell in cells]):
                block.rows.append(Row(label=self._checked(label, "–"), cells=filled))
        return block

    def _claims(self, part: Part, statements: list[Statement]) -> list[Claim]:
        """Return the claims to print for these statements. A quote that replaces several is printed once."""
        claims = []
        for statement in statements:
            verdict = self.verdicts[statement]
            if not (claim := verdict.printed) or (verdict.error and claim.id in self._printed):
                continue
            again = ("c-" + digest(claim.id, str(times), length=10) for times in count(1))
            name = next(name for name in chain([claim.id], again) if name not in self._printed)
            self._printed.add(name)
            claims.append(claim.model_copy(update={"id": name}, deep=True))
            self._placed.append((part, claims[-1]))
        return claims
