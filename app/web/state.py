"""The parts of a running service, and how a route gets at them."""

from typing import Annotated

from fastapi import Depends, Request

from coattend.app.scheduling.lanes import Job
from coattend.app.scheduling.models import ServedModels
from coattend.app.scheduling.scheduler import Scheduler
from coattend.app.settings import Settings
from coattend.app.web.metrics import Metrics, StateCollector
from coattend.model.query import Query


class Service:
    def __init__(self, settings: Settings) -> None:
        self.settings, self.models, self.metrics = settings, ServedModels(settings), Metrics()
        self.scheduler = Scheduler(
            settings.queue_seconds, settings.deadline_seconds, self.metrics.batch_size.observe
        )
        self.metrics.registry.register(StateCollector(self.scheduler.lanes, self.models.cache))

    def job(self, model: str | None, query: Query) -> Job:
        """Checks limits first, so that a request that can never pass is not told to retry."""
        self.settings.limits.check(query)
        return Job(self.models.find(model), query)


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


CurrentService = Annotated[Service, Depends(_service)]
