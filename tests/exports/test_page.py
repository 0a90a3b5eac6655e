import pytest

from billing.bills import november
from builders import store


def barred(page):
    return {button.label for button in page.get("download_button") if button.disabled}


@pytest.mark.slow
def test_the_evidence_report_is_offered_whenever_one_month_is_chosen(workspace, open_page):
    november(workspace)
    page = open_page(workspace, "exports")
    assert barred(page.toggle[0].set_value(True).run()) == {"Evidence report"}
    assert barred(page.toggle[0].set_value(False).run()) == set()


def test_an_extract_is_offered_nothing_that_counts_ordinary_traffic(workspace, open_page):
    day = november(workspace)[["time"]].head(1)
    store(workspace, "log_totals", day.assign(table_name="clicks", rows=5_000))
    assert barred(open_page(workspace, "exports")) == {
        "Stores",
        "Adjustments",
        "Adjusted ids",
        "Evidence report",
        "Click features",
        "Sources",
    }
    assert "needs a workspace with whole logs" in open_page(workspace, "close").error[0].value
