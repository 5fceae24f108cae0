"""A statement's quote in its place: the captured source around it, with the quoted words marked."""

import re
from dataclasses import dataclass, field

from markupsafe import Markup

from domain.claim import Claim, Evidence
from domain.errors import NotFoundError, VaultError
from domain.source import Document, Passage
from vault.changes.conflicts import claims_of
from vault.pages.captures import path_of
from vault.pages.footnotes import cited_by, footnote_label
from vault.store import Ledger, Vault

CONTEXT = 25  # passages on each side; a capture can be a whole book


@dataclass
class Exhibit:
    claims: list[Claim]  # the block's statements that stand on this passage
    evidence: Evidence
    capture: str
    is_vouched: bool  # False when the words on the page are now the user's
    passages: list[tuple[Passage, Markup]] = field(default_factory=list)
    total: int = 0
    problem: str = ""


def labels(page: Ledger) -> set[str]:
    """The footnotes that have evidence behind them. The user's own have none."""
    return {label for claim in _all_claims(page) for label, evidence in _by_label(claim).items() if evidence}


def exhibit(vault: Vault, page: Ledger, label: str, block_id: str) -> Exhibit:
    in_block = _citing(
        [claim for block in page.blocks() if block.id == block_id for claim in block.all_claims()], label
    )
    disputed = _citing(_disputed(page), label)
    if not (cited := in_block or disputed or _citing(_all_claims(page), label)):
        raise NotFoundError("The page no longer has that citation. Reload the page.")
    claim, evidence = cited[0]
    intact = {each.id for each in vault.shown(page)}
    is_vouched = claim.id in intact if in_block or not block_id else bool(disputed)
    found = Exhibit(list({each.id: each for each, _ in cited}.values()), evidence, path_of(evidence), is_vouched)
    try:
        document = vault.capture(evidence)
    except VaultError as error:
        found.problem = str(error)
    else:
        found.passages = marked(document, evidence.passage, [each.quote for _, each in cited])
        found.total = len(document.passages)
        if not document.holds(evidence.quote, evidence.passage):
            found.problem = "The quote is not in its capture. Run `sourcebook check`."
    return found


def marked(document: Document, number: int, quotes: list[str]) -> list[tuple[Passage, Markup]]:
    """The passages around `number`, in which the quotes start. A quote may run on, and differ in its spacing."""
    reach = max(quote.count("\n\n") for quote in quotes)
    before, onward = (
        document.passages[max(0, number - 1 - CONTEXT) : number - 1],
        document.passages[number - 1 : number + reach + CONTEXT],
    )
    text = "\n".join(passage.text for passage in onward)
    matches = (re.search(r"\s+".join(map(re.escape, quote.split())), text) for quote in quotes)
    spans = sorted(found.span() for found in matches if found)
    shown, offset = [(passage, Markup.escape(passage.text)) for passage in before], 0
    for passage in onward:
        shown.append((passage, with_marks(passage.text, [(start - offset, end - offset) for start, end in spans])))
        offset += len(passage.text) + 1
    return shown


def with_marks(text: str, spans: list[tuple[int, int]]) -> Markup:
    """The spans are in order. They may overlap, or reach beyond the text."""
    html, done = Markup(), 0
    for start, end in spans:
        if (start := max(start, done)) < (end := min(end, len(text))):
            html += Markup("{}<mark>{}</mark>").format(text[done:start], text[start:end])
            done = end
    return html + text[done:]


def _disputed(page: Ledger) -> list[Claim]:
    claims = (claim for conflict in page.disputes for claim in claims_of(conflict))
    return [claim.model_copy(update={"confidence": "contested"}) for claim in claims]


def _all_claims(page: Ledger) -> list[Claim]:
    return [*page.claims(), *_disputed(page), *page.superseded]


def _citing(claims: list[Claim], label: str) -> list[tuple[Claim, Evidence]]:
    return [(claim, evidence) for claim in claims for evidence in _by_label(claim).get(label, [])]


def _by_label(claim: Claim) -> dict[str, list[Evidence]]:
    """A page has the long labels of earlier releases until it is next written."""
    singly = {label: [e] for e in claim.evidence for label in (footnote_label(e), f"{e.source}-{e.passage}")}
    return singly | cited_by(claim)
