"""Hugging Face's question-answering wire format, as `InferenceClient` speaks it."""

import asyncio
from dataclasses import replace
from typing import Annotated, Any

from fastapi import APIRouter, Path
from pydantic import BaseModel, ConfigDict, Field

from coattend.app.web.schemas import EXACT, EXAMPLE, Body, error_docs
from coattend.app.web.state import CurrentService
from coattend.model.errors import OverlapError
from coattend.model.pipeline import arguments
from coattend.model.pipeline.readers import as_found, as_query
from coattend.model.store.catalog import DEFAULT_MODEL

router = APIRouter()


class Inputs(Body):
    question: str = Field(min_length=1)
    context: str


class Parameters(Body):
    align_to_words: bool | None = Field(
        default=None, description="Answers are whole words either way."
    )
    doc_stride: int | None = Field(
        default=None, description="Tokens that neighbouring windows share."
    )
    handle_impossible_answer: bool | None = Field(
        default=None, description="Allow an empty answer."
    )
    max_answer_len: int | None = Field(default=None, description="In words.")
    max_question_len: int | None = Field(
        default=None, ge=1, description="Cut the question at this token."
    )
    max_seq_len: int | None = Field(
        default=None, description="Tokens of question and text in a window."
    )
    top_k: int | None = None
    exact: bool | None = Field(default=None, description=EXACT)


class InferenceRequest(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [{"inputs": EXAMPLE}]})

    inputs: Inputs
    parameters: Parameters | None = None
    options: dict[str, Any] | None = Field(
        default=None, description="The hosted API's; not used here."
    )


class InferenceAnswer(BaseModel):
    answer: str
    start: int
    end: int
    score: float


@router.post("/models/{name:path}", responses=error_docs())
async def question_answering(
    name: Annotated[str, Path(examples=[DEFAULT_MODEL])],
    body: InferenceRequest,
    service: CurrentService,
) -> InferenceAnswer | list[InferenceAnswer]:
    """For `huggingface_hub.InferenceClient`. Gives a list when `top_k` is above 1."""
    reader = await service.models.find(name).load()
    given = body.parameters or Parameters()
    parameters = arguments.Parameters().updated(given.model_dump(exclude={"exact", "top_k"}))
    inputs = body.inputs.question, body.inputs.context
    query = await asyncio.to_thread(as_query, reader, *inputs, parameters)
    query = replace(query, exact=bool(given.exact), top_k=1 if given.top_k is None else given.top_k)
    try:
        found = await service.scheduler.answer(service.job(name, query))
    except OverlapError as error:
        raise OverlapError(error.most, error.window, "doc_stride") from None
    answers = [InferenceAnswer(**each) for each in as_found(found)]
    return answers[0] if query.top_k == 1 else answers[: query.top_k]
