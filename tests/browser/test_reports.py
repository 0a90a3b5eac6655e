import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from billing.bills import close, decide
from browser.driving import download, go_to, settle
from builders import store
from review.flagging import visits


def sheets(page):
    return [
        len(re.findall(rb"/Type\s*/Page\b", page.pdf(format=paper))) for paper in ("A4", "Letter")
    ]


@pytest.mark.slow
def test_the_fullest_trend_prints_as_one_page_and_a_store_is_answered(console, workspace, tmp_path):
    names = [f"A name that is far too long for its column {n}" for n in range(9)] + [None]
    columns = {"store_id": names, "publisher": names, "price": 1_234_567, "label": [1] + [0] * 9}
    year = [visits(10, start=f"2025-{month:02}-03 10:00", **columns) for month in range(1, 13)]
    store(workspace, "clicks", pd.concat(year))
    close(workspace, "2025-01")
    decide(workspace, [*year[0]["click_id"], *year[1]["click_id"]], method="automatic")

    page = console(workspace, "/trend")
    expect(page.get_by_text("January 2025 to December 2025")).to_be_visible()
    expect(page.get_by_role("row", name="January 2025 Closed")).to_contain_text("11,111,103.00")
    assert sheets(page) == [1, 1]
    printed = page.context.new_page()
    printed.set_content(download(page, "This report").read_text("utf-8"))
    expect(printed.get_by_role("row", name="All 120")).to_be_visible()
    assert sheets(printed) == [1, 1]
    printed.close()

    go_to(page, "Disputes")
    (theirs := tmp_path / "visits.csv").write_text(
        "Tid;IP\n2025-12-03 11:00:04;192.0.2.1\n2025-12-03 15:00:00;192.0.2.9\n"
    )
    page.locator("input[type=file]").set_input_files(theirs)
    expect(page.get_by_text("Matched by address and time, within 120 seconds: 1.")).to_be_visible()
    settle(page)
    report = download(page, "Report with the match").read_text("utf-8")
    assert "Rows of the store's list that match no click" in report
