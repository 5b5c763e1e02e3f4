"""The API."""

from fastapi import APIRouter, Depends, Request, Response
from prometheus_client.exposition import choose_encoder

from coattend.app.scheduling.lanes import Job
from coattend.app.web.errors import Refusal, as_refusal
from coattend.app.web.schemas import (
    AnswerRequest,
    AnswerResponse,
    BatchRequest,
    BatchResponse,
    FailedRequest,
    HealthResponse,
    ModelInfo,
    ModelsResponse,
    error_docs,
)
from coattend.app.web.state import CurrentService
from coattend.model import Answer, InputError, TooLargeError
from coattend.model.decoding.reading import Reading

router = APIRouter()
health_router = APIRouter()


@router.post("/answer", responses=error_docs())
async def answer(body: AnswerRequest, service: CurrentService) -> AnswerResponse:
    """Finds the span of the context that answers the question, or says that there is none."""
    job = service.job(body.model, body.query)
    return AnswerResponse.model_validate(await service.scheduler.answer(job))


async def _check_batch_size(request: Request, service: CurrentService) -> None:
    """Runs before validation, which would take seconds over a body full of tiny requests."""
    try:
        count = len((await request.json())["requests"])
    except (ValueError, TypeError, KeyError, RecursionError):
        return  # validation says what is wrong
    if count > (limit := service.settings.max_batch_requests):
        raise TooLargeError(f"requests has {count:,} items; the limit is {limit:,}.")


@router.post(
    "/answer/batch",
    responses=error_docs(401, 403, 413, 422, 429, 503, 504),
    dependencies=[Depends(_check_batch_size)],
)
async def answer_batch(body: BatchRequest, service: CurrentService) -> BatchResponse:
    """Answers in order. A request that fails has an `error` in its place, and the rest go on."""
    jobs: dict[int, Job] = {}
    outcomes: dict[int, Answer | BaseException] = {}
    for index, request in enumerate(body.requests):
        try:
            jobs[index] = service.job(request.model, request.query)
        except (InputError, Refusal) as error:
            outcomes[index] = error
    answers = await service.scheduler.read_all([*jobs.values()], Reading.answer)
    outcomes.update(zip(jobs, answers, strict=True))
    return BatchResponse(results=[_result(outcomes[index]) for index in sorted(outcomes)])


def _result(outcome: Answer | BaseException) -> AnswerResponse | FailedRequest:
    if isinstance(outcome, Answer):
        return AnswerResponse.model_validate(outcome)
    refusal = as_refusal(outcome)
    return FailedRequest(error=refusal.detail, status=refusal.status_code)


@router.get("/models", responses=error_docs(401, 403))
async def models(service: CurrentService) -> ModelsResponse:
    """Lists the models that a request can name, the default first."""
    return ModelsResponse(
        models=[
            ModelInfo(
                name=model.name,
                default=model is service.models.default,
                device=model.device,
                loaded=model.loaded,
                parameters=model.config.parameters,
                em=model.config.scores.get("em"),
                f1=model.config.scores.get("f1"),
                abstains=model.config.decoding.no_answer_threshold is not None,
                explains=model.explains,
                max_answer_len=model.config.decoding.max_answer_len,
                no_answer_threshold=model.config.decoding.no_answer_threshold,
                strict_threshold=model.config.decoding.strict_threshold,
            )
            for model in service.models
        ]
    )


@router.get(
    "/metrics",
    response_class=Response,
    responses={200: {"content": {"text/plain": {}}}, **error_docs(401, 403)},
)
async def metrics(request: Request, service: CurrentService) -> Response:
    """Latency, status codes, the queue, batch sizes and the cache, for Prometheus."""
    encode, content_type = choose_encoder(request.headers.get("accept", ""))
    return Response(encode(service.metrics.registry), media_type=content_type)


@health_router.get("/health", responses=error_docs(403, 503))
async def health(service: CurrentService) -> HealthResponse:
    """200 while the server can answer, however busy it is."""
    service.scheduler.check_health()
    return HealthResponse(status="ok")
