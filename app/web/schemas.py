"""The bodies of requests and responses. The limits are settings, which `Limits` checks."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, GetPydanticSchema, model_validator
from pydantic_core import PydanticCustomError

from coattend.model.answers import Candidate, WordAttention
from coattend.model.query import Context, Query
from coattend.model.store.catalog import DEFAULT_MODEL

EXAMPLE: dict[str, Any] = {
    "question": "Where does Nuria keep bees?",
    "context": "Nuria keeps bees in Tartu. Her brother Ivo repairs clocks in Ghent.",
}
_PASSAGES_EXAMPLE: dict[str, Any] = {
    "question": "Where does Ivo repair clocks?",
    "context": [
        {"id": "bees.txt", "text": "Nuria keeps bees in Tartu."},
        {"id": "clocks.txt", "text": "Ivo repairs clocks in Ghent."},
    ],
    "top_k": 3,
}
_CANDIDATE: dict[str, Any] = {
    "answer": "Tartu",
    "start": 20,
    "end": 25,
    "passage": 0,
    "score": 0.9,
    "sentence": "Nuria keeps bees in Tartu.",
    "id": "bees.txt",
}
EXACT = "Have the reader itself read every window, where a scout would pick an excerpt. Slower."
_ID_CHARACTERS = 1000  # every candidate repeats it


def one_error(expected: str) -> GetPydanticSchema:
    """For a union, which would give an error for each of its members."""
    error = {"custom_error_type": "union", "custom_error_message": f"Input should be {expected}"}
    return GetPydanticSchema(lambda source, handler: {**handler(source), **error})


class Body(BaseModel):
    """Nothing is coerced or ignored, so a misspelt option cannot pass unnoticed."""

    model_config = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _only_known_fields(cls, data: object) -> object:
        # Pydantic's own check would repeat each unknown name, however many there are.
        if isinstance(data, dict) and not data.keys() <= cls.model_fields.keys():
            known = {"known": ", ".join(cls.model_fields)}
            raise PydanticCustomError("fields", "has a field that is none of {known}", known)
        return data


class Passage(Body):
    """A text with an id of your own, which comes back on each span in it."""

    id: (
        Annotated[str, Field(max_length=_ID_CHARACTERS)]
        | Annotated[int, Field(ge=-(2**63), le=2**64)]
        | None
    ) = None
    text: str


_CONTEXT = (
    'a string, or a list of strings or of {"id", "text"} objects whose id is a 64-bit integer or '
    f"a string of at most {_ID_CHARACTERS:,} characters"
)


class AnswerRequest(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [EXAMPLE, _PASSAGES_EXAMPLE]})

    question: str
    context: Annotated[
        str | Annotated[list[str | Passage], Field(fail_fast=True)], one_error(_CONTEXT)
    ] = Field(description="A text, or a list of passages such as a retriever's hits.")
    model: str | None = Field(default=None, description="A name from GET /models.")
    top_k: int = Field(default=1, description="How many candidates to return.")
    max_answer_len: int | None = Field(
        default=None, description="In words. Unset: the model's own."
    )
    no_answer_threshold: float | None = Field(
        default=None, description="Abstain when no_answer_score is above it; 1 never abstains."
    )
    explain: bool = Field(
        default=False, description="Add each question word's attention over the text."
    )
    exact: bool = Field(default=False, description=EXACT)

    @property
    def query(self) -> Query:
        context: Context = (
            self.context
            if isinstance(self.context, str)
            else [p if isinstance(p, str) else {"id": p.id, "text": p.text} for p in self.context]
        )
        options = (self.top_k, self.max_answer_len, self.no_answer_threshold, self.explain)
        return Query(self.question, context, *options, exact=self.exact)


class AnswerResponse(BaseModel):
    """The best span. Its fields are null when the text doesn't say."""

    model_config = ConfigDict(
        from_attributes=True,
        json_schema_extra={
            "examples": [
                _CANDIDATE
                | {"no_answer_score": 0.01, "candidates": [_CANDIDATE], "model": DEFAULT_MODEL}
            ]
        },
    )

    answer: str | None
    start: int | None = Field(description="In code points of the passage as it was sent.")
    end: int | None
    passage: int | None
    score: float | None
    sentence: str | None = Field(description="The sentence or line that holds the answer.")
    id: str | int | None = Field(description="That of its passage, if you gave it one.")
    no_answer_score: float | None = Field(description="Null for a model that cannot abstain.")
    candidates: list[Candidate] = Field(description="Best first, and none overlaps another.")
    model: str
    explanation: list[WordAttention] | None = Field(
        default=None, exclude_if=lambda value: value is None
    )


class ErrorResponse(BaseModel):
    error: str = Field(examples=["context has no words."])


class FailedRequest(ErrorResponse):
    status: int = Field(description="What POST /answer would have given.", examples=[422])


class BatchRequest(Body):
    requests: Annotated[list[AnswerRequest], Field(fail_fast=True)] = Field(
        examples=[[EXAMPLE, _PASSAGES_EXAMPLE]]
    )


class BatchResponse(BaseModel):
    results: list[AnswerResponse | FailedRequest]


class ModelInfo(BaseModel):
    name: str = Field(examples=[DEFAULT_MODEL])
    default: bool
    device: str = Field(examples=["cpu"])
    loaded: bool = Field(description="False until a model that loads on first use has been used.")
    parameters: int
    em: float | None
    f1: float | None
    abstains: bool
    explains: bool
    max_answer_len: int
    no_answer_threshold: float | None
    strict_threshold: float | None = Field(description="A threshold that refuses near misses too.")


class ModelsResponse(BaseModel):
    models: list[ModelInfo]


class HealthResponse(BaseModel):
    status: Literal["ok"]


_MEANINGS = {
    401: "The server has a key, and this is not it.",
    403: "The Host or the Origin is not one that this server accepts.",
    404: "The model is not one that this server was started with.",
    413: "Something is past its limit, or the work cannot meet the deadline.",
    422: "A field is invalid.",
    429: "The server is busy. Retry-After gives the seconds to wait.",
    503: "The server cannot answer at present.",
    504: "The deadline passed.",
}


def error_docs(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """The OpenAPI entries of these errors, or of all of them."""
    return {
        status: {"model": ErrorResponse, "description": _MEANINGS[status]}
        for status in statuses or _MEANINGS
    }
