"""What the vault already knows about a plan's subject."""

from collections.abc import Sequence
from itertools import islice

from domain.addresses import strip_credentials
from domain.claim import Claim
from domain.errors import EncoderError, NotFoundError, VaultError
from domain.page import RETIRED, Page
from domain.plan import Plan, Question
from domain.similarity import jaccard, numbered
from domain.source import Document
from domain.text import stems
from graphs.state import State
from graphs.workbench import Workbench
from quality.credibility import host
from vault import privacy
from vault.store import Entry, Ledger

_NEIGHBOURS = 8  # pages read for reuse and for conflicts
_SAME_TITLE = 0.85  # cosine at which titles alone show one subject
_SAME_SUBJECTS, _NEAR_TITLE = 0.6, 0.5  # or most named subjects are shared, and the titles are near
_REUSED = 3  # claims for each sub-question
_ANSWERS = 2.0  # the reranker's logit from which a known claim answers a question


def is_current(page: Entry | Ledger) -> bool:
    """A page that the user has retired is only a record: research neither patches nor reuses it."""
    return page.properties.get("conclusion") not in RETIRED


def page_on_subject(bench: Workbench, plan: Plan, is_dossier: bool = False, is_private: bool = False) -> str | None:
    """The page that this plan continues. Tags play no part: they are shared by different subjects.

    Only a private note continues a private page, since the researcher is shown the page.
    """
    title, subjects = stems(plan.title), stems(" ".join(plan.subjects))
    wanted = "dossier" if is_dossier else "synthesis"
    pages = [entry for entry in bench.vault.catalogue() if entry.type == wanted and is_current(entry)]
    shared = {entry.id: jaccard(title | subjects, stems(" ".join([entry.title, *entry.subjects]))) for entry in pages}
    near = sorted((entry for entry in pages if shared[entry.id]), key=lambda entry: -shared[entry.id])[:_NEIGHBOURS]
    near = [entry for entry in near if is_private or not privacy.is_private(bench.vault, entry.id)]
    cosines = bench.similarity([entry.title for entry in near], [plan.title])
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


def open_page(bench: Workbench, reference: str | None) -> Ledger | None:
    """A page that has been deleted is no page; a damaged one is reported and left alone."""
    try:
        return bench.vault.page(reference) if reference else None
    except NotFoundError:
        return None
    except VaultError as error:
        bench.journal.warn(str(error))
        return None


def with_parts(bench: Workbench, reference: str | None) -> list[Ledger]:
    """The page, if there is one, then the current pages of its dossier, but for any that is private on its own."""
    page = open_page(bench, reference)
    parts = (open_page(bench, page_id) for page_id in page.contents.values()) if page else ()
    current = [part for part in parts if part and is_current(part)]
    if page and current and not privacy.why_private(bench.vault, page):
        current = [part for part in current if not privacy.why_private(bench.vault, part)]
    return [page, *current] if page else []


def neighbours(bench: Workbench, plan: Plan) -> list[Page]:
    """The page that the plan updates, then those that share most of its tags and subjects and are not private."""
    wanted = {name.casefold() for name in (*plan.tags, *plan.subjects)}
    entries = [entry for entry in bench.vault.catalogue() if entry.type != "concept" and is_current(entry)]
    shared = {entry.id: len(wanted & {name.casefold() for name in (*entry.tags, *entry.subjects)}) for entry in entries}
    ranked = sorted((name for name in shared if shared[name]), key=lambda name: -shared[name])
    nearest = islice((name for name in ranked if not privacy.is_private(bench.vault, name)), _NEIGHBOURS)
    pages = (*with_parts(bench, plan.updates), *(open_page(bench, reference) for reference in nearest))
    return list({page.id: page for page in pages if page}.values())


def recall(bench: Workbench, plan: Plan, question: Question, queries: Sequence[str] = ()) -> list[Claim]:
    """Known quotes from web pages that this run may read, if they answer the sub-question. Files are read afresh."""
    known = {
        claim.id: claim
        for page in neighbours(bench, plan)
        for claim in bench.vault.vouched(page)
        if claim.confidence not in ("contested", "inferred")
        and claim.is_sourced_fact
        and all(host(item.origin) and bench.library.covers(item.origin) for item in claim.evidence)
    }
    claims = [claim.model_copy(update={"wording": None}) for claim in known.values()]
    if not claims:
        return []
    cosines = bench.similarity([claim.text for claim in claims], [question.text, *queries]).max(axis=1)
    ranked = sorted(zip(cosines.tolist(), claims, strict=True), key=lambda pair: -pair[0])[: 2 * _REUSED]
    near = [claim for cosine, claim in ranked if cosine >= bench.settings.related_similarity]
    try:
        logits = bench.encoders.rerank(question.text, [claim.text for claim in near]) if near else []
    except EncoderError:
        logits = [_ANSWERS] * len(near)  # the run has been warned; common words must do
    answering = [claim for claim, logit in zip(near, logits, strict=True) if logit >= _ANSWERS]
    return [claim.model_copy(update={"question": question.id, "supports": question.text}) for claim in answering][
        :_REUSED
    ]


def todays_versions(state: State, bench: Workbench, claims: Sequence[Claim]) -> dict[str, Document]:
    """By origin: the cited sources that this run may read, as they are now."""
    cited = dict.fromkeys(evidence.origin for claim in claims for evidence in claim.evidence)
    named = {*map(strip_credentials, state.plan.sources), *state.idea.urls}
    origins = [origin for origin in cited if bench.library.online or origin in named or not host(origin)]
    return {document.origin: document for document in bench.library.read(origins)} if origins else {}


def has_vanished(claim: Claim, today: dict[str, Document]) -> bool:
    """Whether every source of the claim has since lost its quote."""
    return bool(claim.evidence) and all(
        (now := today.get(item.origin)) is not None and now.id != item.source and not now.locate(item.quote)
        for item in claim.evidence
    )
