import pytest

from botsieve.workspace import Workspace
from builders import clicks, store
from pages.menu import MENU, MOVED, PAGES

RELEASED = """
    overview review find stores users trail traffic challenges close exports audit import_logs
    models rules lists rates settings access upkeep welcome
"""


def offered(workspace):
    return {page.name for entry in MENU for page in entry.offered(workspace)}


def test_an_admin_with_all_kinds_of_data_gets_every_page_in_at_most_twelve_entries(built_small):
    assert offered(built_small) == set(PAGES)
    assert len(MENU) <= 12


def test_the_menu_grows_with_the_data(workspace):
    always = {"this_month", "import_logs", "settings", "access", "upkeep", "audit"}
    assert offered(workspace) == always
    store(workspace, "clicks", clicks("10:00 192.0.2.1 a"))
    assert set(PAGES) - offered(workspace) == {"users", "trail", "traffic", "challenges"}


def test_requests_alone_bring_no_page_about_clicks(workspace):
    store(workspace, "requests", clicks("10:00 192.0.2.1 a", user_id="anna"))
    assert offered(workspace) >= {"users", "trail", "exports", "models", "lists"}
    assert not offered(workspace) & {"review", "stores", "close", "rates", "rules", "overview"}


@pytest.mark.parametrize(
    ("role", "lacks"),
    [("analyst", "settings access upkeep"), ("viewer", "settings access upkeep import_logs")],
)
def test_the_menu_follows_the_role(built_small, role, lacks):
    assert set(PAGES) - offered(Workspace(built_small.path, "kim", role)) == set(lacks.split())


def test_every_released_path_leads_to_a_page():
    assert {MOVED.get(path, path) for path in RELEASED.split()} <= set(PAGES)


def test_a_page_has_tabs_to_the_others_of_its_entry(open_page, workspace):
    links = open_page(workspace, "access").get("page_link")
    assert [link.proto.label for link in links] == ["Settings", "Access", "Upkeep", "Audit trail"]
