"""Where the server may listen, and which requests it lets in.

Without sign-in, whoever reaches the server is an admin. So it must then be out of reach of other
machines, of proxies, and of the web pages that a browser on this machine has open.
"""

import ipaddress
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders, QueryParams
from starlette.responses import JSONResponse, RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from botsieve.errors import BotsieveError
from botsieve.installation import CONSOLE_FOLDER

_AUTH_KEYS = ("redirect_uri", "cookie_secret", "client_id", "client_secret", "server_metadata_url")
_PROXY_HEADERS = {"forwarded", "via", "x-forwarded-for", "x-forwarded-host", "x-real-ip"}
_SEE = "See Access in docs/operations.md."

SIGN_IN_FAILED = "sign_in_failed"
"""In the link of the page to which a browser is sent back when the provider fails."""


@dataclass(frozen=True)
class SignIn:
    """What the server needs of Streamlit's `[auth]` secrets: the address that people open."""

    origin: str
    host: str

    @classmethod
    def of(cls, auth: Mapping[str, Any] | None) -> "SignIn | None":
        if auth is None:
            return None
        if missing := [key for key in _AUTH_KEYS if not auth.get(key)]:
            raise BotsieveError(f"[auth] in secrets.toml lacks {', '.join(missing)}. {_SEE}")
        address = urlsplit(auth["redirect_uri"])
        if not (address.hostname and address.path.endswith("/oauth2callback")):
            raise BotsieveError(
                "redirect_uri in secrets.toml must be the console's address, then /oauth2callback."
            )
        return cls(f"{address.scheme}://{address.netloc}".lower(), address.hostname)

    @classmethod
    def from_secrets_files(cls) -> "SignIn | None":
        """For commands that run without Streamlit: read the files that it would, in its order."""
        secrets: dict[str, Any] = {}
        for folder in Path.home(), Path.cwd(), CONSOLE_FOLDER:
            if (file := folder / ".streamlit/secrets.toml").is_file():
                try:
                    secrets |= tomllib.loads(file.read_text(encoding="utf-8"))
                except ValueError as error:
                    raise BotsieveError(f"{file} is not valid TOML: {error}") from error
        return cls.of(secrets.get("auth"))


def check_listening(address: str | None, sign_in: SignIn | None) -> None:
    """No address means all of them."""
    if not (sign_in or _is_loopback(address)):
        raise BotsieveError(
            f"Listening on {address or 'every address'} needs sign-in, or anyone who can reach "
            f"this machine would be an admin. {_SEE}"
        )


@dataclass(frozen=True)
class Guard:
    """ASGI middleware for pages, files, the API and the console's websocket alike."""

    app: ASGIApp
    sign_in: SignIn | None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_unframed(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["x-frame-options"] = "SAMEORIGIN"
            await send(message)

        if scope["type"] == "lifespan" or not (cause := self._refusal(scope)):
            await self.app(scope, receive, _with_way_back(scope, receive, send_unframed))
        elif scope["type"] == "websocket":
            await WebSocketClose()(scope, receive, send)  # before the handshake, this is a 403
        else:
            await JSONResponse({"error": cause}, 403)(scope, receive, send)

    def _refusal(self, scope: Scope) -> str | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        public = self.sign_in
        if not public:
            client, _ = scope.get("client") or (None, None)
            if not _is_loopback(client) or _PROXY_HEADERS & set(headers):
                return f"Requests from other machines or through a proxy need sign-in. {_SEE}"
        name = _without_port(host)
        if not (_is_loopback(name) or (public and name == public.host)):
            return f"This server does not answer to the host {host!r}. {_SEE}"
        origin = headers.get("origin", f"http://{host}").lower()
        if origin not in (f"http://{host}", f"https://{host}", public and public.origin):
            return f"Requests from pages at {origin!r} are refused."
        return None


def _with_way_back(scope: Scope, receive: Receive, send: Send) -> Send:
    """Streamlit answers a failed sign-in with a bare error page, or with no word at all."""
    if scope["type"] != "http" or scope["path"] not in ("/auth/login", "/oauth2callback"):
        return send
    failed = False

    async def send_or_lead_back(message: Message) -> None:
        nonlocal failed
        if message["type"] == "http.response.start" and _sign_in_failed(scope, message):
            failed = True
            await RedirectResponse(f"/?{SIGN_IN_FAILED}=1", 302)(scope, receive, send)
        elif not failed:
            await send(message)

    return send_or_lead_back


def _sign_in_failed(scope: Scope, response: Message) -> bool:
    cookies = Headers(raw=response["headers"]).getlist("set-cookie")
    let_in = any(re.match(r'_streamlit_user=(?!"";|;)', cookie) for cookie in cookies)
    # The provider also comes back here after a sign-out, with neither parameter.
    answered = {"code", "error"} & set(QueryParams(scope["query_string"]))
    return response["status"] >= 400 or bool(answered and not let_in)


def _without_port(host: str) -> str:
    name, colon, port = host.rpartition(":")
    return (name if colon and port.isdigit() else host).strip("[]")


def _is_loopback(name: str | None) -> bool:
    try:
        return name == "localhost" or ipaddress.ip_address(name or "").is_loopback
    except ValueError:
        return False
