"""The inference threads, which score the lanes' windows.

The lanes take turns, a batch each, so long documents and short requests cannot starve each other.
A batch holds whatever is waiting when a thread comes free: nothing waits for one to fill.
"""

import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Sequence
from contextlib import suppress

from coattend.app.logs import log, log_failure
from coattend.app.scheduling.lanes import Batch, Job, Lane
from coattend.app.scheduling.models import ServedModel, ServedModels
from coattend.app.scheduling.work import Work
from coattend.app.web.errors import Refusal

_RETRIAL_SECONDS = 1


def _unavailable() -> Refusal:
    return Refusal(503, "Inference has stopped working; the server's log says where.")


class Workers:
    def __init__(
        self,
        lanes: Sequence[Lane],
        models: ServedModels,
        stuck_seconds: float,
        on_batch: Callable[[int], None],
    ) -> None:
        self.changed = threading.Condition()
        """Guards the lanes. Notify it when they have new windows."""
        self._turns, self._models = deque(lanes), models
        self._stuck_seconds, self._on_batch = stuck_seconds, on_batch
        self._running: list[Batch] = []
        self._shared_until = 0.0
        self._stopping = threading.Event()
        self._broken: set[threading.Thread] = set()
        count = max(model.reader.engine.workers for model in models if model.loaded)
        self._threads = [
            threading.Thread(target=self._run, name=f"coattend-inference-{number}", daemon=True)
            for number in range(count)
        ]

    def start(self) -> None:
        for thread in self._threads:
            thread.start()

    def stop(self) -> None:
        with self.changed:
            self._stopping.set()
            self.changed.notify_all()
        give_up = time.monotonic() + self._stuck_seconds
        for thread in self._threads:
            thread.join(give_up - time.monotonic())

    def check_health(self) -> None:
        with self.changed:
            oldest = time.perf_counter() - self._running[0].started if self._running else 0
            if oldest > self._stuck_seconds or self._broken:
                raise _unavailable()

    # All that follows runs on the inference threads.

    def _run(self) -> None:
        try:
            while batch := self._next_batch():
                self._take_turn(batch)
        except BaseException as error:
            log_failure("An inference thread", error)
        self._break_down()

    def _next_batch(self) -> Batch | None:
        with self.changed:
            while not self._stopping.is_set():
                running = Counter(batch.model for batch in self._running)
                busy = {model for model, n in running.items() if n >= model.reader.engine.workers}
                for _ in range(len(self._turns)):
                    self._turns.rotate(-1)
                    if batch := self._turns[-1].take_batch(busy):
                        self._begin(batch)
                        return batch
                self.changed.wait()
            return None

    def _begin(self, batch: Batch) -> None:
        self._share_time()
        self._running.append(batch)
        batch.disturbed = self._models.loading
        crowd = sum(job.unscored or 1 for lane in self._turns for job in lane.jobs)
        for window in batch:
            window.crowd = crowd
        self.changed.notify()  # there may be work for the next thread too

    def _share_time(self) -> None:
        """Divides the time since the last call among the batches that ran in it."""
        now = time.perf_counter()
        for batch in self._running:
            batch.seconds += (now - self._shared_until) / len(self._running)
            batch.disturbed |= self._models.loading
        self._shared_until = now

    def _take_turn(self, batch: Batch) -> None:
        failed = self._score_or_split(batch)
        with self.changed:
            self._share_time()
            self._running.remove(batch)
            if not batch.disturbed:
                batch.model.pace.record(Work.of(batch), batch.seconds)
            for job, windows in batch.windows.items():
                if job not in failed:
                    batch.lane.count_scored(job, windows)
        if failed:
            self._wait_until_working(batch.model)
            with self.changed:
                for job in failed:
                    batch.lane.fail(job, Refusal(500, "The model failed on this request."))

    def _score_or_split(self, batch: Batch) -> list[Job]:
        """Returns the jobs that fail even in a batch of their own."""
        if self._score(batch, list(batch.windows)):
            return []
        batch.disturbed, shared = True, len(batch.windows) > 1
        return [job for job in batch.windows if not (shared and self._score(batch, [job]))]

    def _score(self, batch: Batch, jobs: list[Job]) -> bool:
        windows = [window for job in jobs for window in batch.windows[job]]
        try:
            batch.model.reader.score(windows)
        except Exception as error:
            log_failure(f"A batch of {batch.model.name}", error)
            return False
        self._on_batch(len(windows))
        return True

    def _wait_until_working(self, model: ServedModel) -> None:
        """Tells a request that fails from a device that fails everything, as a lost GPU does."""
        thread = threading.current_thread()
        while not self._stopping.is_set():
            with suppress(Exception):
                model.try_out()
                if thread in self._broken:
                    log.info("Inference works again")
                    self._broken.remove(thread)
                return
            if thread not in self._broken:
                log.error("Inference has stopped working: %s fails on any text", model.name)
                self._break_down()
            self._stopping.wait(_RETRIAL_SECONDS)

    def _break_down(self) -> None:
        with self.changed:
            self._broken.add(threading.current_thread())
            for lane in self._turns:
                for job in list(lane.ready):
                    lane.fail(job, _unavailable())
