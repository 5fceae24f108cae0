"""The user's verdicts on a page. They change its properties and notices, never a statement or its grade."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date, timedelta
from typing import Literal

from pydantic import BaseModel

from domain.dates import parse_day
from domain.decoding import clean
from domain.errors import InputError, NotFoundError, VaultError
from domain.page import RETIRED, Researcher
from domain.text import squeeze
from features.upkeep.authorities import add_authorities
from features.upkeep.staleness import list_page_concerns
from features.upkeep.updating import list_experiments, plans_of, start_afresh, start_rerun, start_update
from quality.decay import count_review_days
from service.runs.view import Run
from service.services import Services
from service.watching.arrivals import dismiss_arrivals
from vault.pages.ledger import Ledger
from vault.storage.names import DOSSIERS, SYNTHESES, link, stem

ARCHIVE = "wiki/archive"
Conclusion = Literal["adopted", "refuted", "superseded"]
Verdict = Literal["still_valid", "update", "outdated", "research", "rerun"]


class Standing(BaseModel):
    """Where a page stands, and what a verdict on it has just done."""

    id: str
    page: str
    title: str
    next_review: date | None
    conclusion: str | None
    classic_theory: str | None
    review_confidence: int  # reviews in a row that found it still valid
    experiments: int = 0  # that it cites, and that `rerun` would repeat
    message: str = ""
    warnings: list[str] = []
    run: Run | None = None

    @property
    def retired(self) -> bool:
        return self.conclusion in RETIRED


def build_standing(page: Ledger, message: str = "") -> Standing:
    classic, confidence = page.properties.get("classic_theory"), page.properties.get("review_confidence")
    return Standing(
        id=page.id,
        page=page.path,
        title=page.title,
        next_review=page.next_review,
        conclusion=page.conclusion,
        classic_theory=classic if isinstance(classic, str) else None,  # a bare `true` gives no reason
        review_confidence=confidence if isinstance(confidence, int) else 0,
        experiments=len(list_experiments(page)),
        message=message or _describe_standing(page),
    )


def _describe_standing(page: Ledger) -> str:
    if page.is_retired:
        return f"{page.title} is marked as {page.conclusion}."
    if not page.next_review:
        return f"{page.title} has no clear date for its next review."
    return f"{page.title} is due for review {'since' if page.next_review <= date.today() else 'on'} {page.next_review}."


def conclude(
    services: Services,
    ref: str,
    conclusion: Conclusion,
    reason: str | None = None,
    by: str | None = None,
    classic: str | None = None,
    next_review: str | None = None,
) -> Standing:
    page = services.vault.page(ref)
    if conclusion != "superseded":
        _refuse_options(conclusion, by=by)
    if conclusion == "adopted":
        return _adopt(services, page, _clean_reason(reason), _schedule_review(services, page, classic, next_review))
    _refuse_options(conclusion, classic=classic, next_review=next_review)
    successor = services.vault.page(by) if by else None
    if successor and successor.id == page.id:
        raise InputError("A page cannot supersede itself. Name the page that takes its place.")
    page = _retire(services, page, conclusion, _clean_reason(reason), successor)
    return build_standing(page, f"{page.title} is marked as {page.conclusion}, and is no longer reviewed or reused.")


def review(
    services: Services,
    ref: str,
    verdict: Verdict | None,
    reason: str | None = None,
    classic: str | None = None,
    next_review: str | None = None,
    sources: Sequence[str] = (),
    note: str | None = None,
    researcher: Researcher | None = None,
) -> Standing:
    """Apply the user's verdict to a page, and return where the page stands.

    `update`, `research` and `rerun` only queue their run; `note` tells an update what to change, and `researcher` who
    does it. Without a verdict, nothing changes.
    """
    page = services.vault.page(ref)
    if verdict != "update":
        _refuse_options(verdict or "A review without a verdict", note=note, researcher=researcher)
    if verdict is None:
        _refuse_options(
            "A review without a verdict", reason=reason, classic=classic, next_review=next_review, sources=sources
        )
        return build_standing(page).model_copy(update={"warnings": list_page_concerns(services, page)})
    if verdict in ("still_valid", "rerun") and page.is_retired:
        raise InputError(f"{page.title} is marked as {page.conclusion}. Adopt it again first, or research it afresh.")
    if verdict == "still_valid":
        _refuse_options(verdict, reason=reason, sources=sources)
        return _confirm(services, page, _schedule_review(services, page, classic, next_review))
    _refuse_options(verdict, classic=classic, next_review=next_review)
    if verdict == "outdated":
        _refuse_options(verdict, sources=sources)
        page = _retire(services, page, verdict, _clean_reason(reason), folder=ARCHIVE)
        return build_standing(page, f"{page.title} is archived. You can research its subject afresh.")
    _refuse_options(verdict, reason=reason)
    if verdict == "update":
        run = start_update(services, page, sources, note or "", researcher=researcher)
    else:
        run = (start_afresh if verdict == "research" else start_rerun)(services, page, sources)
    return build_standing(page, f"Run {run.id[:8]} is {run.status}.").model_copy(update={"run": run})


def _refuse_options(verdict: str, **options: object) -> None:
    if name := next((name for name, value in options.items() if value not in (None, (), [])), None):
        raise InputError(f"{verdict} takes no `{name}`, so it would be lost. Leave it out.")


def _clean_reason(text: str | None) -> str:
    if len(line := squeeze(clean(text or ""))) > 500:
        raise InputError("The reason is over 500 characters. Shorten it, and write the rest on the page.")
    return line


def _schedule_review(
    services: Services, page: Ledger, classic: str | None, typed: str | None
) -> tuple[date, str | None]:
    """Return the date of the page's next review, and the reason why it is classic theory, if it is."""
    if classic is not None and not _clean_reason(classic):
        raise InputError("Classic theory needs a reason. Say why this page will not go out of date.")
    today, why = date.today(), _clean_reason(classic) or build_standing(page).classic_theory
    if typed is None:
        plans = plans_of(services.vault, page)
        days = count_review_days(plans[0].intent if plans else "exploratory", services.settings, bool(why))
        return today + timedelta(days=days), why
    if (day := parse_day(typed, today)) <= today:
        raise InputError(f"{day} is not in the future. Choose a later day for the next review.")
    return day, why


def _set_properties(page: Ledger, **properties: object) -> None:
    """Set the page's properties in place. An empty value removes the property."""
    page.properties = {
        name: value for name, value in (page.properties | properties).items() if value or name not in properties
    }


def _list_followers(services: Services, page: Ledger) -> list[str]:
    """Return the ids of the dossier pages that share a verdict on this index: all but those retired on their own."""
    return [
        each.id
        for each in services.vault.dossier(page, with_retired=True)[1:]
        if not each.is_retired or (each.conclusion, each.retirement) == (page.conclusion, page.retirement)
    ]


def _find_home_folder(services: Services, page: Ledger) -> str:
    """Return the folder to which a page goes back when it leaves the archive."""
    with suppress(NotFoundError):  # it has outlived its index
        if (index := services.vault.page(page.dossier) if page.dossier else page).contents:
            folder = index.path.rpartition("/")[0]
            return f"{DOSSIERS}/{stem(index.path)}" if folder == ARCHIVE else folder
    return SYNTHESES


def _adopt(services: Services, page: Ledger, reason: str, clock: tuple[date, str | None]) -> Standing:
    def edit(page: Ledger) -> None:
        page.next_review, page.retirement = clock[0], ""
        _set_properties(
            page, conclusion="adopted", conclusion_reason=reason, superseded_by=None, classic_theory=clock[1]
        )

    home = _find_home_folder(services, page) if page.path.startswith(f"{ARCHIVE}/") else None
    page = services.vault.amend(page.id, f"Adopt {page.title}", edit, home, _list_followers(services, page))
    result = build_standing(page, f"{page.title} is adopted. Its next review is on {page.next_review}.")
    try:
        if sites := add_authorities(services.vault, page, services.settings):
            result.message += f" Added to your credibility table: {', '.join(sites)}."
    except (InputError, VaultError) as error:
        result.warnings.append(f"Its sites were not added to your credibility table. {error}")
    return result


def _confirm(services: Services, page: Ledger, clock: tuple[date, str | None]) -> Standing:
    def edit(page: Ledger) -> None:
        is_repeat = str(page.properties.get("last_reviewed")) == str(date.today())
        confidence = build_standing(page).review_confidence + (0 if is_repeat else 1)
        page.next_review = clock[0]
        _set_properties(page, last_reviewed=str(date.today()), review_confidence=confidence, classic_theory=clock[1])

    page = services.vault.amend(
        page.id, f"Confirm {page.title} as still valid", edit, also=_list_followers(services, page)
    )
    dismiss_arrivals(services, [each.id for each in services.vault.dossier(page)])
    result = build_standing(page, f"{page.title} is still valid. Its next review is on {page.next_review}.")
    result.warnings += list_page_concerns(services, page)
    if page.conflict_status:
        result.warnings.append("It still has a possible conflict. See `sourcebook conflicts`.")
    return result


def _retire(
    services: Services, page: Ledger, state: str, reason: str, by: Ledger | None = None, folder: str | None = None
) -> Ledger:
    def edit(page: Ledger) -> None:
        successor = f" by {by.title}" if by else ""
        page.retirement = f"You marked this page as {state}{successor} on {date.today()}. {reason}".strip()
        page.next_review = None
        _set_properties(page, conclusion=state, conclusion_reason=reason, superseded_by=by and link(by.path))
        _set_properties(page, review_confidence=None)

    return services.vault.amend(page.id, f"Mark {page.title} as {state}", edit, folder, _list_followers(services, page))
