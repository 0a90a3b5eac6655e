"""Who is calling. It is settled before the body is read, so that a stranger can upload nothing."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

from botsieve.api.errors import failure, refusal
from botsieve.errors import BotsieveError
from botsieve.workspace import Workspace
from botsieve.workspace.access.people import people
from botsieve.workspace.access.tokens import find_token

MAX_BODY_BYTES = 2000 * 2**20  # as for the console's uploads


@dataclass(frozen=True)
class Callers:
    """ASGI middleware that opens the workspace in the caller's name and role."""

    app: ASGIApp
    open_workspace: Callable[[], Workspace]
    sign_in: bool

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer: ASGIApp = RequestBodyLimitMiddleware(self.app, MAX_BODY_BYTES)  # for chunked bodies
        if scope["type"] == "http" and scope["path"] != f"{scope['root_path']}/health":
            headers = Headers(scope=scope)
            try:
                scope["workspace"] = await run_in_threadpool(self._admit, headers)
                _check_length(headers)
            except HTTPException as error:
                answer = failure(error.status_code, error.detail)
            except BotsieveError as error:
                answer = refusal(error)
        await answer(scope, receive, send)

    def _admit(self, headers: Headers) -> Workspace:
        workspace = self.open_workspace()
        snapshot = workspace.read()
        if "authorization" in headers:
            scheme, _, secret = headers["authorization"].partition(" ")
            if scheme.lower() != "bearer" or not (token := find_token(snapshot, secret.strip())):
                raise HTTPException(401, "This is not a bearer token in use. It may be revoked.")
            return Workspace(workspace.path, token.actor, token.role)
        if self.sign_in or people(snapshot):
            raise HTTPException(
                401, "Send `Authorization: Bearer TOKEN`. `botsieve tokens create` makes a token."
            )
        return workspace


def _check_length(headers: Headers) -> None:
    if int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
        raise HTTPException(
            413, f"A request holds up to {MAX_BODY_BYTES >> 20:,} MB. Compress or split the file."
        )


async def _callers_workspace(request: Request) -> Workspace:
    workspace: Workspace = request.scope["workspace"]
    return workspace


Caller = Annotated[Workspace, Depends(_callers_workspace)]
