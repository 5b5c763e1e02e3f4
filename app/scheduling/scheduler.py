"""Accepts or refuses a call's queries, and sees each through its steps to a finished reading."""

import asyncio
import math
import sys
from collections.abc import Callable, Sequence
from typing import TypeVar

from coattend.app.scheduling.lanes import LANE_TOKENS, Job, Lane
from coattend.app.scheduling.models import ServedModels
from coattend.app.scheduling.work import Work, estimate
from coattend.app.scheduling.workers import Workers
from coattend.app.settings import Settings
from coattend.app.web.errors import Refusal, busy
from coattend.model import Answer
from coattend.model.decoding.reading import Reading
from coattend.model.text.windows import Window

Result = TypeVar("Result")


class Scheduler:
    def __init__(
        self, settings: Settings, models: ServedModels, on_batch: Callable[[int], None]
    ) -> None:
        self.lanes = [Lane(*lane) for lane in LANE_TOKENS.items()]
        self._queue_seconds, self._deadline = settings.queue_seconds, settings.deadline_seconds
        self._workers = Workers(self.lanes, models, self._deadline, on_batch)
        self.start, self.check_health = self._workers.start, self._workers.check_health

    def stop(self) -> None:
        self._workers.stop()
        for lane in self.lanes:
            lane.helper.shutdown(cancel_futures=True)

    async def answer(self, job: Job) -> Answer:
        (outcome,) = await self.read_all([job], Reading.answer)
        if isinstance(outcome, BaseException):
            raise outcome
        return outcome

    async def read_all(
        self, jobs: Sequence[Job], finish: Callable[[Reading], Result]
    ) -> list[Result | BaseException]:
        """What `finish`, run off the event loop, makes of each reading; or why that job failed.

        Accepts all the jobs or none. Cancelling the call drops what is left of their work.
        """
        self.check_health()
        outcomes: dict[Job, Result | BaseException] = {}
        for model in {job.model for job in jobs}:
            try:
                await model.load()
            except Refusal as error:
                outcomes |= {job: error for job in jobs if job.model is model}
        if usable := [job for job in jobs if job not in outcomes]:
            asked = [(job.model.reader, job.query) for job in usable]
            for job, work in zip(usable, await asyncio.to_thread(estimate, asked), strict=True):
                job.work = work
            lane = self._accept(usable)
            try:
                readings = (self._read(lane, job, finish) for job in usable)
                results = await asyncio.gather(*readings, return_exceptions=True)
                outcomes.update(zip(usable, results, strict=True))
            finally:
                self._remove(lane, usable)
        return [outcomes[job] for job in jobs]

    def _accept(self, jobs: Sequence[Job]) -> Lane:
        seconds = sum(job.model.pace.seconds_for(job.work) for job in jobs)
        if seconds > self._deadline:
            raise Refusal(
                413,
                f"The call holds about {math.ceil(seconds):,} s of work; "
                f"the limit is the deadline of {self._deadline:g} s.",
            )
        tokens = sum(job.work.tokens for job in jobs)
        lane = next(lane for lane in self.lanes if tokens <= lane.most_tokens)
        room = min(self._queue_seconds, self._deadline - seconds)
        with self._workers.changed:
            if (excess := lane.backlog_seconds - room) > 0:
                raise busy(f"its queue holds {math.ceil(lane.backlog_seconds):,} s of work", excess)
            for job in jobs:
                lane.add(job)
        return lane

    def _remove(self, lane: Lane, jobs: Sequence[Job]) -> None:
        with self._workers.changed:
            for job in jobs:
                lane.remove(job)

    async def _read(self, lane: Lane, job: Job, finish: Callable[[Reading], Result]) -> Result:
        def begin() -> tuple[Reading, list[Window]]:
            reading = job.model.reader.start(job.query)
            return reading, reading.take(sys.maxsize)

        run = asyncio.get_running_loop().run_in_executor
        try:
            reading, windows = await run(lane.helper, begin)
            while windows:
                await self._score(lane, job, windows)
                if not reading.tokens_left:
                    break
                # The scout has seen it all. Picking the excerpt of a long text takes a while.
                windows = await run(lane.helper, reading.take, sys.maxsize)
                if job.work.excerpt:
                    job.model.pace.excerpts.record(Work.of(windows).tokens, job.work.excerpt)
        finally:
            self._remove(lane, [job])
        return await run(lane.helper, finish, reading)

    async def _score(self, lane: Lane, job: Job, windows: Sequence[Window]) -> None:
        with self._workers.changed:
            self.check_health()
            lane.begin_step(job, windows)
            self._workers.changed.notify()
        await asyncio.wrap_future(job.scored)
