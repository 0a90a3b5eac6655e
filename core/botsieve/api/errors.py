"""Every error is `{"error": cause}`, with a status that says whose fault it is."""

from collections.abc import Callable
from typing import Any

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse

from botsieve.errors import BotsieveError, NotFound
from botsieve.review.decisions import AlreadyDecided
from botsieve.workspace.access.roles import NotAllowed


class Failure(BaseModel):
    error: str
    option: str | None = None


def failure(status: int, cause: str, option: str | None = None) -> JSONResponse:
    challenge = {"WWW-Authenticate": "Bearer"} if status == 401 else None
    # A lone surrogate that the caller sent may be quoted in the cause, and is not valid UTF-8.
    body = Failure(error=cause.encode(errors="replace").decode(), option=option)
    return JSONResponse(body.model_dump(exclude_none=True), status, challenge)


def refusal(error: BotsieveError) -> JSONResponse:
    statuses = {NotAllowed: 403, NotFound: 404, AlreadyDecided: 409}
    return failure(statuses.get(type(error), 400), str(error), error.option)


def _invalid(error: RequestValidationError) -> JSONResponse:
    faults = [f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()]
    return failure(422, "; ".join(faults[:5]))


HANDLERS: dict[Any, Callable[[Request, Any], Any]] = {
    BotsieveError: lambda _, error: refusal(error),
    RequestValidationError: lambda _, error: _invalid(error),
    HTTPException: lambda _, error: failure(error.status_code, error.detail),
    Exception: lambda _, error: failure(
        500, f"The server failed with {type(error).__name__}. Its log has the details."
    ),
}
RESPONSES: dict[int | str, dict[str, Any]] = {"4XX": {"model": Failure, "description": "Refused"}}
