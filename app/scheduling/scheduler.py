"""Accepts or refuses requests, and runs their windows in batches on one inference thread.

The lanes take turns, a batch each, so long documents and short requests cannot starve each other.
A batch holds whatever is waiting when the thread comes free: nothing waits for one to fill.
"""

import asyncio
import math
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress

from coattend.app.logs import log, log_failure
from coattend.app.scheduling.lanes import LANE_TOKENS, Batch, Job, Lane
from coattend.app.scheduling.models import ServedModel
from coattend.app.scheduling.work import work_in
from coattend.app.web.errors import Refusal
from coattend.model import Answer

_RETRIAL_SECONDS = 1


def _unavailable() -> Refusal:
    return Refusal(503, "Inference has stopped working; the server's log says where.")


class Scheduler:
    def __init__(
        self, queue_seconds: float, stuck_seconds: float, on_batch: Callable[[int], None]
    ) -> None:
        self.lanes = [Lane(*lane) for lane in LANE_TOKENS.items()]
        self._queue_seconds, self._stuck_seconds = queue_seconds, stuck_seconds
        self._on_batch = on_batch
        self._turns = deque(self.lanes)
        self._changed = threading.Condition()
        self._stopping = threading.Event()
        self._broken = False
        self._batch_started = math.inf
        self._thread = threading.Thread(target=self._run, name="coattend-inference", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        with self._changed:
            self._stopping.set()
            self._changed.notify()
        self._thread.join(self._stuck_seconds)
        for lane in self.lanes:
            lane.helper.shutdown(cancel_futures=True)

    def check_health(self) -> None:
        stuck = time.perf_counter() - self._batch_started > self._stuck_seconds
        if stuck or self._broken or not self._thread.is_alive():
            raise _unavailable()

    async def answer(self, job: Job) -> Answer:
        (outcome,) = await self.answer_all([job])
        if isinstance(outcome, BaseException):
            raise outcome
        return outcome

    async def answer_all(self, jobs: Sequence[Job]) -> list[Answer | BaseException]:
        """Accepts all the jobs or none. Cancelling the call drops what is left of their work."""
        lane = self._accept(jobs)
        try:
            answers = (self._answer(lane, job) for job in jobs)
            return await asyncio.gather(*answers, return_exceptions=True)
        finally:
            with self._changed:
                for job in jobs:
                    lane.remove(job)

    def _accept(self, jobs: Sequence[Job]) -> Lane:
        self.check_health()
        tokens = sum(work_in(job.query) for job in jobs)
        lane = next(lane for lane in self.lanes if tokens <= lane.most_tokens)
        with self._changed:
            if jobs and (excess := lane.backlog_seconds - self._queue_seconds) > 0:
                message = f"The server is busy; its queue holds {self._queue_seconds:g} s of work."
                raise Refusal(429, message, {"Retry-After": str(math.ceil(excess))})
            for job in jobs:
                lane.add(job)
        return lane

    async def _answer(self, lane: Lane, job: Job) -> Answer:
        loop = asyncio.get_running_loop()
        reader = await job.model.reader()
        reading = await loop.run_in_executor(lane.helper, reader.start, job.query)
        with self._changed:
            self.check_health()
            lane.ready[job] = reader, reading
            lane.weigh(job)
            self._changed.notify()
        await asyncio.wrap_future(job.scored)
        return await loop.run_in_executor(lane.helper, reading.answer)

    # All that follows runs on the inference thread.

    def _run(self) -> None:
        try:
            while self._take_turn():
                pass
        except BaseException as error:
            log_failure("The inference thread", error)
        self._break_down()

    def _take_turn(self) -> bool:
        with self._changed:
            self._changed.wait_for(
                lambda: self._stopping.is_set() or any(lane.ready for lane in self.lanes)
            )
            if self._stopping.is_set():
                return False
            while not (lane := self._turns[0]).ready:
                self._turns.rotate(-1)
            self._turns.rotate(-1)
            batch = lane.take_batch()
        failed = self._score_or_split(batch)
        with self._changed:
            for job in batch.windows.keys() & lane.ready.keys():
                if job not in failed and lane.ready[job][1].done:
                    self._finish(lane, job)
                else:
                    lane.weigh(job)
        if failed:
            self._wait_until_working(batch.model)
            with self._changed:
                for job in failed:
                    self._finish(lane, job, Refusal(500, "The model failed on this request."))
        return True

    def _score_or_split(self, batch: Batch) -> list[Job]:
        """Returns the jobs that fail even in a batch of their own."""
        if self._score(batch, list(batch.windows)):
            return []
        shared = len(batch.windows) > 1
        return [job for job in batch.windows if not (shared and self._score(batch, [job]))]

    def _score(self, batch: Batch, jobs: list[Job]) -> bool:
        windows = [window for job in jobs for window in batch.windows[job]]
        self._batch_started = time.perf_counter()
        try:
            batch.reader.score(windows)
            batch.model.pace.record(windows, time.perf_counter() - self._batch_started)
        except Exception as error:
            log_failure(f"A batch of {batch.model.name}", error)
            return False
        finally:
            self._batch_started = math.inf
        self._on_batch(len(windows))
        return True

    def _wait_until_working(self, model: ServedModel) -> None:
        """Tells a request that fails from a device that fails everything, as a lost GPU does."""
        while not self._stopping.is_set():
            with suppress(Exception):
                model.try_out()
                if self._broken:
                    log.info("Inference works again")
                self._broken = False
                return
            if not self._broken:
                log.error("Inference has stopped working: %s fails on any text", model.name)
                self._break_down()
            self._stopping.wait(_RETRIAL_SECONDS)

    def _break_down(self) -> None:
        with self._changed:
            self._broken = True
            for lane in self.lanes:
                for job in list(lane.ready):
                    self._finish(lane, job, _unavailable())

    @staticmethod
    def _finish(lane: Lane, job: Job, error: Refusal | None = None) -> None:
        waited_for = job in lane.ready and job.scored.set_running_or_notify_cancel()
        lane.remove(job)
        if waited_for and error:
            job.scored.set_exception(error)
        elif waited_for:
            job.scored.set_result(None)
