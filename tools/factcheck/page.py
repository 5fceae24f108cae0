"""A checked document as a wiki page: what held is cited, and the rest is marked."""

from collections.abc import Mapping

from domain.claim import Claim, Span
from domain.factcheck import VERDICT_NAMES, Finding, Paragraph, UserDocument, describe_tally
from domain.page import Block, Draft, Row, Section
from domain.text import digest
from vault.obsidian.markup import fenced

_NOTICE = (
    "This is your own document, after a check against the sources: {tally}. A footnote means that a source says this. "
    "A statement that did not hold has its verdict in brackets."
)


def make_page(document: UserDocument, findings: Mapping[int, Finding]) -> Draft:
    draft = Draft(title=document.title, notices=[_NOTICE.format(tally=describe_tally(findings.values()))])
    blocks, headings = draft.summary, list[str]()
    for place, paragraph in enumerate(document.paragraphs):
        if paragraph.headings != headings:
            *outer, heading = (headings := paragraph.headings) or [document.title]
            draft.sections.append(Section(heading=heading, parent="".join(outer[:1])))
            blocks = draft.sections[-1].blocks
        if len(paragraph.columns) == len(paragraph.cells) > 1:
            _add_row(blocks, paragraph, findings.get(paragraph.sentences[0].number), place)
            continue
        claims = [
            _make_claim(each.claim or each.text, findings.get(each.number), f"{place} {at}")
            for at, each in enumerate(paragraph.sentences)
        ]
        if paragraph.kind == "code":
            claims[0].kind = "code"
        is_listed = paragraph.kind in ("item", "row")
        blocks.append(Block(kind="step" if paragraph.label else "item" if is_listed else "paragraph", claims=claims))
    for section in (Section(heading=draft.title, blocks=draft.summary), *draft.sections):
        for claim in (claim for block in section.blocks for claim in block.all_claims()):
            claim.supports = section.heading
    return draft


def transcribe_page(draft: Draft) -> str:
    """Return the words of a checked document's page. They are kept as its note, and so are known as the user's."""
    parts = [draft.title]
    for section in (Section(heading="", blocks=draft.summary), *draft.sections):
        parts += [section.parent, section.heading]
        for block in section.blocks:
            parts.append(block.corner)
            parts += (fenced(claim.statement) if claim.kind == "code" else claim.text for claim in block.all_claims())
    return "\n\n".join(dict.fromkeys(filter(None, parts)))


def _add_row(blocks: list[Block], row: Paragraph, finding: Finding | None, place: int) -> None:
    """Add a row to the table that is open, or to a new one. Each of its cells carries the row's verdict."""
    if row.cells == row.columns:
        return
    corner, *columns = row.columns
    if not blocks or blocks[-1].columns != columns:
        blocks.append(Block(kind="table", corner=corner, columns=columns))
    label, *texts = row.cells
    cells = [
        [_make_claim(text, finding, f"{place} {at}", f"{label}, {columns[at]}")] if text else []
        for at, text in enumerate(texts)
    ]
    blocks[-1].rows.append(Row(label=label, cells=cells))


def _make_claim(text: str, finding: Finding | None, place: str, context: str = "") -> Claim:
    """Return a cited fact, or else the user's own words, which are never evidence for anything."""
    claim = Claim(
        id="c-" + digest(text, place, length=10), kind="judgement", wording=text, context=context, evidence=[]
    )
    if finding and finding.verdict == "supported":
        claim.kind, claim.evidence, claim.calculations = "fact", finding.evidence, finding.calculations
    elif finding:
        claim.wording = f"{text} ({VERDICT_NAMES[finding.verdict]})"
        claim.spans = [Span(start=len(text) + 1, end=len(claim.wording), kind="emphasis")]
        claim.evidence = finding.evidence if finding.verdict in ("partial", "contradicted") else []
    claim.by_user = claim.kind != "fact"
    return claim
