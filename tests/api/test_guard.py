"""What each way of starting the server listens on and lets in."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from api.calling import BOTSIEVE, SECRETS, bearer, calling, refusal, serve
from botsieve.api.guard import SignIn, check_listening
from botsieve.errors import BotsieveError
from botsieve.workspace.access.people import set_role
from botsieve.workspace.access.tokens import create_token, revoke_token
from browser.driving import ROOT

FOREIGN = [
    {"Host": "evil.example"},
    {"Host": "localhost.evil.example:8501"},
    {"Host": "127.0.0.1.evil.example"},
    {"Origin": "https://evil.example"},
    {"Origin": "http://127.0.0.1:1"},  # another program on this machine
    {"Origin": "null"},
]
PROXIED = [{"X-Forwarded-For": "192.0.2.1"}, {"Forwarded": "for=192.0.2.1"}]
UNASSIGNED = "192.0.2.1"  # set aside for examples: were the check to fail, nothing could listen


def assert_listens_on_loopback_only(port):
    if sys.platform == "linux":
        tables = "".join(file.read_text() for file in Path("/proc/net").glob("tcp*"))
        sockets = [line.split() for line in tables.splitlines()]
        listening = [s[1] for s in sockets if s[3] == "0A" and s[1].endswith(f":{port:04X}")]
        assert listening == [f"0100007F:{port:04X}"]


def websocket_opens(port, headers):
    """Connects to our own server whatever the Host header says."""
    headers = dict(headers)
    host = headers.pop("Host", f"127.0.0.1:{port}")
    with socket.create_connection(("127.0.0.1", port)) as own:
        try:
            with connect(f"ws://{host}/_stcore/stream", sock=own, additional_headers=headers):
                return True
        except InvalidStatus as refused:
            assert refused.response.status_code == 403
            return False


@pytest.mark.parametrize(
    "command",
    [
        pytest.param([*BOTSIEVE, "console"], id="botsieve"),
        pytest.param(
            [sys.executable, "-m", "streamlit", "run", ROOT / "app.py"],
            id="streamlit",
            marks=pytest.mark.slow,
        ),
    ],
)
def test_the_console_answers_only_on_this_machine(workspace, tmp_path, command):
    with calling(workspace, command, cwd=tmp_path) as api:
        port = api.base_url.port
        assert_listens_on_loopback_only(port)
        own = {"Host": f"localhost:{port}", "Origin": f"http://localhost:{port}"}
        assert api.get("/status", headers=own).json()["clicks"] == 0
        assert api.get(f"http://127.0.0.1:{port}/").headers["x-frame-options"] == "SAMEORIGIN"
        assert websocket_opens(port, own)
        for headers in FOREIGN + PROXIED:
            assert api.get("/status", headers=headers).status_code == 403, headers
            assert api.get(f"http://127.0.0.1:{port}/", headers=headers).status_code == 403
            assert not websocket_opens(port, headers), headers


@pytest.mark.slow
def test_the_api_alone_answers_only_on_this_machine(workspace, tmp_path):
    with serve(workspace, tmp_path) as api:
        assert_listens_on_loopback_only(api.base_url.port)
        assert api.get("/status", headers={"Host": "[::1]:8501"}).is_success
        for headers in FOREIGN + PROXIED:
            assert api.get("/status", headers=headers).status_code == 403, headers
        assert refusal(api.get(api.base_url.join("/")))[0] == 404

        # Started where it does not see the secrets, it still does not give a team's data away.
        set_role(workspace, "admin@example.com", "admin")
        assert api.get("/status").status_code == 401


def test_with_sign_in_the_api_takes_a_token_and_answers_to_its_public_name(workspace, tmp_path):
    (tmp_path / ".streamlit").mkdir()
    (tmp_path / ".streamlit/secrets.toml").write_text(SECRETS)
    token = bearer(create_token(workspace, "reports", "viewer"))
    public = {"Host": "botsieve.example.com", "Origin": "https://botsieve.example.com"}
    with serve(workspace, tmp_path) as api:
        assert api.get("/health", headers=public).json() == {"status": "ok"}
        assert api.get("/status", headers=public | PROXIED[0] | token).is_success
        for headers in FOREIGN:
            assert api.get("/status", headers=headers | token).status_code == 403, headers

        for path, methods in api.get("/openapi.json", headers=token).json()["paths"].items():
            for method in methods if path != "/health" else ():
                answer = api.request(method, path)
                assert (answer.status_code, answer.headers["www-authenticate"]) == (401, "Bearer")
        assert api.get("/status", headers=bearer("botsieve_guessed")).status_code == 401
        revoke_token(workspace, "reports")
        assert api.get("/status", headers=token).status_code == 401


@pytest.mark.parametrize("command", ["serve", "console"])
def test_listening_elsewhere_needs_sign_in(workspace, botsieve, command):
    with pytest.raises(BotsieveError, match=f"Listening on {UNASSIGNED} needs sign-in"):
        botsieve(workspace, command, "--host", UNASSIGNED)


@pytest.mark.slow
def test_the_app_itself_refuses_to_listen_elsewhere(tmp_path):
    ended = subprocess.run(
        [sys.executable, ROOT / "app.py"],
        cwd=tmp_path,
        env=os.environ | {"STREAMLIT_SERVER_ADDRESS": UNASSIGNED},
        capture_output=True,
        text=True,
    )
    assert ended.returncode == 1
    assert f"Error: Listening on {UNASSIGNED} needs sign-in" in ended.stderr


@pytest.mark.parametrize("address", [None, "", "0.0.0.0", "::", "botsieve.example.com"])
def test_only_sign_in_opens_other_addresses(address):
    check_listening(address, SignIn("https://botsieve.example.com", "botsieve.example.com"))
    with pytest.raises(BotsieveError, match="needs sign-in"):
        check_listening(address, None)


@pytest.mark.parametrize(
    ("secrets", "cause"),
    [
        ("[auth]", "lacks redirect_uri, cookie_secret"),
        (SECRETS.replace("/oauth2callback", ""), "then /oauth2callback"),
        ("[auth", "not valid TOML"),
    ],
)
def test_half_a_sign_in_names_what_is_wrong(tmp_path, monkeypatch, secrets, cause):
    (tmp_path / ".streamlit").mkdir()
    (tmp_path / ".streamlit/secrets.toml").write_text(secrets)
    monkeypatch.chdir(tmp_path)
    with pytest.raises(BotsieveError, match=cause):
        SignIn.from_secrets_files()
