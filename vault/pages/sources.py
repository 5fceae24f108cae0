"""What becomes of a page's claims when their sources change or move."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path, PurePath

from domain.claim import Claim, Evidence
from domain.errors import VaultError
from domain.source import Document
from domain.text import words
from vault.derived.catalogue import Catalogue
from vault.pages.captures import read_capture
from vault.pages.ledger import Ledger, map_claims, read_ledger, source_names
from vault.pages.sentences import identities, narrowed, sentences_in
from vault.pages.update import retire, retire_sentences

Versions = Mapping[str, Sequence[Document]]  # today's documents, by origin
SAME_DOCUMENT = 0.6  # the share of words that two versions of one file have in common


def moved_sources(catalogue: Catalogue, documents: Iterable[Document]) -> dict[str, Document]:
    """By its old path: each cited file that is gone, and that has the name and most words of one of these."""
    today = {document.origin: document for document in documents if "://" not in document.origin}
    moved: dict[str, Document] = {}
    for document in today.values():
        names = source_names(document.origin, document.title)
        for page_id in dict.fromkeys(page for name in names for page in catalogue.owners("file", name)):
            with suppress(VaultError):  # `check` reports a damaged ledger or capture
                ledger = read_ledger(catalogue.root, page_id)
                cited = {each.origin: each for claim in (ledger.claims() if ledger else []) for each in claim.evidence}
                for origin in cited.keys() - today.keys() - moved.keys():
                    if _has_become(catalogue.root, cited[origin], document):
                        moved[origin] = document
    return moved


def _has_become(root: Path, cited: Evidence, document: Document) -> bool:
    if not source_names(cited.origin, cited.title) & source_names(document.origin, document.title):
        return False
    if not PurePath(cited.origin).is_absolute() or Path(cited.origin).exists():
        return False
    old, new = ({*words(" ".join(p.text for p in each.passages))} for each in (read_capture(root, cited), document))
    return len(old & new) >= SAME_DOCUMENT * max(len(old), len(new))


def following(page: Ledger, moved: Mapping[str, Document]) -> Ledger:
    """The page with its evidence at the sources' new places."""

    def followed(evidence: Evidence) -> Evidence:
        return (
            evidence.model_copy(update={"origin": moved[evidence.origin].origin})
            if evidence.origin in moved
            else evidence
        )

    return map_claims(page, lambda claim: claim.model_copy(update={"evidence": list(map(followed, claim.evidence))}))


def has_vanished(evidence: Evidence, versions: Versions) -> bool:
    """Whether today's version of the source, if we have one, no longer holds the quote."""
    current = versions.get(evidence.origin, ())
    return bool(current) and not any(each.id == evidence.source or each.locate(evidence.quote) for each in current)


def supersede(page: Ledger, versions: Versions, retold: Collection[str] = ()) -> Ledger:
    """Drop the evidence that changed sources no longer hold, and retire the claims that are left with none.

    The other sentences of such a quote stay, unless they are all `retold` and so come back in today's quote.
    """
    unsupported: set[str] = set()
    corrected: set[str] = set()

    def weakened(claim: Claim) -> Claim:
        kept = [evidence for evidence in claim.evidence if not has_vanished(evidence, versions)]
        if kept == claim.evidence:
            return claim
        if any(each in claim.citations for each in kept) and not claim.calculations:
            # The wording and the grade were checked against all of the quotes.
            quoted = {"evidence": kept, "wording": None, "spans": [], "confidence": _regraded(claim, kept)}
            return claim.model_copy(update=quoted)
        singly = [narrowed(claim, sentence, sentence) for sentence in sentences_in(claim)]
        dropped = identities(each for each in singly if has_vanished(each.evidence[0], versions))
        if claim.wording or not dropped or identities(singly) <= dropped.union(retold):
            unsupported.add(claim.id)
        else:
            corrected.update(dropped)
        return claim

    page = retire(map_claims(page, weakened), unsupported)
    if not corrected:
        return page
    page = retire_sentences(page, dict.fromkeys(corrected))
    return map_claims(page, lambda claim: _still_supported(claim, versions))


def _still_supported(claim: Claim, versions: Versions) -> Claim:
    others = [evidence for evidence in claim.evidence[1:] if not has_vanished(evidence, versions)]
    kept = [*claim.evidence[:1], *others]
    return claim if kept == claim.evidence else claim.model_copy(update={"evidence": kept, "confidence": "plausible"})


def _regraded(claim: Claim, kept: list[Evidence]) -> str:
    best = max(evidence.credibility for evidence in claim.evidence)
    if claim.confidence == "verified" and any(evidence.credibility == best for evidence in kept):
        return "verified"
    several = len({evidence.source for evidence in kept}) > 1
    return "corroborated" if claim.confidence == "corroborated" and several else "plausible"
