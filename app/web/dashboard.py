"""The vault at a glance: quality now and over time, the weakest pages, open conflicts, and the tag graph."""

from collections.abc import Collection
from statistics import fmean

from fastapi import APIRouter, Request, Response

from app.http.dependencies import Shared
from app.web.charts import Chart, Series, build_tag_graph
from app.web.conflicts import list_unresolved
from app.web.rendering import format_name, render
from domain.page import Scores
from vault.changes.revisions import Revision
from vault.pages.ledger import Entry

router = APIRouter()
PARTS = ("overall", *Scores.model_fields)
MAX_POINTS = 40


@router.get("/dashboard")
def dashboard(request: Request, shared: Shared, tag: str = "") -> Response:
    vault = shared.vault
    entries = vault.catalogue()
    counted = _list_counted(entries)
    scored = [entry for entry in counted if entry.scores.overall is not None]
    tagged = set(vault.tagged(tag) if tag else ())
    return render(
        request,
        "dashboard.html",
        pages=len(entries),
        means=_average_scores([_read_scores(entry.scores) for entry in scored]),
        trend=build_trend(vault.history()[::-1], {entry.id for entry in counted}),
        weakest=sorted(scored, key=lambda entry: (-entry.outdated, entry.scores.overall))[:6],
        conflicts=list_unresolved(vault),
        graph=build_tag_graph((entry.tags for entry in entries), tag),
        tagged=[entry for entry in entries if entry.id in tagged],
    )


def _list_counted(entries: list[Entry]) -> list[Entry]:
    """Return the pages in use. A dossier is scored as a whole, so its index stands for its pages with that score."""
    in_use = {entry.id: entry for entry in entries if not entry.is_retired}
    return [e for e in in_use.values() if e.dossier not in in_use or in_use[e.dossier].scores != e.scores]


def build_trend(revisions: list[Revision], pages: Collection[str]) -> Chart:
    """Chart these pages' mean quality scores after each revision, oldest first. A long history is sampled."""
    revisions = [revision for revision in revisions if any(version.id in pages for version in revision.pages)]
    step = -(-len(revisions) // MAX_POINTS)
    is_one_day = len({revision.time.date() for revision in revisions}) == 1
    current: dict[str, dict[str, float]] = {}
    labels, points = [], []
    for number, revision in enumerate(revisions, 1):
        for version in (each for each in revision.pages if each.id in pages):
            current[version.id] = (
                _read_scores(version.scores) if version.scores and version.outcome != "removed" else {}
            )
        if (len(revisions) - number) % step == 0:
            labels.append(f"{revision.time:%H:%M}" if is_one_day else f"{revision.time.day} {revision.time:%b %y}")
            points.append(_average_scores(current.values()))
    series = [
        Series("IQS" if name == "overall" else format_name(name), [point[name] for point in points]) for name in PARTS
    ]
    series = [each for each in series if any(value is not None for value in each.values)]
    lowest = min((value for each in series for value in each.values if value is not None), default=0)
    return Chart("Revision (UTC)", labels, series, floor=0.6 if lowest >= 0.6 else 0)


def _read_scores(scores: Scores) -> dict[str, float]:
    overall = scores.overall
    return {} if overall is None else {"overall": overall, **scores.measured()}


def _average_scores(readings: Collection[dict[str, float]]) -> dict[str, float | None]:
    """Return the mean of each score over the pages that have it, or None if no page has it."""
    values = {name: [reading[name] for reading in readings if name in reading] for name in PARTS}
    return {name: fmean(each) if each else None for name, each in values.items()}
