import re

import pytest

from behaviour.sites import MONTH, line, people, queue_of
from botsieve.clicks.sections import has_sections, worded
from page_reading import text_of

SCRAPER = [line("203.0.113.9", n, f"/product/{n}") for n in range(60)]


@pytest.mark.slow
def test_a_site_whose_urls_name_no_store_has_sections(workspace):
    assert not has_sections(workspace.read())
    queue_of(workspace, people() + SCRAPER)
    assert worded(workspace.read(), "Stores: the store's rows are stored") == (
        "Sections: the section's rows are stored"
    )


@pytest.mark.slow
def test_a_site_whose_urls_name_stores_keeps_them(workspace):
    queue_of(workspace, [each.replace("/product/", "/store/") for each in people(20)])
    assert worded(workspace.read(), "Stores") == "Stores"


@pytest.mark.slow
@pytest.mark.parametrize("name", ["overview", "review", "explore", "stores"])
def test_pages_speak_of_sections_and_of_no_sale(workspace, open_page, name):
    queue_of(workspace, people() + SCRAPER)
    page = open_page(workspace, name, month=MONTH)
    tables = [re.sub("<[^>]*>", " ", each.proto.body) for each in page.get("html")]
    tables += [option for box in page.multiselect for option in box.options]
    text = "\n".join([text_of(page), *(box.label for box in page.selectbox), *tables])
    assert ("203.0.113.9" if name == "review" else "ection") in text
    assert not re.findall(r"(?im)\b(?:stores?|sale)\b(?!,clicks)", text)
