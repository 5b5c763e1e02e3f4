"""What the service tells Prometheus."""

from collections.abc import Iterator, Sequence

from prometheus_client import CollectorRegistry, Counter, Histogram, Metric, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.registry import Collector

from coattend.app.scheduling.lanes import Lane
from coattend.model.cache import Cache

_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120)


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.responses = Counter(
            "coattend_responses", "Responses sent.", ["route", "code"], registry=registry
        )
        self.latency = Histogram(
            "coattend_request_seconds",
            "From a request's headers to its response, for successes.",
            ["route"],
            buckets=_SECONDS,
            registry=registry,
        )
        self.batch_size = Histogram(
            "coattend_batch_windows",
            "Windows scored together.",
            buckets=(1, 2, 4, 8, 16, 32, 64),
            registry=registry,
        )


class StateCollector(Collector):
    """Reads the queue and the cache when Prometheus asks."""

    def __init__(self, lanes: Sequence[Lane], cache: Cache) -> None:
        self.lanes, self.cache = lanes, cache

    def collect(self) -> Iterator[Metric]:
        jobs = GaugeMetricFamily("coattend_queue_requests", "Not yet read.", labels=["lane"])
        work = GaugeMetricFamily("coattend_queue_seconds", "Estimated work.", labels=["lane"])
        for lane in self.lanes:
            jobs.add_metric([lane.name], len(lane.jobs))
            work.add_metric([lane.name], lane.backlog_seconds)
        yield from (jobs, work)
        yield CounterMetricFamily("coattend_cache_hits", "Look-ups found.", self.cache.hits)
        yield CounterMetricFamily("coattend_cache_misses", "Look-ups not found.", self.cache.misses)
        yield GaugeMetricFamily("coattend_cache_bytes", "Held by the cache.", self.cache.nbytes)
