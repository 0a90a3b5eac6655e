"""Start the real server on the loopback address, and call it."""

import contextlib
import sys
import time

import httpx

from browser.driving import serving

SECRETS = """
[auth]
redirect_uri = "https://botsieve.example.com/oauth2callback"
cookie_secret = "only for this test"
client_id = "botsieve"
client_secret = "only for this test"
server_metadata_url = "never fetched, since nobody signs in"
"""
BOTSIEVE = [sys.executable, "-m", "botsieve"]


@contextlib.contextmanager
def calling(workspace, command, cwd):
    """A client for the API of a server that takes its port from STREAMLIT_SERVER_PORT."""
    with (
        serving(workspace.path, command, cwd) as url,
        httpx.Client(base_url=f"{url}/api/v1", timeout=120, trust_env=False) as client,
    ):
        yield client


def serve(workspace, cwd):
    command = ["sh", "-c", 'exec "$@" --port $STREAMLIT_SERVER_PORT', "sh", *BOTSIEVE, "serve"]
    return calling(workspace, command, cwd)


def bearer(secret):
    return {"Authorization": f"Bearer {secret}"}


def finished(api, response, **options):
    """The job that the response started, once it has ended."""
    assert response.status_code == 202, response.text
    job = response.json()
    while job["state"] in ("starting", "running"):
        time.sleep(0.2)
        job = api.get(f"/jobs/{job['job_id']}", **options).json()
    return job


def refusal(response):
    return response.status_code, response.json()["error"]
