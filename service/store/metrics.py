"""Counters and histograms, kept in the database so that every process adds to the same figures."""

from typing import Any, get_args

import sqlalchemy as sa

from domain.run import Json, Status, Usage
from service.store.database import Database
from service.store.tables import runs, tallies

BOUNDS = {
    "node_seconds": (0.01, 0.05, 0.25, 1.0, 2.5, 5.0, 15.0, 60.0, 300.0),
    "quality_score": (0.2, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0),
}


def tally_event(database: Database, kind: str, data: Json) -> sa.Executable | None:
    """Return the SQL statement that adds an event to the metrics, or None if its kind is not counted."""
    match kind, data:
        case "step", {"node": node, "seconds": seconds}:
            return tally(database, "node_seconds", node, seconds)
        case "check", {"verdicts": counts} if counts:
            rows = [_make_row("verdicts", verdict, 0, times) for verdict, times in sorted(counts.items())]
            return _add_rows(database, rows)
        case "provider_error", _:
            return tally(database, "provider_errors", data.get("provider", "unknown"))
        case "status", {"status": "done" | "aborted" | "failed" as status}:
            return tally(database, "runs_ended", data.get("outcome") or status)
    return None


def tally(database: Database, measure: str, label: str, value: float = 0) -> sa.Executable:
    return _add_rows(database, [_make_row(measure, label, value, 1)])


def _make_row(measure: str, label: str, value: float, times: int) -> Json:
    bound = next((str(bound) for bound in BOUNDS.get(measure, ()) if value <= bound), "+Inf")
    return {"measure": measure, "label": label, "bound": bound, "times": times, "total": value}


def _add_rows(database: Database, rows: list[Json]) -> sa.Executable:
    insert = database.insert(tallies).values(rows)
    added = {"times": tallies.c.times + insert.excluded.times, "total": tallies.c.total + insert.excluded.total}
    return insert.on_conflict_do_update(index_elements=["measure", "label", "bound"], set_=added)


def read_tallies(database: Database) -> list[sa.Row[*tuple[Any, ...]]]:
    return database.read(tallies.select().order_by("label"))


def count_by_status(database: Database) -> dict[str, int]:
    rows = database.read(sa.select(runs.c.status, sa.func.count()).group_by(runs.c.status))
    return dict.fromkeys(get_args(Status), 0) | {row[0]: row[1] for row in rows}


def sum_usage(database: Database) -> dict[str, float]:
    """Return the total over all runs for each field of `Usage`."""
    sums = database.read(sa.select(*(sa.func.sum(runs.c[name]) for name in Usage.model_fields)))[0]
    return {name: float(total or 0) for name, total in zip(Usage.model_fields, sums, strict=True)}
