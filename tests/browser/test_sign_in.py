"""Streamlit's OIDC login against a provider that runs in this process."""

import contextlib

import httpx
import pytest
from playwright.sync_api import expect

from botsieve.workspace.access.people import people, set_role
from browser.driving import download, go_to, menu_of, open_tab, settle
from browser.signing_in import provider, serving_team, sign_in
from builders import clicks, store

# They come from the provider, not from the console.
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


@pytest.fixture
def team_console(workspace, tmp_path):
    store(workspace, "clicks", clicks("10:00 192.0.2.1 s1", "10:01 192.0.2.1 s1"))
    set_role(workspace, "admin@example.com", "admin")
    with provider() as running, serving_team(workspace, tmp_path, running.server_port) as url:
        yield url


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
    expect(menu_of(member).last.get_by_text("Audit trail")).to_be_visible()  # not Settings
    member.goto(f"{team_console}/find?ip=192.0.2.1")
    tick_all(member)
    expect(member.get_by_role("button", name="Confirm spam")).to_be_disabled()

    set_role(workspace, "billing@example.com", "analyst")
    member.goto(f"{team_console}/find?ip=192.0.2.1")
    expect(member.get_by_text("Analyst", exact=True)).to_be_visible()
    tick_all(member)
    member.get_by_placeholder("Reason").fill("A bot")
    member.get_by_role("button", name="Confirm spam").click()
    expect(member.get_by_text("Confirmed 2 clicks")).to_be_visible()
    assert workspace.read().rows("SELECT actor, action FROM audit WHERE actor LIKE '%@%'") == [
        ("admin@example.com", "sign in"),
        ("admin@example.com", "change role"),
        ("admin@example.com", "create token"),
        ("billing@example.com", "sign in"),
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
def test_access_ends_in_the_tabs_that_are_open(workspace, team_console, chromium):
    set_role(workspace, "billing@example.com", "analyst")
    admin, member = (open_tab(chromium, team_console, []) for _ in range(2))
    sign_in(admin, "admin@example.com")
    sign_in(member, "namesake")
    expect(member.get_by_text("belongs to another account")).to_be_visible()
    member.context.clear_cookies()
    member.goto(team_console)
    sign_in(member, "billing@example.com")

    second_tab = member.context.new_page()
    second_tab.goto(f"{team_console}/find?ip=192.0.2.1")
    tick_all(second_tab)
    second_tab.get_by_placeholder("Reason").fill("A bot")
    second_tab.get_by_placeholder("Reason").blur()
    settle(second_tab)
    member.get_by_role("button", name="Sign out").click()
    member.wait_for_url("**/oauth2/end_session*")
    second_tab.get_by_role("button", name="Confirm spam").click()
    expect(second_tab.get_by_role("heading", level=1)).to_have_text("Sign in")
    assert workspace.read().value("SELECT count(*) FROM decisions") == 0
    sign_in(member := second_tab, "billing@example.com")

    go_to(admin, "Access")
    for answer, role in ("Keep it", "analyst"), ("Change it to viewer", "viewer"):
        admin.get_by_label("E-mail address").fill("billing@example.com")
        admin.get_by_role("button", name="Give the role").click()
        expect(admin.get_by_role("dialog")).to_contain_text("has the analyst role already")
        admin.get_by_role("button", name=answer).click()
        expect(admin.get_by_role("dialog")).to_have_count(0)
        settle(admin)
        assert people(workspace.read())["billing@example.com"] == role

    go_to(member, "Exports")
    assert download(member, "Spam ids").exists()
    admin.get_by_role("button", name="Remove").click()
    expect(admin.get_by_role("button", name="Remove")).to_have_count(0)
    member.get_by_role("button", name="Spam ids").click()
    expect(member.get_by_text("Failed to generate file")).to_be_visible()


@pytest.mark.slow
def test_a_provider_that_fails_leaves_a_message_and_a_way_back(workspace, chromium, tmp_path):
    with contextlib.ExitStack() as up:
        port = up.enter_context(provider()).server_port
        with serving_team(workspace, tmp_path, port) as url:
            page = open_tab(chromium, url, [])
            page.get_by_role("button", name="Sign in").click()
            page.get_by_role("button", name="Deny").click()
            expect(page.get_by_text("The sign-in provider did not answer")).to_be_visible()

            up.close()
            page.goto(url)
            page.get_by_role("button", name="Sign in").click()
            expect(page.get_by_text("The sign-in provider did not answer")).to_be_visible()
            expect(page.get_by_role("button", name="Sign in")).to_be_visible()


@pytest.mark.slow
def test_a_teams_workspace_is_not_shown_without_sign_in(workspace, console):
    set_role(workspace, "admin@example.com", "admin")
    page = console(workspace, "/audit")
    expect(page.get_by_text("This workspace lists people, so it needs sign-in")).to_be_visible()
    expect(page.get_by_test_id("stSidebarNav")).to_have_count(0)
