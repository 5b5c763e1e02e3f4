"""Where accepted requests wait. Requests of like size share a lane, first come first served."""

import math
import time
from collections import deque
from collections.abc import Container, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field

from coattend.app.scheduling.models import ServedModel
from coattend.app.scheduling.work import Work
from coattend.model.query import Query
from coattend.model.text.windows import Window

LANE_TOKENS = {"short": 1_500, "medium": 20_000, "long": math.inf}
"""The most work in a request of each lane: a page, a paper, a book."""
TURN_SECONDS = 0.1
"""A batch stops growing at this much work, since the other lanes wait for it."""


@dataclass(eq=False)
class Job:
    """A query, from when it is accepted. It is read in steps: the scout's, then the reader's."""

    model: ServedModel
    query: Query
    work: Work = field(default_factory=Work)
    """What is left: an estimate, until the query is tokenised."""
    seconds: float = 0
    """What that adds to its lane's backlog."""
    waiting: deque[Window] = field(default_factory=deque)
    """The windows of this step that are in no batch yet."""
    unscored: int = 0
    scored: Future[None] = field(default_factory=Future)


@dataclass(eq=False)
class Batch:
    """Windows for one network of one model."""

    lane: "Lane"
    model: ServedModel
    scouting: bool
    windows: dict[Job, list[Window]] = field(default_factory=dict)
    started: float = field(default_factory=time.perf_counter)
    seconds: float = 0
    """Its share of the time for which it has run."""
    disturbed: bool = False
    """Whether that time says nothing of the model's pace."""

    def __iter__(self) -> Iterator[Window]:
        return (window for windows in self.windows.values() for window in windows)


class Lane:
    """Not thread-safe: its callers hold the workers' lock around each call."""

    def __init__(self, name: str, most_tokens: float) -> None:
        self.name, self.most_tokens = name, most_tokens
        self.jobs: set[Job] = set()
        self.ready: dict[Job, None] = {}
        """The tokenised jobs, in order. Each keeps its place from one step to the next."""
        self.backlog_seconds = 0.0
        # Its own thread tokenises and searches spans, so that no page waits for a book there.
        self.helper = ThreadPoolExecutor(1, f"coattend-{name}")

    def add(self, job: Job) -> None:
        self.jobs.add(job)
        self._weigh(job, job.work)

    def begin_step(self, job: Job, windows: Sequence[Window]) -> None:
        self.ready[job] = None
        job.waiting, job.unscored, job.scored = deque(windows), len(windows), Future()
        self._weigh(job, Work.of(windows, job.work.excerpt if windows[0].scouting else 0))

    def count_scored(self, job: Job, windows: Sequence[Window]) -> None:
        if job in self.ready:
            job.unscored -= len(windows)
            self._weigh(job, job.work - Work.of(windows))
            if not job.unscored and job.scored.set_running_or_notify_cancel():
                job.scored.set_result(None)

    def fail(self, job: Job, error: Exception) -> None:
        """Leaves alone a job that is gone, or between two steps."""
        if job in self.ready and job.unscored:
            self.remove(job)
            if job.scored.set_running_or_notify_cancel():
                job.scored.set_exception(error)

    def remove(self, job: Job) -> None:
        if job in self.jobs:
            self.jobs.remove(job)
            self.ready.pop(job, None)
            self.backlog_seconds = self.backlog_seconds - job.seconds if self.jobs else 0.0

    def take_batch(self, busy: Container[ServedModel]) -> Batch | None:
        """Windows of the oldest job whose model is free, then of later ones for its network."""
        batch, size, tokens = None, 0, 0.0
        for job in self.ready:
            if not job.waiting or job.model in busy:
                continue
            batch = batch or Batch(self, job.model, job.waiting[0].scouting)
            if (job.model, job.waiting[0].scouting) != (batch.model, batch.scouting):
                continue
            while job.waiting:
                batch.windows.setdefault(job, []).append(window := job.waiting.popleft())
                size, tokens = size + 1, tokens + Work.of([window]).tokens
                work = Work(scout=tokens) if batch.scouting else Work(reader=tokens)
                full = size >= job.model.reader.engine.batch_size
                if full or job.model.pace.seconds_for(work) >= TURN_SECONDS:
                    return batch
        return batch

    def _weigh(self, job: Job, work: Work) -> None:
        seconds = job.model.pace.seconds_for(work)
        self.backlog_seconds += seconds - job.seconds
        job.work, job.seconds = work, seconds
