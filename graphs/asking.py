"""What the writer of a short answer is given: the conversation so far, and what the wiki's pages stand by."""

from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

from domain.claim import Claim, Evidence
from domain.errors import UnreadableError
from domain.text import sentences, squeeze
from graphs import known
from graphs.context import RunContext
from graphs.findings import load_document
from graphs.state import Brief
from prompts import research
from tools.reading.files import hash_file
from tools.wiki import WikiSearch
from tools.wiki.related import find_related_pages
from vault import privacy
from vault.browse import link_name
from vault.pages.ledger import Ledger

_STATEMENTS, _OF_EACH_PAGE = 40, 2
_QUOTE = 400  # characters


def describe_wiki(brief: Brief, run: RunContext) -> dict[str, str]:
    """Return the brief's parts for a short answer, by heading, or none for any other run."""
    if not brief.answer_only:
        return {}
    turns = [f"- Asked: {turn.question}\n  Answered: {turn.answer or '(no written answer)'}" for turn in brief.earlier]
    statements = "\n".join(_describe_pages(brief, run)) or "No page bears on it."
    return {
        "Earlier in this conversation (the note follows on from it; these answers are no evidence)": "\n".join(turns),
        "What the wiki says": f"{research.FROM_THE_WIKI.strip()}\n\n{statements}",
    }


def _describe_pages(brief: Brief, run: RunContext) -> Iterator[str]:
    question = " ".join([*(turn.question for turn in brief.earlier[-2:]), brief.parsed_note.prose])
    pages = _choose_pages(brief, run, [brief.parsed_note.prose, question])
    said = [(page, claim) for page in pages for claim in run.vault.vouched(page) if claim.citations]
    texts = [f"{page.title}: {claim.text}" for page, claim in said]
    cosines = run.similarity(texts, [brief.parsed_note.prose, question]).max(axis=1) if said else []
    ranked = sorted(range(len(said)), key=lambda number: -cosines[number])
    # A question may need a page that is far from most of its words, so each page has its say.
    firsts = [n for page in pages for n in [n for n in ranked if said[n][0] is page][:_OF_EACH_PAGE]]
    chosen = sorted(list(dict.fromkeys([*firsts, *ranked]))[:_STATEMENTS])
    for page in pages:
        if claims := [said[number][1] for number in chosen if said[number][0] is page]:
            yield f"### [[{link_name(run.vault, page.id)}]]"
            yield from (_describe_claim(run, claim) for claim in claims)
            if left := sum(each is page for each, _ in said) - len(claims):
                yield f"({left} more statements are on the page.)"
        if any(claim.is_outdated for claim in page.claims()):
            yield f"(Outdated statements of “{page.title}” are left out.)"


def _choose_pages(brief: Brief, run: RunContext, questions: list[str]) -> list[Ledger]:
    """Return the pages of the last answer, and those nearest to the question. None is private or retired."""
    earlier = filter(None, (known.open_page(run, path) for turn in brief.earlier[-1:] for path in turn.pages))
    kept = [page for page in earlier if not (page.is_retired or privacy.why_private(run.vault, page))]
    nearest = find_related_pages(WikiSearch(run.vault, run.encoders, run.settings), questions)
    pages = {page.id: page for page in (*kept, *nearest)}
    return list(pages.values())


def _describe_claim(run: RunContext, claim: Claim) -> str:
    """Return the statement with its references, and with the sources' own words where it rewords them."""
    standing = [each for each in claim.citations if not each.falls]
    marks = "".join(f"[^{ref}]" for ref in run.lookup.citable(standing, anywhere=True))
    lines = [f"- {squeeze(claim.text)}{marks}"]
    for each in standing if claim.is_paraphrase else []:
        quote = squeeze(each.quote)
        about = ", ".join(filter(None, [each.title, each.standing]))
        lines.append(f"  {about}: “{quote[:_QUOTE]}{' […]' if quote[_QUOTE:] else ''}”")
    return "\n".join(lines)


def list_pages_behind(run: RunContext, claims: list[Claim]) -> list[str]:
    """Return the paths of the wiki's pages that cite the answer's passages, or else the nearest in their documents.

    A writer who reads around a page's quote may well cite the passage beside it.
    """
    cited = [each for claim in claims for each in claim.citations]
    held = [
        (page.path, each)
        for page in _open_citing_pages(run, {each.origin for each in cited})
        if not (page.is_retired or privacy.why_private(run.vault, page))
        for claim in run.vault.vouched(page)
        for each in claim.citations
    ]
    paths = []
    for ours in cited:
        gaps = [(abs(each.passage - ours.passage), path) for path, each in held if each.source == ours.source]
        paths += [path for gap, path in gaps if gap == min(gaps)[0]]
    return list(dict.fromkeys(paths))


def _open_citing_pages(run: RunContext, origins: set[str]) -> list[Ledger]:
    with run.vault.reading() as catalogue:
        catalogue.refresh()
        citing = dict.fromkeys(page for page, origin, _ in catalogue.list_citations() if origin in origins)
    return list(filter(None, (known.open_page(run, name) for name in citing)))


def make_currency_test(run: RunContext) -> Callable[[Evidence], bool]:
    """Return a test of whether an answer may stand on a quote.

    It may not if the quote has fallen on some page. Of a file that has changed since its capture, only the passages
    that a page still stands on are known to hold.
    """

    @cache
    def list_quotes(origin: str) -> list[Evidence]:
        claims = (claim for page in _open_citing_pages(run, {origin}) for claim in page.claims())
        return [each for claim in claims for each in claim.evidence if each.origin == origin]

    def is_current(new: Evidence) -> bool:
        same = [old for old in list_quotes(new.origin) if old.source == new.source and _overlap(old, new)]
        return not any(old.falls for old in same) and (bool(same) or not _has_changed(run, new))

    return is_current


def _overlap(one: Evidence, other: Evidence) -> bool:
    ours, theirs = ({squeeze(each) for each in sentences(evidence.quote)} for evidence in (one, other))
    return any(a in b or b in a for a in ours for b in theirs)


def _has_changed(run: RunContext, evidence: Evidence) -> bool:
    """Whether the quote is from the capture of a file that now has other bytes. A missing file has not changed."""
    if run.library.covers(evidence.origin) or not (checksum := load_document(run, evidence).checksum):
        return False
    try:
        return hash_file(Path(evidence.origin), run.settings) != checksum
    except UnreadableError:
        return False
