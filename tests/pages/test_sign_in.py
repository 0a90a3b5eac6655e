from botsieve.workspace.access.people import set_role
from page_reading import text_of


def test_no_page_of_a_teams_workspace_is_drawn_without_sign_in(open_page, workspace):
    set_role(workspace, "admin@example.com", "admin")
    page = open_page(workspace, "audit")
    assert page.title.values == ["Sign in"]
    assert "This workspace lists people" in text_of(page)
    assert "admin@example.com" not in text_of(page)
