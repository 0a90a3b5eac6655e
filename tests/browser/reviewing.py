"""What an analyst does on the review pages, and how a test reads the result."""

import csv
import io

from playwright.sync_api import expect

from browser.driving import download, settle

_ROW_PX = 33


def shows(page, text):
    """Wait for the text, and then for the run that drew it to end."""
    expect(page.get_by_test_id("stMain")).to_contain_text(text)
    settle(page)


def says(page, text):
    expect(page.get_by_test_id("stToast").filter(has_text=text).first).to_be_visible()
    settle(page)


def on_case(page, title):
    expect(page.get_by_role("heading", level=3).first).to_have_text(title)
    settle(page)


def press(page, button):
    page.get_by_role("button", name=button).locator("visible=true").first.click()


def give_reason(page, reason):
    """Typed key by key: none of its letters may act as a shortcut."""
    page.get_by_role("textbox", name="Reason").press_sequentially(reason)


def table_of(page):
    """The page's first table, once it is drawn. It is a canvas, with its cells' text inside."""
    table = page.get_by_test_id("stDataFrame").first
    table.scroll_into_view_if_needed()
    expect(table.locator("td").first).to_be_attached()
    return table


def tick(page, row):
    """Tick a row of the table, counted from 1. Row 0 is the header, which ticks them all."""
    table = table_of(page)
    position = {"x": 16, "y": _ROW_PX * (row + 0.5)}
    table.hover(position=position)
    table.click(position=position)


def sign_as(page, name):
    page.get_by_role("textbox", name="Your name").fill(name)
    page.keyboard.press("Enter")
    settle(page)
    page.get_by_role("heading", level=1).click()


def downloaded_rows(page, button):
    text = download(page, button).read_bytes().decode()
    return list(csv.DictReader(io.StringIO(text, newline="")))
