"""Recognising a note that has been researched before, over sources that have not changed."""

from pydantic import BaseModel

from domain.claim import Claim
from domain.page import Page
from domain.plan import Plan
from domain.skill import fitting
from domain.text import digest, squeeze
from graphs.known import is_current, open_page, with_parts
from graphs.state import State
from graphs.workbench import Workbench

_WEB_IS_TRUSTED_FOR = 24 * 3600


class Earlier(BaseModel):
    """What the last run of a note left behind."""

    plan: Plan
    fingerprint: str
    page: str  # its id
    claims: list[str]
    gaps: list[str]


def _key(state: State) -> str:
    return digest(squeeze(state.idea.written), *sorted(state.sources))


def _fingerprint(state: State, bench: Workbench) -> str:
    skill = fitting(bench.skills.values(), state.idea.prose)
    model = bench.settings.model if state.researcher_given(bench.settings.model) == "model" else None
    return digest(bench.library.fingerprint(), state.depth, model or "", repr(skill))


def remember(state: State, bench: Workbench, page: Page, claims: list[Claim], gaps: list[str]) -> None:
    """After a partial page, or one that the model failed to write, the same note deserves another try."""
    fingerprint = "" if state.stopped or state.degraded else _fingerprint(state, bench)
    earlier = Earlier(plan=state.plan, fingerprint=fingerprint, page=page.id, claims=[c.id for c in claims], gaps=gaps)
    bench.cache.put("researched", _key(state), earlier.model_dump(mode="json"))


def earlier_run(state: State, bench: Workbench, max_age: float | None = None) -> tuple[Earlier, Page] | None:
    if not (saved := bench.cache.get("researched", _key(state), max_age)):
        return None
    earlier = Earlier.model_validate(saved)
    page = open_page(bench, earlier.page)
    return (earlier, page) if page and is_current(page) else None


def still_current(state: State, bench: Workbench) -> tuple[Earlier, Page] | None:
    """The earlier run, if doing it again could find nothing new and its work is still on the page."""
    if state.refresh or state.new_page or state.interview or state.researcher == "agent":
        return None
    on_the_web = bench.library.online or state.idea.urls or any("://" in source for source in state.sources)
    if not (found := earlier_run(state, bench, _WEB_IS_TRUSTED_FOR if on_the_web else None)):
        return None
    earlier, page = found
    intact = set(earlier.claims) <= {claim.id for each in with_parts(bench, page.id) for claim in each.claims()}
    wanted = (not state.updates or open_page(bench, state.updates) == page) and (page.contents or not state.dossier)
    return found if intact and wanted and earlier.fingerprint == _fingerprint(state, bench) else None
