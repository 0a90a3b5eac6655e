from page_reading import press


def test_the_welcome_page_leads_to_the_import(open_page, workspace):
    page = open_page(workspace, "this_month")
    press(page, "Import my logs")
    assert page.title.values == ["Import"]
