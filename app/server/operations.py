"""Probes and metrics. The figures come from the run store, so any one server reports for all workers."""

from collections.abc import Iterator

from fastapi import APIRouter, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector

from app.http.dependencies import Shared
from service.store.database import Database
from service.store.metrics import BOUNDS, count_by_status, read_tallies, sum_usage
from service.store.runs import Row

router = APIRouter(tags=["operations"])
_COUNTERS = {
    "runs_ended": ("outcome", "Runs that ended, by outcome; `failed` counts each failure"),
    "provider_errors": ("provider", "Failed requests to search and model providers"),
    "verdicts": ("verdict", "The verifier's verdicts on the cited statements of drafts"),
}
_HISTOGRAMS = {
    "node_seconds": (["node"], "Time in each node of the graph"),
    "quality_score": ([], "Quality score (IQS) of finished runs' drafts"),
}


@router.get("/livez")
async def live() -> dict[str, str]:
    """200 while the process answers."""
    return {"status": "alive"}


@router.get("/healthz")
def ready(shared: Shared) -> dict[str, str]:
    """200 when the run store can be reached; otherwise 503."""
    shared.store.ping()
    return {"status": "ready"}


@router.get("/metrics", response_class=PlainTextResponse)
def metrics(shared: Shared) -> Response:
    registry = CollectorRegistry()
    registry.register(_Figures(shared.database))
    return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)


class _Figures(Collector):
    def __init__(self, database: Database) -> None:
        self.database = database

    def collect(self) -> Iterator[Metric]:
        yield from self._collect_runs()
        yield from self._collect_usage()
        tallied = read_tallies(self.database)
        for measure, (label, meaning) in _COUNTERS.items():
            counter = CounterMetricFamily(f"sourcebook_{measure}", meaning, labels=[label])
            for row in (row for row in tallied if row.measure == measure):
                counter.add_metric([row.label], row.times)
            yield counter
        for measure in _HISTOGRAMS:
            yield _build_histogram(measure, [row for row in tallied if row.measure == measure])

    def _collect_runs(self) -> Iterator[Metric]:
        counts = count_by_status(self.database)
        gauge = GaugeMetricFamily("sourcebook_runs", "Runs by status", labels=["status"])
        for status, count in counts.items():
            gauge.add_metric([status], count)
        yield gauge
        yield GaugeMetricFamily("sourcebook_queue_depth", "Runs that wait for a worker", counts["queued"])

    def _collect_usage(self) -> Iterator[Metric]:
        for name, total in sum_usage(self.database).items():
            name = "cost_dollars" if name == "cost" else name
            yield CounterMetricFamily(f"sourcebook_{name}", f"{name.replace('_', ' ')} of all runs", total)


def _build_histogram(measure: str, rows: list[Row]) -> Metric:
    labels, meaning = _HISTOGRAMS[measure]
    histogram = HistogramMetricFamily(f"sourcebook_{measure}", meaning, labels=labels)
    for label in dict.fromkeys(row.label for row in rows) if labels else [""]:  # with no labels, it starts at zero
        own = [row for row in rows if row.label == label]
        bounds = [*map(str, BOUNDS[measure]), "+Inf"]
        buckets = [(bound, sum(row.times for row in own if float(row.bound) <= float(bound))) for bound in bounds]
        histogram.add_metric([label] if labels else [], buckets, sum(row.total for row in own))
    return histogram
