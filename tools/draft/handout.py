"""A written page as the draft that its reviser starts from, and which statements come back unchanged."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from pydantic import BaseModel

from domain.claim import Claim, Evidence
from domain.page import Block, Draft
from domain.text import squeeze
from tools.draft.inline import read_line, split_statements
from tools.draft.statements import Manuscript, Statement
from vault.obsidian.markup import escape_heading, escape_line, fenced
from vault.pages.ledger import map_claims
from vault.pages.render import arrange_blocks, arrange_sections
from vault.pages.statements import arrange_table, indent_block
from vault.pages.wording import render_wording

_OFFERED = "\n"  # the page of a piece that the writer need not use; no page has such a name


class Citation(BaseModel):
    """How a draft cites a quote: in today's version of its document if that still has it, or else in the capture."""

    mark: str  # a reference or a range
    source: str
    passage: int


class Piece(BaseModel):
    """One claim of the page, as the draft has it."""

    claim: Claim
    markdown: str  # of code, only its fence's first line
    citations: list[Citation]
    page: str = ""  # in a dossier; none for its index
    row: str = ""
    column: str = ""

    def read_back(self) -> list[Statement]:
        """Return the statements that a draft's parser makes of it. A quote or an older claim may give several."""
        line = read_line(self.markdown)
        if self.claim.kind == "code":
            return [Statement(self.claim.statement.strip("\n"), line.all_marks, is_code=True)]
        statements = split_statements(line)
        for statement in statements:
            statement.row, statement.column = squeeze(self.row), squeeze(self.column)
        return statements


class Handout(BaseModel):
    """What a reviser is given. It is empty if the run revises no written page."""

    text: str = ""
    draft: Draft = Draft(title="")  # what the text says: the page as its file shows it, with any dossier's pages
    pieces: list[Piece] = []
    others: list[Draft] = []  # further pages, from which the writer may take statements
    material: list[str] = []  # each of them as Markdown

    def list_pages(self) -> dict[str, Draft]:
        """Return its pages by their names in a dossier. The index, or a single page, has none."""
        return {"": self.draft} | {page.title: page for page in self.draft.pages} if self.text else {}

    def list_labels(self) -> set[str]:
        """Return its titles, headings, open questions and the labels of its tables."""
        labels = set()
        for page in (*self.list_pages().values(), *self.others):
            labels |= {
                page.title,
                *page.gaps,
                *(name for each in page.sections for name in (each.heading, each.parent)),
            }
        for block in (block for page in (self.draft, *self.others) for block in page.blocks()):
            labels |= {block.corner, *block.columns, *(row.label for row in block.rows)}
        return labels

    def pass_on_falls(self, draft: Draft) -> Draft:
        """Return the draft with the page's falls on the same quotes, so that rewording makes nothing current."""
        if not (fallen := [each for piece in self.pieces for each in piece.claim.evidence if each.falls]):
            return draft

        def judge(new: Evidence) -> Evidence:
            same = (old for old in fallen if (old.source, old.passage) == (new.source, new.passage))
            falls = next((old.falls for old in same if old.quote in new.quote), [])
            return new.model_copy(update={"falls": new.falls or falls})

        return map_claims(draft, lambda claim: claim.model_copy(update={"evidence": list(map(judge, claim.evidence))}))

    def find_unchanged(self, manuscript: Manuscript) -> dict[Statement, tuple[Claim, bool]]:
        """Return the statements that keep their words and marks, each with its claim and whether it opens that.

        Where a claim has several sentences, all must be there.
        """
        waiting: dict[str, list[tuple[list[str], Piece]]] = defaultdict(list)
        for piece in self.pieces:
            if keys := list(map(_identify, piece.read_back())):
                waiting[keys[0]].append((keys, piece))
        found: dict[Statement, tuple[Claim, bool]] = {}
        for page, run in ((part.page, each.all_statements()) for part in manuscript.parts for each in part.paragraphs):
            said = list(map(_identify, run))
            for at, statement in enumerate(run):
                fitting = [each for each in waiting[said[at]] if said[at : at + len(each[0])] == each[0]]
                if fitting and statement not in found:
                    keys, piece = chosen = min(fitting, key=lambda each: each[1].page != page)
                    waiting[said[at]].remove(chosen)
                    found |= {each: (piece.claim, each is statement) for each in run[at : at + len(keys)]}
        return found


def _identify(statement: Statement) -> str:
    marks = statement.marks
    cited = (marks.attributes, sorted(marks.refs), marks.sums, statement.own)
    return repr((statement.reading, statement.is_code, statement.literals, statement.spans, cited))


def write_handout(draft: Draft, cite: Callable[[Evidence], Citation]) -> Handout:
    """Return the page, with any dossier's pages after it, in the Markdown that a writer submits."""
    writer = _Writer(cite)
    parts = [
        *writer.write_page(draft, ""),
        *(part for page in draft.pages for part in writer.write_page(page, page.title)),
    ]
    return Handout(text="\n\n".join(filter(None, parts)) + "\n", draft=draft, pieces=writer.pieces)


def add_material(handout: Handout, page: Draft, cite: Callable[[Evidence], Citation], is_owed: bool) -> None:
    """Offer another page's statements to the writer. If they are owed, a draft that lacks one has dropped it."""
    writer = _Writer(cite)
    handout.material.append("\n\n".join(filter(None, writer.write_page(page, "" if is_owed else _OFFERED))))
    handout.others.append(page)
    handout.pieces += writer.pieces


@dataclass
class _Writer:
    cite: Callable[[Evidence], Citation]
    pieces: list[Piece] = field(default_factory=list)
    page: str = ""

    def write_page(self, draft: Draft, name: str) -> Iterator[str]:
        self.page = name
        yield f"# {escape_heading(draft.title)}"
        yield arrange_blocks(draft.summary, self._write_block)
        yield from arrange_sections(draft.sections, self._write_block)
        if draft.gaps:
            yield "\n".join(["## Open questions", *(f"- {escape_line(squeeze(gap))}" for gap in draft.gaps)])

    def _write_block(self, block: Block, previous: Block | None, step: int, heading: str) -> str:
        if block.kind == "table":
            return arrange_table(block, self._write_prose)
        prose = self._write_prose([claim for claim in block.claims if claim.kind != "code"])
        code = [self._write_code(claim) for claim in block.claims if claim.kind == "code"]
        marker = {"step": f"{step}. ", "item": "- ", "paragraph": ""}[block.kind]
        return indent_block(block, marker, [prose, *code] if prose else code)

    def _write_code(self, claim: Claim) -> str:
        citations = self._cite(claim)
        info = f"{claim.language} {''.join(_place_marks(claim, citations).values()) or '[^judgement]'}".strip()
        self.pieces.append(Piece(claim=claim, markdown=info, citations=citations, page=self.page))
        return fenced(claim.statement.strip("\n")).replace("\n", f"{info}\n", 1)

    def _write_prose(self, claims: Sequence[Claim], row: str = "", column: str = "") -> str:
        cited = [self._cite(claim) for claim in claims]
        placed = list(map(_place_marks, claims, cited))
        texts = []
        for number, (claim, citations, marks) in enumerate(zip(claims, cited, placed, strict=True)):
            # A mark covers the unmarked sentences before it, so the writer's own must be closed off.
            ending = marks.pop(len(claim.statement), "[^judgement]" if not marks and any(placed[number:]) else "")
            text = render_wording(claim, marks) if claim.wording else escape_line(squeeze(claim.statement))
            texts.append(text + ending)
            self.pieces.append(
                Piece(claim=claim, markdown=texts[-1], citations=citations, page=self.page, row=row, column=column)
            )
        return " ".join(texts)

    def _cite(self, claim: Claim) -> list[Citation]:
        return [self.cite(each) for each in claim.evidence if each.kind != "Note"]


def _place_marks(claim: Claim, citations: Sequence[Citation]) -> dict[int, str]:
    """Return the claim's marks, by their offset in its statement."""
    end = len(claim.statement)
    inner = {span.target: span.start for span in claim.spans if span.kind in ("citation", "calculation")}
    sources = [each for each in claim.evidence if each.kind != "Note"]
    marks = [(inner.get(each.source, end), citation.mark) for each, citation in zip(sources, citations, strict=True)]
    if claim.is_own:
        marks += [(end, "judgement")] if marks else []
    elif len(sources) < len(claim.evidence):
        marks.append((max((place for place, _ in marks), default=end), "note"))
    marks += [(inner.get("", end), f"={each.expression}") for each in claim.calculations]
    placed: dict[int, str] = {}
    for place, mark in dict.fromkeys(marks):
        placed[place] = f"{placed.get(place, '')}[^{mark}]"
    return placed
