"""The API as one ASGI application, to mount beside the console or to serve alone."""

import asyncio
from collections.abc import Callable
from importlib.metadata import version

from fastapi import Depends, FastAPI, Request
from fastapi.security import HTTPBearer
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.responses import Response
from starlette.routing import Mount

from botsieve.api import deciding, exporting, importing, overview, rules, scoring
from botsieve.api.callers import Callers
from botsieve.api.errors import HANDLERS, RESPONSES, failure
from botsieve.api.guard import Guard, SignIn
from botsieve.workspace import Workspace

PREFIX = "/api/v1"


def create_api(open_workspace: Callable[[], Workspace], sign_in: SignIn | None) -> FastAPI:
    """It checks tokens, but not hosts or origins: put a `Guard` before it."""
    api = FastAPI(
        title="Botsieve",
        version=version("botsieve"),
        # The interactive pages would load their scripts from outside.
        docs_url=None,
        redoc_url=None,
        middleware=[Middleware(Callers, open_workspace, bool(sign_in))],
        exception_handlers=HANDLERS,
        responses=RESPONSES,
        generate_unique_id_function=lambda route: route.name,
    )
    api.state.scoring_turns = asyncio.Semaphore(scoring.AT_ONCE)

    @api.get("/health")
    async def health() -> dict[str, str]:
        """Whether the server answers. It needs no token, and waits for no job."""
        return {"status": "ok"}

    described_token = Depends(HTTPBearer(auto_error=False))
    for area in overview, scoring, importing, deciding, rules, exporting:
        api.include_router(area.routes, dependencies=[described_token])
    return api


def standalone(workspace: Workspace, sign_in: SignIn | None) -> Starlette:
    async def elsewhere(request: Request, error: Exception) -> Response:
        return failure(404, f"This server has only the API: see {PREFIX}/openapi.json.")

    return Starlette(
        routes=[Mount(PREFIX, create_api(lambda: workspace, sign_in))],
        middleware=[Middleware(Guard, sign_in)],
        exception_handlers={404: elsewhere},
    )
