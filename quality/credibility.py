"""How far a source is trusted, and when two sources count as two."""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import combinations
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from domain.claim import Claim, Confidence, Evidence
from domain.experiment import ORIGIN
from domain.similarity import overlap
from domain.source import Document, SourceKind
from domain.text import words

if TYPE_CHECKING:
    from publicsuffixlist import PublicSuffixList

PRIMARY, OWN_FILES, UNKNOWN = 3.5, 3.0, 2.0
_COPIED = 0.6  # share of five-word runs from which one text is a copy of another

_KNOWN: list[tuple[SourceKind, float, str]] = [
    (
        "Paper",
        4.0,
        "nature.com science.org cell.com pnas.org thelancet.com nejm.org bmj.com jamanetwork.com plos.org "
        "sciencedirect.com link.springer.com onlinelibrary.wiley.com academic.oup.com ieeexplore.ieee.org dl.acm.org "
        "aclanthology.org jmlr.org pubmed.ncbi.nlm.nih.gov pmc.ncbi.nlm.nih.gov",
    ),
    # Preprint servers and catalogues also hold work that nobody has reviewed.
    ("Paper", 3.0, "arxiv.org biorxiv.org medrxiv.org ssrn.com openalex.org doi.org"),
    ("Official", 3.5, "gov mil int gov.uk nhs.uk gov.au gc.ca go.jp gov.cn europa.eu un.org oecd.org iso.org iea.org"),
    ("Official", 3.0, "edu ac.uk edu.au ac.jp"),
    (
        "Official docs",
        3.5,
        "w3.org ietf.org rfc-editor.org kernel.org docs.python.org postgresql.org sqlite.org developer.mozilla.org "
        "learn.microsoft.com developer.apple.com docs.aws.amazon.com cloud.google.com kubernetes.io docs.docker.com "
        "doc.rust-lang.org go.dev git-scm.com",
    ),
    (
        "News",
        2.5,
        "reuters.com apnews.com bbc.com bbc.co.uk nytimes.com theguardian.com ft.com wsj.com economist.com "
        "arstechnica.com lwn.net theregister.com wired.com infoq.com spectrum.ieee.org",
    ),
    ("Community", 2.5, "wikipedia.org"),
    ("Community", 2.0, "stackoverflow.com stackexchange.com github.com news.ycombinator.com"),
    ("Community", 1.5, "reddit.com quora.com zhihu.com x.com facebook.com pinterest.com tiktok.com"),
]
_TABLE = {domain: (kind, score) for kind, score, domains in _KNOWN for domain in domains.split()}


def get_host(origin: str) -> str:
    """Return a URL's host name without "www.", or "" for a file."""
    return (urlsplit(origin).hostname or "").removeprefix("www.") if origin.startswith(("http:", "https:")) else ""


@cache
def _load_public_suffixes() -> "PublicSuffixList":
    from publicsuffixlist import PublicSuffixList  # reads its bundled list, and makes no request

    return PublicSuffixList()


def _get_site(origin: str) -> str:
    """Return the registered domain: the same for blog.a.org and www.a.org, but not for a.co.uk and b.co.uk."""
    name = get_host(origin)
    is_address = name.replace(".", "").isdecimal()
    return name if is_address else str(_load_public_suffixes().privatesuffix(name) or name)


def _list_places(origin: str) -> list[str]:
    """Return the domains or folders that hold an origin, nearest first."""
    if site := get_host(origin):
        labels = site.split(".")
        return [".".join(labels[start:]) for start in range(len(labels))]
    parts = origin.replace("\\", "/").split("/")
    return ["/".join(parts[:end]) for end in range(len(parts), 1, -1)]


def rate_source(origin: str, ratings: Mapping[str, float]) -> tuple[SourceKind, float]:
    """Return a source's kind and credibility. The user's `ratings`, by domain or folder, overrule the built-in ones."""
    if origin.startswith(ORIGIN):
        return "Internal measurement", OWN_FILES
    places = _list_places(origin)
    default: tuple[SourceKind, float] = ("Blog", UNKNOWN) if get_host(origin) else ("Local", OWN_FILES)
    kind, score = next((_TABLE[place] for place in places if place in _TABLE), default)
    score = next((ratings[place] for place in places if place in ratings), score)
    return "Official" if kind == "Blog" and score >= PRIMARY else kind, score


def _list_word_runs(document: Document) -> set[str]:
    text = words(" ".join(passage.text for passage in document.passages))
    return {" ".join(text[start : start + 5]) for start in range(max(1, len(text) - 4))}


def are_independent(a: Evidence, b: Evidence, documents: Mapping[str, Document]) -> bool:
    """Whether two quotes count as two sources. Pages of one site, versions of one file and copies do not."""
    if (
        a.source == b.source
        or a.origin == b.origin
        or (get_host(a.origin) and _get_site(a.origin) == _get_site(b.origin))
    ):
        return False
    return overlap(_list_word_runs(documents[a.source]), _list_word_runs(documents[b.source])) < _COPIED


def rate_confidence(claim: Claim, agreeing: Sequence[Evidence], documents: Mapping[str, Document]) -> Confidence:
    """Return the claim's confidence tag. `agreeing` holds its quotes that each state the whole claim."""
    if claim.premises or claim.kind == "judgement":
        return "inferred"
    if not (sourced := [evidence.credibility for evidence in claim.evidence if evidence.kind != "Note"]):
        return "unverified"
    if claim.adapted or any(evidence.from_image for evidence in claim.evidence):
        return "plausible"
    # A sentence that needs all its quotes is as strong as the weakest of them.
    if max((evidence.credibility for evidence in agreeing), default=min(sourced)) >= PRIMARY:
        return "verified"
    return (
        "corroborated" if any(are_independent(a, b, documents) for a, b in combinations(agreeing, 2)) else "plausible"
    )
