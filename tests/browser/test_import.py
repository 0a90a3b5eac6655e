import csv

import pytest
from playwright.sync_api import expect

from botsieve.settings import change_settings
from browser.driving import download, settle

FOREIGN = """when,visitor,shop,flagged
2025-11-03 10:00:00,192.0.2.1,<b>x</b>,0
2025-11-03 10:00:05,192.0.2.2,O'Brien,0
=1+1,192.0.2.3,Bok & Co,0
"""


def choose(page, field, column):
    page.get_by_role("combobox", name=field, exact=True).click()
    page.get_by_role("option", name=column, exact=True).click()
    settle(page)


@pytest.mark.slow
def test_a_file_with_foreign_columns_is_mapped_imported_and_taken_back(
    console, workspace, tmp_path
):
    (upload := tmp_path / "november.csv").write_text(FOREIGN)
    page = console(workspace, "/import_logs")

    page.locator("input[type=file]").set_input_files(upload)
    expect(page.get_by_text("Choose the column for: Time")).to_be_visible()
    expect(page.get_by_role("button", name="Import clicks")).to_be_disabled()
    choose(page, "Time", "when")
    choose(page, "Address", "visitor")
    choose(page, "Spam label", "flagged")
    page.get_by_role("button", name="Import clicks").click()

    expect(page.get_by_role("heading", name="Import 1: november.csv")).to_be_visible()
    expect(page.get_by_text("Taken as unreviewed: 2025-11")).to_be_visible()
    expect(page.get_by_role("button", name="Score now")).to_be_visible()
    stored = workspace.read().rows("SELECT ip, store_name FROM clicks ORDER BY time")
    assert stored == [("192.0.2.1", "<b>x</b>"), ("192.0.2.2", "O'Brien")]
    assert list(workspace.path.glob("uploads/*")) == []

    page.get_by_text("Rejected rows").click()
    with download(page, "All 1 as CSV").open() as file:
        [row] = csv.DictReader(file)
    assert (row["line"], row["cause"]) == ("4", "The time cannot be read: =1+1")
    assert row["text"].startswith("'=1+1")

    (by_path := tmp_path / "december.csv").write_text(FOREIGN.replace("-11-", "-12-"))
    change_settings(workspace, "access", {"import_folder": str(tmp_path)})
    page.get_by_text("Server path").click()
    page.get_by_label("File, folder or pattern").fill(str(by_path))
    page.keyboard.press("Enter")
    expect(page.get_by_text("4 of 4 as you mapped them before")).to_be_visible()
    page.get_by_role("button", name="Import clicks").click()
    expect(page.get_by_role("heading", name="Import 2: december.csv")).to_be_visible()
    assert workspace.read().months("clicks") == ["2025-11", "2025-12"]

    page.get_by_role("button", name="Take back").click()
    page.get_by_role("button", name="Take back import 2").click()
    expect(page.get_by_text("Took back import 2")).to_be_visible()
    settle(page)
    assert workspace.read().months("clicks") == ["2025-11"]


@pytest.mark.slow
def test_a_column_is_kept_and_orders_are_matched(console, workspace, tmp_path):
    clicks, orders = tmp_path / "clicks.csv", tmp_path / "orders.csv"
    clicks.write_text("click_id,time,ip,*ja4*,hour\nc1,2025-11-03 10:00:01,192.0.2.1,t13d,10\n")
    orders.write_text("order_id,time,click_id\n1,2025-11-03 11:00,c1\n2,2025-11-03 11:00,c2\n")
    page = console(workspace, "/import_logs")
    page.locator("input[type=file]").set_input_files(clicks)
    for column in ("*ja4*", "hour"):
        page.get_by_test_id("stCheckbox").get_by_text(column, exact=True).click()
        settle(page)
    page.get_by_role("button", name="Import clicks").click()
    expect(page.get_by_text("Columns kept: *ja4*, own_hour.")).to_be_visible()

    page.get_by_role("radio", name="Orders").click()
    settle(page)
    page.locator("input[type=file]").set_input_files(orders)
    page.get_by_role("button", name="Import orders").click()
    expect(page.get_by_text("Unmatched 1: No click has its click id.")).to_be_visible()
    page.get_by_text("Unmatched orders").click()
    assert '"c2"' in download(page, "All 1 as CSV").read_text()
