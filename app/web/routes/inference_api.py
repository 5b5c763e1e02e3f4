"""Hugging Face's question-answering wire format, as `InferenceClient` speaks it."""

import asyncio
from typing import Annotated, Any

from fastapi import APIRouter, Path
from pydantic import BaseModel, ConfigDict, Field

from coattend.app.web.schemas import EXACT, EXAMPLE, Body, error_docs
from coattend.app.web.state import CurrentService
from coattend.model.errors import InputError, OverlapError
from coattend.model.query import Query
from coattend.model.reader import SMALLEST_WINDOW, Reader
from coattend.model.store.catalog import DEFAULT_MODEL

router = APIRouter()

_SPECIAL_TOKENS = 3  # max_seq_len counts those around the question and the text
_QUESTION_CHARACTERS = 20_000  # more than any question within the limit has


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
    query = await asyncio.to_thread(_query, reader, body.inputs, body.parameters or Parameters())
    try:
        found = await service.scheduler.answer(service.job(name, query))
    except OverlapError as error:
        raise OverlapError(error.most, error.window, "doc_stride") from None
    answers = [InferenceAnswer.model_validate(c, from_attributes=True) for c in found.candidates]
    if found.answer is None and found.no_answer_score is not None:
        answers.insert(0, InferenceAnswer(answer="", start=0, end=0, score=found.no_answer_score))
    return answers[0] if query.top_k == 1 else answers[: query.top_k]


def _query(reader: Reader, inputs: Inputs, parameters: Parameters) -> Query:
    question, window = inputs.question, None
    tokens = reader.tokenizer.question(question[:_QUESTION_CHARACTERS])
    if parameters.max_question_len is not None and parameters.max_question_len < len(tokens):
        tokens = tokens[: parameters.max_question_len]
        question = question[: tokens.ends[-1]]
    reader.limits.check_question(len(tokens))
    if parameters.max_seq_len is not None:
        window = parameters.max_seq_len - len(tokens) - _SPECIAL_TOKENS
        if window < SMALLEST_WINDOW:
            least = len(tokens) + _SPECIAL_TOKENS + SMALLEST_WINDOW
            raise InputError(f"max_seq_len must be at least {least} for this question.")
    return Query(
        question,
        inputs.context,
        top_k=1 if parameters.top_k is None else parameters.top_k,
        max_answer_len=parameters.max_answer_len,
        no_answer_threshold=None if parameters.handle_impossible_answer else 1,
        window=window,
        overlap=parameters.doc_stride,
        exact=bool(parameters.exact),
    )
