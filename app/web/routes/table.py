"""Tables: the same fields of many documents, their workbook, and the fields file."""

import asyncio
import io
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from threading import BoundedSemaphore
from typing import TypeVar

from fastapi import APIRouter, Request, Response

from coattend.app.sheets.fields_file import read_fields
from coattend.app.sheets.layout import Record
from coattend.app.sheets.workbook import write_workbook
from coattend.app.web.errors import Refusal, busy
from coattend.app.web.schemas import error_docs
from coattend.app.web.state import CurrentService
from coattend.app.web.table_schemas import (
    EditedCell,
    EditedRow,
    FieldsResponse,
    ListedField,
    TableRequest,
    TableResponse,
    WorkbookRequest,
)
from coattend.model import InputError, TooLargeError
from coattend.model.fields.cells import Cell, Row, empty_cell
from coattend.model.fields.choice import marked_cell
from coattend.model.fields.field import Field, as_fields, queries
from coattend.model.fields.table import Source, check_questions, fill_row
from coattend.model.fields.values import Values

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
MOST_CELLS = 50_000
_HELD_AT_ONCE = 8
_worker, _room = ThreadPoolExecutor(1, "sheets"), BoundedSemaphore(_HELD_AT_ONCE)
_BINARY = {"schema": {"type": "string", "format": "binary"}}

Result = TypeVar("Result")
router = APIRouter()


@router.post("/answer/table", responses=error_docs())
async def answer_table(body: TableRequest, service: CurrentService) -> TableResponse:
    """A row for each document, in order. One that fails has an `error`, and the rest go on."""
    fields = _fields(body)
    each = sum(len(field.questions) for field in fields)
    if (count := each * len(body.documents)) > (limit := service.settings.max_batch_requests):
        raise TooLargeError(f"documents times questions come to {count:,}; the limit is {limit:,}.")
    await (model := service.models.find(body.model)).load()
    await asyncio.to_thread(check_questions, model.reader, fields)
    sources = [
        Source(index if document.id is None else document.id, document.text, document.page_starts)
        for index, document in enumerate(body.documents)
    ]
    asked = [query for source in sources for query in queries(fields, source.text, body.exact)]
    readings = iter(await service.read_many(body.model, asked))
    rows = (fill_row(fields, one, list(islice(readings, each)), body.date_order) for one in sources)
    return TableResponse.model_validate({"rows": await asyncio.to_thread(lambda: list(rows))})


@router.post(
    "/table/workbook",
    response_class=Response,
    responses={200: {"content": {XLSX: _BINARY}}, **error_docs(401, 403, 413, 422, 429, 504)},
)
async def table_workbook(body: WorkbookRequest, service: CurrentService) -> Response:
    """The workbook of these rows, as `coattend table` writes it. Nothing is stored."""
    fields = _fields(body)
    if (count := len(fields) * len(body.rows)) > MOST_CELLS:
        raise TooLargeError(f"rows times fields come to {count:,}; the limit is {MOST_CELLS:,}.")
    cells = [cell for row in body.rows for cell in (row.fields or {}).values() if cell]
    spanned = sum(abs((cell.end or 0) - (cell.start or 0)) for cell in cells)
    if spanned > (limit := service.settings.max_body_bytes):
        raise TooLargeError(f"The answers come to more than the limit of {limit:,} characters.")
    file = io.BytesIO()
    await _in_turn(lambda: write_workbook(file, fields, _records(fields, body)))
    headers = {"Content-Disposition": 'attachment; filename="results.xlsx"'}
    return Response(file.getvalue(), media_type=XLSX, headers=headers)


@router.post(
    "/table/fields",
    responses=error_docs(401, 403, 413, 422, 429, 504),
    openapi_extra={
        "requestBody": {"required": True, "content": {"text/csv": _BINARY, XLSX: _BINARY}}
    },
)
async def table_fields(request: Request) -> FieldsResponse:
    """The fields of a CSV or XLSX fields file. The body is the file's bytes."""
    if request.headers.get("content-type", "").lower().startswith("multipart/"):
        raise Refusal(422, "body must be the file's own bytes, not a form that holds it.")
    data = await request.body()
    return FieldsResponse(
        fields=[
            ListedField(name=field.name, question=list(field.questions), type=field.type)
            for field in await _in_turn(lambda: read_fields(data))
        ]
    )


async def _in_turn(work: Callable[[], Result]) -> Result:
    if not _room.acquire(blocking=False):
        raise busy(f"the limit is {_HELD_AT_ONCE} spreadsheets at once", 5)
    try:
        return await asyncio.wrap_future(_worker.submit(work))
    finally:
        _room.release()


def _fields(body: TableRequest | WorkbookRequest) -> list[Field]:
    return as_fields(vars(field) for field in body.fields)


def _records(fields: Sequence[Field], body: WorkbookRequest) -> Iterator[Record]:
    for index, row in enumerate(body.rows):
        given, values = row.fields or {}, Values(row.text or "", body.date_order)
        try:
            if not given.keys() <= {field.name for field in fields}:
                raise InputError("it has a cell of a field that fields lacks.")
            cells = {
                f.name: _cell(f, given.get(f.name) or EditedCell(), row, values) for f in fields
            }
        except InputError as error:
            raise InputError(f"rows[{index}]: {error}") from None
        yield Record(
            Row(id=row.id, error=row.error, fields=cells), values.text, row.notes, row.checked
        )


def _cell(field: Field, given: EditedCell, row: EditedRow, values: Values) -> Cell:
    """Works out from the span all that follows from it, since a person may have moved it."""
    if given.answer is None and (given.start is None or "answer" in given.model_fields_set):
        if given.review and given.start is None:  # it may point at a sentence
            return {**empty_cell(review=True), "page": given.page, "sentence": given.sentence}
        return empty_cell()
    if given.start is None or given.end is None or not given.start < given.end <= len(values.text):
        raise InputError("an answer's start and end must mark a part of text.")
    cell = marked_cell(field.type, values, row.page_starts, given.start, given.end, given.value)
    if not row.page_starts and given.sentence == cell["sentence"]:
        cell["page"] = given.page
    moved = given.answer != cell["answer"]
    review = given.review or (cell["review"] and not row.checked)
    return {**cell, "score": None if moved else given.score, "review": review}
