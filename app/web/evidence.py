"""A statement's quote in its place: the captured source around it, with the quoted words marked."""

import re
from dataclasses import dataclass, field

from markupsafe import Markup

from domain.claim import Claim, Evidence, Fall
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
    document: Document | None = None
    passages: list[tuple[Passage, Markup]] = field(default_factory=list)
    total: int = 0
    problem: str = ""

    @property
    def changes(self) -> list[tuple[str, str, Fall]]:
        """Each fall of the evidence, after its source's label and the old words: the passage if it is like the new."""
        captured = {passage.number: passage.text for passage, _ in self.passages}
        found = {}
        for each in (*self.evidence, *self.other_evidence):
            for fall in each.falls:
                passage = captured.get(each.passage, "") if each in self.evidence else ""
                is_nearer = abs(len(passage) - len(fall.now)) < abs(len(each.quote) - len(fall.now))
                old = passage if fall.cause == "changed" and each.quote in passage and is_nearer else each.quote
                found[old, fall.cause] = (each.label, old, fall)
        return list(found.values())

    @property
    def other_evidence(self) -> list[Evidence]:
        """The statements' evidence that no footnote shows, such as further premises and the user's note."""
        unseen = (each for claim in self.claims for each in claim.evidence if each not in claim.citations)
        return list({each.quote: each for each in unseen if each not in self.evidence}.values())


def list_labels(page: Ledger) -> set[str]:
    """Return the labels that the evidence panel can explain: our footnotes and claim ids, not the user's footnotes."""
    return {label for claim in _list_claims(page) for label in _group_by_label(claim)}


def build_exhibit(vault: Vault, page: Ledger, label: str, block_id: str) -> Exhibit:
    """Return what the evidence panel shows for a clicked label: its claims, and their quotes in the source."""
    in_block = _filter_by_label(
        [claim for block in page.blocks() if block.id == block_id for claim in block.all_claims()], label
    )
    disputed = _filter_by_label(_list_disputed(page), label)
    if not (claims := in_block or disputed or _filter_by_label(_list_claims(page), label)):
        raise NotFoundError("The page no longer has that citation. Reload the page.")
    intact = {each.id for each in vault.shown(page)}
    is_vouched = all(each.id in intact for each in claims) if in_block or not block_id else bool(disputed)
    evidence = [each for claim in claims for each in _group_by_label(claim)[label]]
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
    found.document, found.total = document, len(document.passages)
    for near in _cluster_quotes(found.evidence):
        found.passages += mark_quotes(document, near[0].passage, [each.quote for each in near], near[-1].passage)
    if not all(document.holds(each.quote, each.passage) for each in found.evidence):
        found.problem = "The quote is not in its capture. Run `sourcebook check`."


def _cluster_quotes(evidence: list[Evidence]) -> list[list[Evidence]]:
    """Group the quotes whose surroundings would overlap."""
    groups: list[list[Evidence]] = []
    for each in sorted(evidence, key=lambda each: each.passage):
        if not groups or each.passage - groups[-1][-1].passage > 3 * CONTEXT:
            groups.append([])
        groups[-1].append(each)
    return groups


def mark_quotes(document: Document, number: int, quotes: list[str], last: int = 0) -> list[tuple[Passage, Markup]]:
    """Return the passages around the quotes, with the quotes marked. They start in passages `number` to `last`."""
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
        shown.append((passage, mark_spans(passage.text, [(start - offset, end - offset) for start, end in spans])))
        offset += len(passage.text) + 1
    return shown


def mark_spans(text: str, spans: list[tuple[int, int]]) -> Markup:
    """Return the text as HTML with each span in a `<mark>`.

    Spans are sorted, and may overlap or pass the text's end.
    """
    html, done = Markup(), 0
    for start, end in spans:
        if (start := max(start, done)) < (end := min(end, len(text))):
            html += Markup("{}<mark>{}</mark>").format(text[done:start], text[start:end])
            done = end
    return html + text[done:]


def _list_disputed(page: Ledger) -> list[Claim]:
    claims = (claim for conflict in page.disputes for claim in claims_of(conflict))
    return [claim.model_copy(update={"confidence": "contested"}) for claim in claims]


def _list_claims(page: Ledger) -> list[Claim]:
    return [*page.claims(), *_list_disputed(page), *page.superseded]


def _filter_by_label(claims: list[Claim], label: str) -> list[Claim]:
    return list({claim.id: claim for claim in claims if label in _group_by_label(claim)}.values())


def _group_by_label(claim: Claim) -> dict[str, list[Evidence]]:
    """Return the claim's evidence under each label that may cite it, including the long labels of earlier releases."""
    singly = {label: [e] for e in claim.evidence for label in (footnote_label(e), f"{e.source}-{e.passage}")}
    return singly | cited_by(claim) | {claim.id: claim.citations or claim.evidence}
