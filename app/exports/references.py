"""Footnotes that stand alone: they carry the quote in place of a link to a capture, and name no local folder."""

import re
from collections import defaultdict
from urllib.parse import quote

from domain.claim import Claim, Evidence
from vault.ledger import Ledger
from vault.statements import footnote_label, inline, quotation

OUR_FOOTNOTE = re.compile(r"^\[\^([0-9a-f]{10}-\d+)\]:.*\n?", re.MULTILINE)
_ADDRESS_ONWARDS = re.compile(r" — (?!https?://)| \| Claim: ")


def evidence_by_label(page: Ledger | None) -> dict[str, list[Evidence]]:
    found: defaultdict[str, list[Evidence]] = defaultdict(list)
    for claim in _claims(page) if page else ():
        for evidence in claim.evidence:
            found[footnote_label(evidence)].append(evidence)
    return dict(found)


def _claims(page: Ledger) -> list[Claim]:
    return page.claims() + [side.claim for each in page.disputes for side in (each.old, each.new) if side.claim]


def with_references(body: str, page: Ledger | None) -> str:
    """The body with our footnotes rewritten. The user's own stay as they are."""
    evidence = evidence_by_label(page)

    def rewritten(footnote: re.Match[str]) -> str:
        if cited := evidence.get(footnote[1]):
            return reference(footnote[1], cited, page)
        return _ADDRESS_ONWARDS.split(footnote[0].rstrip())[0] + "\n"

    return OUR_FOOTNOTE.sub(rewritten, body)


def reference(label: str, cited: list[Evidence], page: Ledger | None) -> str:
    """A quote that the page prints as its statement is not repeated."""
    printed = {claim.evidence[0].quote for claim in _claims(page) if not claim.wording} if page else set()
    quotes = dict.fromkeys(quotation(evidence) for evidence in cited if evidence.quote not in printed)
    return " ".join([f"[^{label}]:", _source(cited[0]), *quotes]) + "\n"


def _source(evidence: Evidence) -> str:
    details: list[str] = [evidence.kind if evidence.kind != "Local" else "Local document"]
    details += [str(evidence.published)] if evidence.published else []
    details += [f"p. {evidence.page}"] if evidence.page else []
    # The address is spelt out, for paper.
    is_online = evidence.origin.lower().startswith(("http://", "https://"))
    address = quote(evidence.origin, safe="%/:?#@!&'()+,;=~", errors="replace").replace("%%", "%25%")
    return f"**{inline(evidence.label) or 'Source'}** ({', '.join(details)})." + (f" <{address}>" if is_online else "")
