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
from vault.pages.ledger import Ledger
from vault.store import Vault

CONTEXT = 25  # passages on each side; a capture can be a whole book


@dataclass
class Exhibit:
    claims: list[Claim]  # the block's statements that the mark stands for
    evidence: list[Evidence]  # of the source that is shown; none for a bare sum or the writer's own words
    is_vouched: bool  # False when the words on the page are now the user's
    capture: str = ""
    passages: list[tuple[Passage, Markup]] = field(default_factory=list)
    total: int = 0
    problem: str = ""

    @property
    def other_evidence(self) -> list[Evidence]:
        """What else the statements rest on that no footnote shows: further premises, and the user's note."""
        unseen = (each for claim in self.claims for each in claim.evidence if each not in claim.citations)
        return list({each.quote: each for each in unseen if each not in self.evidence}.values())


def labels(page: Ledger) -> set[str]:
    """The marks that the panel can explain: our footnotes, and the ids of claims. The user's footnotes are not."""
    return {label for claim in _all_claims(page) for label in _by_label(claim)}


def exhibit(vault: Vault, page: Ledger, label: str, block_id: str) -> Exhibit:
    in_block = _citing(
        [claim for block in page.blocks() if block.id == block_id for claim in block.all_claims()], label
    )
    disputed = _citing(_disputed(page), label)
    if not (claims := in_block or disputed or _citing(_all_claims(page), label)):
        raise NotFoundError("The page no longer has that citation. Reload the page.")
    intact = {each.id for each in vault.shown(page)}
    is_vouched = all(each.id in intact for each in claims) if in_block or not block_id else bool(disputed)
    evidence = [each for claim in claims for each in _by_label(claim)[label]]
    found = Exhibit(claims, [each for each in evidence if each.source == evidence[0].source], is_vouched)
    if evidence:
        _open_capture(vault, found)
    return found


def _open_capture(vault: Vault, found: Exhibit) -> None:
    found.capture = path_of(found.evidence[0])
    try:
        document = vault.capture(found.evidence[0])
    except VaultError as error:
        found.problem = str(error)
        return
    found.total = len(document.passages)
    for near in _clusters(found.evidence):
        found.passages += marked(document, near[0].passage, [each.quote for each in near], near[-1].passage)
    if not all(document.holds(each.quote, each.passage) for each in found.evidence):
        found.problem = "The quote is not in its capture. Run `sourcebook check`."


def _clusters(evidence: list[Evidence]) -> list[list[Evidence]]:
    """Group the quotes whose surroundings would overlap."""
    groups: list[list[Evidence]] = []
    for each in sorted(evidence, key=lambda each: each.passage):
        if not groups or each.passage - groups[-1][-1].passage > 3 * CONTEXT:
            groups.append([])
        groups[-1].append(each)
    return groups


def marked(document: Document, number: int, quotes: list[str], last: int = 0) -> list[tuple[Passage, Markup]]:
    """Return the passages around the quotes, which start between `number` and `last` and may run on."""
    reach = max(0, last - number) + max(quote.count("\n\n") for quote in quotes)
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


def _citing(claims: list[Claim], label: str) -> list[Claim]:
    return list({claim.id: claim for claim in claims if label in _by_label(claim)}.values())


def _by_label(claim: Claim) -> dict[str, list[Evidence]]:
    """A page has the long labels of earlier releases until it is next written."""
    singly = {label: [e] for e in claim.evidence for label in (footnote_label(e), f"{e.source}-{e.passage}")}
    return singly | cited_by(claim) | {claim.id: claim.citations or claim.evidence}
