"""The bodies of the requests and responses about tables."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt

from coattend.app.web.schemas import EXACT, Body, one_error
from coattend.model.fields.field import DateOrder, FieldType

_FIELDS: list[Any] = [
    {"name": "total", "question": "What is the total?", "type": "money"},
    {"name": "due", "question": ["When is payment due?", "due date"], "type": "date"},
]
_TEXT = "Invoice 2041\nTotal\t£90.00\nPayment is due on 30 April 2025."
_ID_CHARACTERS = 1000

Id = Annotated[
    Annotated[str, Field(max_length=_ID_CHARACTERS)] | Annotated[int, Field(ge=-(2**63), le=2**64)],
    one_error(f"a 64-bit integer or a string of at most {_ID_CHARACTERS:,} characters"),
]
PageStarts = Annotated[
    list[NonNegativeInt], Field(fail_fast=True, description="As POST /extract gives them.")
]


class TableField(Body):
    name: str | None = Field(default=None, description="Unset: the question.")
    question: Annotated[
        str | Annotated[list[str], Field(fail_fast=True)],
        one_error("a string or a list of strings"),
    ] = Field(description="A question, or several phrasings of one.")
    type: FieldType | None = Field(default=None, description="Unset: text.")


class TableDocument(Body):
    id: Id | None = Field(default=None, description="Unset: its place in the list.")
    text: str
    page_starts: PageStarts = Field(default=[])


class _WithFields(Body):
    fields: Annotated[list[TableField], Field(fail_fast=True)]
    date_order: DateOrder | None = Field(
        default=None, description="How to read 03/04/2025 where the document does not settle it."
    )


class TableRequest(_WithFields):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"fields": _FIELDS, "documents": [{"id": "a.pdf", "text": _TEXT}]}]
        }
    )

    documents: Annotated[list[TableDocument], Field(fail_fast=True)]
    model: str | None = Field(default=None, description="A name from GET /models.")
    exact: bool = Field(default=False, description=EXACT)


class Money(BaseModel):
    amount: str = Field(examples=["90.00"])
    currency: str | None = Field(description="Null where the document does not settle it.")


class TableCell(BaseModel):
    answer: str | None
    value: Money | str | int | float | None = Field(
        description="The answer, a number, an amount, or YYYY-MM-DD. Null where that is ambiguous."
    )
    score: float | None
    review: bool = Field(description="Whether a person should look at it.")
    start: int | None
    end: int | None
    page: int | None
    sentence: str | None


class TableRow(BaseModel):
    id: str | int
    error: str | None
    fields: dict[str, TableCell]


class TableResponse(BaseModel):
    rows: list[TableRow]


class EditedCell(Body):
    """A cell of POST /answer/table. To correct it, change `start` and `end`, or null `answer`."""

    answer: str | None = None
    value: Any = None
    score: Annotated[float, Field(ge=0, le=1)] | None = None
    review: bool = False
    start: NonNegativeInt | None = None
    end: NonNegativeInt | None = None
    page: Annotated[int, Field(ge=1, le=2**31)] | None = None
    sentence: str | None = None


class EditedRow(Body):
    id: Id
    error: str | None = None
    notes: list[str] = Field(default=[], fail_fast=True)
    text: str | None = None
    page_starts: PageStarts = Field(default=[])
    checked: bool = False
    fields: dict[str, EditedCell | None] | None = None


class WorkbookRequest(_WithFields):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {
                    "fields": _FIELDS,
                    "rows": [
                        {
                            "id": "a.pdf",
                            "text": _TEXT,
                            "fields": {"total": {"start": 19, "end": 25}},
                        }
                    ],
                }
            ]
        }
    )

    rows: Annotated[list[EditedRow], Field(fail_fast=True)]


class ListedField(BaseModel):
    name: str = Field(examples=["due"])
    question: list[str] = Field(examples=[["When is payment due?", "due date"]])
    type: FieldType


class FieldsResponse(BaseModel):
    fields: list[ListedField]
