"""Where accepted requests wait. Requests of like size share a lane, first come first served."""

import math
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field

from coattend.app.scheduling.models import ServedModel
from coattend.app.scheduling.work import work_in, work_of
from coattend.model.decoding.reading import Reading
from coattend.model.query import Query
from coattend.model.reader import Reader
from coattend.model.text.windows import Window

LANE_TOKENS = {"short": 1_500, "medium": 20_000, "long": math.inf}
"""The most work in a request of each lane: a page, a paper, a book."""
TURN_SECONDS = 0.1
"""A batch stops growing at this much work, since the other lanes wait for it."""


@dataclass(eq=False)
class Job:
    """A query, from when it is accepted."""

    model: ServedModel
    query: Query
    seconds: float = 0
    """What it adds to its lane's backlog."""
    scored: Future[None] = field(default_factory=Future)


@dataclass
class Batch:
    model: ServedModel
    reader: Reader
    windows: dict[Job, list[Window]]


class Lane:
    """Not thread-safe: the scheduler holds its lock around each call."""

    def __init__(self, name: str, most_tokens: float) -> None:
        self.name, self.most_tokens = name, most_tokens
        self.jobs: set[Job] = set()
        self.ready: dict[Job, tuple[Reader, Reading]] = {}
        self.backlog_seconds = 0.0
        # Its own thread tokenises and searches spans, so that no page waits for a book there.
        self.helper = ThreadPoolExecutor(1, f"coattend-{name}")

    def add(self, job: Job) -> None:
        self.jobs.add(job)
        self.weigh(job)

    def weigh(self, job: Job) -> None:
        """Goes by characters until the job is tokenised, then by the tokens that are left."""
        tokens = self.ready[job][1].tokens_left if job in self.ready else None
        seconds = job.model.pace.seconds_for(work_in(job.query, tokens))
        self.backlog_seconds += seconds - job.seconds
        job.seconds = seconds

    def remove(self, job: Job) -> None:
        if job in self.jobs:
            self.jobs.remove(job)
            self.ready.pop(job, None)
            self.backlog_seconds = self.backlog_seconds - job.seconds if self.jobs else 0.0

    def take_batch(self) -> Batch:
        """Windows of the oldest job, then of later ones for the same model."""
        oldest, (reader, _) = next(iter(self.ready.items()))
        batch = Batch(oldest.model, reader, {})
        room, tokens = reader.engine.batch_size, 0
        for job, (_, reading) in self.ready.items():
            while job.model is batch.model and (taken := reading.take(1)):
                batch.windows.setdefault(job, []).extend(taken)
                room, tokens = room - 1, tokens + work_of(*taken)
                if not room or batch.model.pace.seconds_for(tokens) >= TURN_SECONDS:
                    return batch
        return batch
