"""A console with Streamlit's OIDC login, against a provider that runs in this process."""

import contextlib
import sys

from playwright.sync_api import expect

from browser.driving import ROOT, serving, settle

SECRETS = """
[auth]
redirect_uri = "{origin}/oauth2callback"
cookie_secret = "only for this test, and long enough to sign with"
client_id = "botsieve"
client_secret = "only for this test"
server_metadata_url = "http://127.0.0.1:{provider}/.well-known/openid-configuration"
"""


def provider():
    """Any account is its own address, except these two, which claim the admin's."""
    from oidc_provider_mock import User, run_server_in_thread

    claims = {"email": "admin@example.com"}
    unverified = User(sub="unverified", claims=claims | {"email_verified": False})
    return run_server_in_thread(user_claims=[unverified, User(sub="namesake", claims=claims)])


@contextlib.contextmanager
def serving_team(workspace, folder, provider_port, origin="http://127.0.0.1:{port}"):
    (folder / ".streamlit").mkdir()
    secrets = SECRETS.format(origin=origin, provider=provider_port)
    (folder / ".streamlit/secrets.toml").write_text(secrets)
    command = [sys.executable, "-m", "streamlit", "run", ROOT / "app.py"]
    with serving(workspace.path, command, cwd=folder) as url:
        yield url


def sign_in(page, account):
    page.get_by_role("button", name="Sign in").click()
    page.get_by_placeholder("sub").fill(account)
    page.get_by_role("button", name="Authorize").click()
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()
    settle(page)
