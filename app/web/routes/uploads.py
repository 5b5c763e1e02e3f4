"""`POST /extract`: a file in, its text out. Nothing is stored."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from threading import BoundedSemaphore

from fastapi import APIRouter, Request
from pydantic import BaseModel, ConfigDict, Field

from coattend.app.documents import MEDIA_TYPES, read_document
from coattend.app.web.errors import Refusal, busy
from coattend.app.web.schemas import error_docs

_READ_AT_ONCE, _HELD_AT_ONCE = 2, 16
_workers = ThreadPoolExecutor(_READ_AT_ONCE, "extract")
_room = BoundedSemaphore(_HELD_AT_ONCE)
_BINARY = {"schema": {"type": "string", "format": "binary"}}
_BODY = {"required": True, "content": dict.fromkeys(MEDIA_TYPES.values(), _BINARY)}

router = APIRouter()


class ExtractResponse(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    text: str = Field(examples=["Nuria keeps bees in Tartu.\n\nIvo repairs clocks in Ghent."])
    page_starts: list[int] = Field(
        description="The code point of `text` at which each page, sheet or slide begins.",
        examples=[[0, 28]],
    )
    notes: list[str] = Field(description="What in the file could not be read.", examples=[[]])


@router.post(
    "/extract",
    responses=error_docs(401, 403, 413, 422, 429, 504),
    openapi_extra={"requestBody": _BODY},
)
async def extract(request: Request) -> ExtractResponse:
    """Gives the text of a file, to send as a `context`. The body is the file's bytes."""
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if media_type.startswith("multipart/"):
        raise Refusal(422, "body must be the file's own bytes, not a form that holds it.")
    if not _room.acquire(blocking=False):
        raise busy(f"the limit is {_HELD_AT_ONCE} files at once", 5)
    try:
        limit = request.app.state.limits.context_characters
        work = _workers.submit(read_document, await request.body(), media_type, limit)
        return ExtractResponse.model_validate(await asyncio.wrap_future(work))
    finally:
        _room.release()
