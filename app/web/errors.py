"""Turns whatever went wrong into a status and `{"error": "one sentence"}`."""

import math
from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from coattend.app.logs import log_failure
from coattend.model import InputError, TooLargeError

CLIENT_LEFT = 499
"""Nobody receives it, but the log and the metrics count it."""


class Refusal(HTTPException):
    """An error whose detail is fit to show to a client."""


def busy(cause: str, retry_seconds: float) -> Refusal:
    headers = {"Retry-After": str(math.ceil(retry_seconds))}
    return Refusal(429, f"The server is busy; {cause}.", headers)


def as_refusal(error: BaseException) -> Refusal:
    match error:
        case Refusal():
            return error
        case InputError():
            return Refusal(413 if isinstance(error, TooLargeError) else 422, str(error))
        case RequestValidationError():
            return Refusal(422, _describe(error.errors()[0]))
        case ClientDisconnect() | HTTPException(__cause__=ClientDisconnect()):
            return Refusal(CLIENT_LEFT, "The client left.")
        case HTTPException(status_code=400):  # FastAPI's word for bytes that it cannot decode
            return Refusal(422, "body is not valid JSON.")
        case HTTPException():
            return Refusal(error.status_code, f"{error.detail.rstrip('.')}.", error.headers)
    log_failure("A request", error)
    return Refusal(500, "The server failed on this request; its log says where.")


def error_response(error: BaseException) -> JSONResponse:
    refusal = as_refusal(error)
    return JSONResponse({"error": refusal.detail}, refusal.status_code, refusal.headers)


def handle_errors(app: FastAPI) -> None:
    """Replaces FastAPI's own handlers. All other errors go up to the `Observe` middleware."""

    async def handle(_: Request, error: Exception) -> JSONResponse:
        return error_response(error)

    app.add_exception_handler(HTTPException, handle)
    app.add_exception_handler(RequestValidationError, handle)


def _describe(problem: Mapping[str, Any]) -> str:
    """Pydantic's messages name no input, and its locations hold only our own field names."""
    if problem["type"] == "json_invalid":
        return f"body is not valid JSON at character {problem['loc'][-1]}."
    steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in problem["loc"][1:])
    field = "".join(steps).removeprefix(".")
    message: str = problem["msg"]
    if problem["type"] == "missing" and field:
        return f"{field} is required."
    if problem["type"] == "fields":
        return f"{field or 'body'} {message}."
    if not field:
        return "body must be a JSON object, sent with Content-Type: application/json."
    if problem["type"] in ("model_type", "model_attributes_type"):
        return f"{field} must be an object."
    if message.startswith("Input should"):
        return f"{field} must{message.removeprefix('Input should')}."
    return f"{field} is invalid: {message}."
