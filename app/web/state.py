"""The parts of a running service, and how a route gets at them."""

from collections.abc import Iterable
from typing import Annotated

from fastapi import Depends, Request

from coattend.app.scheduling.lanes import Job
from coattend.app.scheduling.models import ServedModels
from coattend.app.scheduling.scheduler import Scheduler
from coattend.app.settings import Settings
from coattend.app.web.metrics import Metrics, StateCollector
from coattend.model import InputError
from coattend.model.decoding.reading import Reading
from coattend.model.query import Query


class Service:
    def __init__(self, settings: Settings) -> None:
        self.settings, self.models, self.metrics = settings, ServedModels(settings), Metrics()
        self.scheduler = Scheduler(settings, self.models, self.metrics.batch_size.observe)
        self.metrics.registry.register(StateCollector(self.scheduler.lanes, self.models.cache))

    def job(self, model: str | None, query: Query) -> Job:
        """Checks limits first, so that a request that can never pass is not told to retry."""
        self.settings.limits.check(query)
        return Job(self.models.find(model), query)

    async def read_many(
        self, model: str | None, queries: Iterable[Query]
    ) -> list[Reading | InputError]:
        """As `Reader.read_many`, but as one call in the lanes, which is accepted or refused whole.

        Searching the readings' spans takes time, so do that off the event loop.
        """
        served = self.models.find(model)
        jobs = [Job(served, query) for query in queries]
        outcomes: dict[Job, Reading | InputError] = {}
        for job in jobs:
            try:
                self.settings.limits.check(job.query)
            except InputError as error:
                outcomes[job] = error
        usable = [job for job in jobs if job not in outcomes]
        readings = await self.scheduler.read_all(usable, lambda reading: reading)
        for job, reading in zip(usable, readings, strict=True):
            if not isinstance(reading, Reading | InputError):
                raise reading
            outcomes[job] = reading
        return [outcomes[job] for job in jobs]


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


CurrentService = Annotated[Service, Depends(_service)]
