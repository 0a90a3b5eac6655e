def test_the_welcome_page_leads_to_the_import(open_page, workspace):
    page = open_page(workspace, "welcome")
    [own] = [button for button in page.button if button.label == "Import my logs"]
    assert own.click().run().title.values == ["Import"]
