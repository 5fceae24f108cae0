"""What the vault already knows about a plan's subject."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from domain.addresses import strip_credentials
from domain.claim import Claim
from domain.errors import NotFoundError, UnreadableError, VaultError, tolerate_missing_encoder
from domain.page import Page
from domain.plan import Plan, Question
from domain.similarity import jaccard, numbered
from domain.source import Document
from domain.text import stems
from graphs.context import RunContext
from graphs.state import Brief
from quality.credibility import get_host
from tools.reading.files import hash_file
from vault import privacy
from vault.changes import sources
from vault.store import Ledger

_NEIGHBOURS = 8  # pages read for reuse
_SAME_TITLE = 0.85  # cosine at which titles alone show one subject
_SAME_SUBJECTS, _NEAR_TITLE = 0.6, 0.5  # or most named subjects are shared, and the titles are near
_REUSED = 3  # claims for each sub-question
_ANSWERS = 2.0  # the reranker's logit from which a known claim answers a question


def find_page_on_subject(run: RunContext, plan: Plan, is_dossier: bool = False, is_private: bool = False) -> str | None:
    """Return the path of the page whose title and subjects match the plan's, if there is one.

    Tags play no part, since different subjects share them. Only a private note may continue a private page, because the
    researcher is shown the page.
    """
    title, subjects = stems(plan.title), stems(" ".join(plan.subjects))
    wanted = "dossier" if is_dossier else "synthesis"
    pages = [entry for entry in run.vault.catalogue() if entry.type == wanted and not entry.is_retired]
    shared = {entry.id: jaccard(title | subjects, stems(" ".join([entry.title, *entry.subjects]))) for entry in pages}
    near = sorted((entry for entry in pages if shared[entry.id]), key=lambda entry: -shared[entry.id])[:_NEIGHBOURS]
    near = [entry for entry in near if is_private or not privacy.is_private(run.vault, entry.id)]
    cosines = run.similarity([entry.title for entry in near], [plan.title])
    for entry, (cosine,) in zip(near, cosines, strict=True):
        theirs = stems(" ".join(entry.subjects))
        ours_only, theirs_only = subjects - theirs, theirs - subjects
        if numbered(title - stems(entry.title)) and numbered(stems(entry.title) - title):
            continue  # version 2 and version 3
        if cosine >= _SAME_TITLE and not (ours_only and theirs_only and title != stems(entry.title)):
            return entry.path
        if cosine >= _NEAR_TITLE and jaccard(subjects, theirs) >= _SAME_SUBJECTS and not (ours_only and theirs_only):
            return entry.path
    return None


def open_page(run: RunContext, reference: str | None) -> Ledger | None:
    """Return the page, or None if it is deleted or damaged. A damaged one also gives a warning."""
    try:
        return run.vault.page(reference) if reference else None
    except NotFoundError:
        return None
    except VaultError as error:
        run.journal.warn(str(error))
        return None


def open_with_parts(run: RunContext, reference: str | None) -> list[Ledger]:
    """Return the page and, if it is a dossier's index, its parts that are neither retired nor private on their own."""
    if not (page := open_page(run, reference)):
        return []
    pages = run.vault.dossier(page, warn=run.journal.warn)
    if len(pages) == 1 or privacy.why_private(run.vault, page):
        return pages
    return [each for each in pages if not privacy.why_private(run.vault, each)]


def list_related_pages(run: RunContext, plan: Plan) -> list[Page]:
    """Return the page that the plan updates, then the pages that share most of its tags and subjects."""
    wanted = {name.casefold() for name in (*plan.tags, *plan.subjects)}
    entries = [entry for entry in run.vault.catalogue() if entry.type != "concept" and not entry.is_retired]
    shared = {entry.id: len(wanted & {name.casefold() for name in (*entry.tags, *entry.subjects)}) for entry in entries}
    ranked = sorted((name for name in shared if shared[name]), key=lambda name: -shared[name])
    nearest = islice((name for name in ranked if not privacy.is_private(run.vault, name)), _NEIGHBOURS)
    pages = (*open_with_parts(run, plan.updates), *(open_page(run, reference) for reference in nearest))
    return list({page.id: page for page in pages if page}.values())


def recall_quotes(run: RunContext, plan: Plan, question: Question, queries: Sequence[str] = ()) -> list[Claim]:
    """Return the quotes in the vault that answer the question and come from web pages that this run may read."""
    known = {
        claim.id: claim
        for page in list_related_pages(run, plan)
        for claim in run.vault.vouched(page)
        if claim.confidence not in ("contested", "inferred")
        and claim.is_sourced_fact
        and all(get_host(item.origin) and run.library.covers(item.origin) for item in claim.evidence)
    }
    claims = [claim.model_copy(update={"wording": None}) for claim in known.values()]
    if not claims:
        return []
    cosines = run.similarity([claim.text for claim in claims], [question.text, *queries]).max(axis=1)
    ranked = sorted(zip(cosines.tolist(), claims, strict=True), key=lambda pair: -pair[0])[: 2 * _REUSED]
    near = [claim for cosine, claim in ranked if cosine >= run.settings.related_similarity]
    logits = [_ANSWERS] * len(near)  # with no reranker, all that are near count
    with tolerate_missing_encoder():
        logits = run.encoders.rerank(question.text, [claim.text for claim in near]) if near else []
    answering = [claim for claim, logit in zip(near, logits, strict=True) if logit >= _ANSWERS][:_REUSED]
    return [claim.model_copy(update={"question": question.id, "supports": question.text}) for claim in answering]


def read_current_sources(brief: Brief, run: RunContext, claims: Sequence[Claim]) -> dict[str, Document]:
    """Return today's version of each source that the claims cite and this run may read, by origin."""
    cited = dict.fromkeys(evidence.origin for claim in claims for evidence in claim.evidence)
    named = {*map(strip_credentials, brief.plan.sources), *brief.parsed_note.urls}
    origins = [origin for origin in cited if run.library.online or origin in named or not get_host(origin)]
    return {document.origin: document for document in run.library.read(origins)} if origins else {}


def read_for_capture(brief: Brief, run: RunContext, claims: Sequence[Claim]) -> list[Document]:
    """Return today's version of each cited source, a file with the checksum by which it is later known unchanged."""
    checksums = {}
    for origin in {item.origin for claim in claims for item in claim.evidence if not get_host(item.origin)}:
        with suppress(UnreadableError):  # hashed first, so that a file saved meanwhile is found to have changed
            checksums[origin] = hash_file(Path(origin), run.settings) if run.library.covers(origin) else ""
    today = read_current_sources(brief, run, claims)
    return [document.model_copy(update={"checksum": checksums.get(origin, "")}) for origin, document in today.items()]


def has_vanished(brief: Brief, run: RunContext, claim: Claim) -> bool:
    """Return whether every source of the claim has since lost its quote. A web page is fetched to find out."""
    return sources.has_vanished(run.vault.root, claim, read_current_sources(brief, run, [claim]).values())


def list_standing_claims(brief: Brief, run: RunContext) -> list[Claim]:
    """Return the claims of the page that the plan updates, without the outdated ones."""
    return [claim for page in open_with_parts(run, brief.plan.updates) for claim in run.vault.vouched(page)]
