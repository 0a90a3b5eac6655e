"""Streamlit's OIDC login against a provider that runs in this process."""

import sys

import httpx
import pytest
from playwright.sync_api import expect

from botsieve.workspace.access.people import set_role
from browser.driving import ROOT, go_to, open_tab, serving, settle
from builders import clicks, store

# They come from the provider, not from the console.
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")

SECRETS = """
[auth]
redirect_uri = "http://127.0.0.1:{{port}}/oauth2callback"
cookie_secret = "only for this test, and long enough to sign with"
client_id = "botsieve"
client_secret = "only for this test"
server_metadata_url = "http://127.0.0.1:{provider}/.well-known/openid-configuration"
"""


@pytest.fixture
def team_console(workspace, tmp_path):
    from oidc_provider_mock import User, run_server_in_thread

    store(workspace, "clicks", clicks("10:00 192.0.2.1 s1", "10:01 192.0.2.1 s1"))
    set_role(workspace, "admin@example.com", "admin")
    unverified = User(
        sub="unverified", claims={"email": "admin@example.com", "email_verified": False}
    )
    with run_server_in_thread(user_claims=[unverified]) as provider:
        (tmp_path / ".streamlit").mkdir()
        secrets = SECRETS.format(provider=provider.server_port)
        (tmp_path / ".streamlit/secrets.toml").write_text(secrets)
        command = [sys.executable, "-m", "streamlit", "run", ROOT / "app.py"]
        with serving(workspace.path, command, cwd=tmp_path) as url:
            yield url


def sign_in(page, account):
    page.get_by_role("button", name="Sign in").click()
    page.get_by_placeholder("sub").fill(account)
    page.get_by_role("button", name="Authorize").click()
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()
    settle(page)


def tick_all(page):
    expect(page.get_by_text("Tick the clicks")).to_be_visible()
    settle(page)
    page.get_by_test_id("stDataFrame").first.click(position={"x": 16, "y": 16})
    expect(page.get_by_text("Ticked: 2 clicks")).to_be_visible()
    settle(page)


@pytest.mark.slow
def test_a_team_signs_in_and_each_works_within_a_role(workspace, team_console, chromium):
    stopped = []  # the provider's own page asks for a style sheet
    member = open_tab(chromium, f"{team_console}/audit", stopped)
    expect(member.get_by_role("heading", level=1)).to_have_text("Sign in")
    expect(member.get_by_test_id("stSidebarNav")).to_have_count(0)
    assert httpx.get(f"{team_console}/api/v1/status", trust_env=False).status_code == 401
    sign_in(member, "Billing@example.com")
    expect(member.get_by_text("has no role here yet")).to_be_visible()

    admin = open_tab(chromium, team_console, stopped)
    sign_in(admin, "unverified")
    expect(admin.get_by_text("no verified e-mail address")).to_be_visible()
    admin.context.clear_cookies()
    admin.goto(team_console)
    sign_in(admin, "admin@example.com")
    go_to(admin, "Access")
    admin.get_by_label("E-mail address").fill("billing@example.com")
    admin.get_by_role("button", name="Give the role").click()
    expect(admin.get_by_role("button", name="Remove")).to_be_visible()
    admin.get_by_label("Name of the program").fill("cron")
    admin.get_by_role("button", name="Create a token").click()
    token = {"Authorization": f"Bearer {admin.get_by_test_id('stCode').inner_text().strip()}"}
    assert httpx.get(f"{team_console}/api/v1/status", headers=token, trust_env=False).is_success

    member.goto(f"{team_console}/settings")
    expect(member.get_by_text("takes the admin role")).to_be_visible()
    expect(member.get_by_test_id("stSidebarNav").get_by_text("Settings")).to_have_count(0)
    member.goto(f"{team_console}/find?ip=192.0.2.1")
    tick_all(member)
    expect(member.get_by_role("button", name="Confirm spam")).to_be_disabled()

    set_role(workspace, "billing@example.com", "analyst")
    member.reload()
    expect(member.get_by_text("Analyst", exact=True)).to_be_visible()
    tick_all(member)
    member.get_by_placeholder("Reason").fill("A bot")
    member.get_by_role("button", name="Confirm spam").click()
    expect(member.get_by_text("Confirmed 2 clicks")).to_be_visible()
    assert workspace.read().rows("SELECT actor, action FROM audit WHERE actor LIKE '%@%'") == [
        ("admin@example.com", "change role"),
        ("admin@example.com", "create token"),
        ("billing@example.com", "decide"),
    ]

    # A button that is on screen already does nothing for one who has been shut out meanwhile.
    admin.get_by_role("button", name="Remove").click()
    expect(admin.get_by_role("button", name="Remove")).to_have_count(0)
    member.get_by_role("button", name="Undo").click()
    expect(member.get_by_text("has no role here yet")).to_be_visible()
    assert workspace.read().value("SELECT count(*) FROM live_decisions") == 1

    admin.get_by_role("button", name="Sign out").click()
    admin.wait_for_url("**/oauth2/end_session*")
    admin.goto(f"{team_console}/access")
    expect(admin.get_by_role("button", name="Sign in")).to_be_visible()


@pytest.mark.slow
def test_a_teams_workspace_is_not_shown_without_sign_in(workspace, console):
    set_role(workspace, "admin@example.com", "admin")
    page = console(workspace, "/audit")
    expect(page.get_by_text("This workspace lists people, so it needs sign-in")).to_be_visible()
    expect(page.get_by_test_id("stSidebarNav")).to_have_count(0)
