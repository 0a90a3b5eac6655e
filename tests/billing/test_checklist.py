import pandas as pd
import pytest

from billing.bills import NOVEMBER, add_scored, close, decide, november
from botsieve.billing import checklist
from botsieve.billing.closing import prepare_closing
from builders import store


@pytest.fixture(autouse=True)
def scores_are_current(monkeypatch):
    monkeypatch.setattr(checklist, "stale_months", lambda workspace: [])


def traffic(month, spam_every=50, minutes=4):
    """Steady clicks on the stores a and b, all through a month in Stockholm."""
    first = pd.Timestamp(month, tz="Europe/Stockholm")
    time = pd.date_range(first, first + pd.offsets.MonthBegin(), freq=f"{minutes}min")[:-1]
    rows = pd.DataFrame({"time": time.tz_convert(None), "ip": "192.0.2.1", "price": 1})
    return rows.assign(
        click_id=month + rows.index.astype(str),
        store_id=["ab"[number // spam_every % 2] for number in rows.index],
        label=(rows.index % spam_every == 0).astype(int),
    )


def warnings(workspace, month=NOVEMBER):
    checks = prepare_closing(workspace, month).checks
    return {check.title: (check.finding, *check.details) for check in checks if not check.passed}


def test_an_ordinary_month_has_no_warning(workspace):
    store(workspace, "clicks", traffic("2025-09"))
    add_scored(workspace, traffic("2025-10", spam_every=45))  # the clocks go back in it
    assert warnings(workspace, "2025-10") == {}


def test_missing_hours_and_days_are_named_but_not_quiet_nights(workspace):
    rows = traffic(NOVEMBER)
    time = rows["time"] + pd.Timedelta(hours=1)
    lost = time.between("2025-11-10 13:00", "2025-11-10 14:59") | (time >= "2025-11-29")
    add_scored(workspace, rows[~lost & ~time.dt.hour.between(2, 4)])
    assert warnings(workspace)["Logs"][1:] == (
        "From 2025-11-10 13:00 to 2025-11-10 15:00",
        "From 2025-11-29 00:00 to 2025-12-01 00:00",
    )


def test_a_month_that_nobody_reviewed_is_far_from_earlier_ones(workspace):
    store(workspace, "clicks", traffic("2025-10"))
    add_scored(workspace, traffic(NOVEMBER).assign(label=None))
    assert warnings(workspace)["The month's spam rate"] == (
        "0.00% of the clicks are removed, far from 2.00% in earlier months.",
    )


def test_one_store_can_stand_out_in_an_ordinary_month(workspace):
    store(workspace, "clicks", traffic("2025-10"))
    rows = traffic(NOVEMBER)
    rows.loc[(rows["store_id"] == "b") & (rows.index % 50 < 3), "label"] = 1
    rows.loc[(rows["store_id"] == "a") & (rows.index % 300 == 0), "label"] = 0
    add_scored(workspace, rows)
    assert warnings(workspace) == {
        "The stores' spam rates": (
            "These stores' rates are far from their earlier months.",
            "b: 6.0% of 5,400 clicks, against 2.0%",
        )
    }


def test_provisional_stale_and_missing_scores(workspace, monkeypatch):
    rows = traffic(NOVEMBER, minutes=60)
    add_scored(workspace, rows, provisional=rows.index >= 680)
    assert warnings(workspace)["Scores"][0].startswith("40 scores are provisional")
    monkeypatch.setattr(checklist, "stale_months", lambda workspace: [NOVEMBER])
    assert "out of date" in warnings(workspace)["Scores"][0]
    store(workspace, "clicks", rows.head(3).assign(click_id=list("xyz")))
    assert warnings(workspace)["Scores"][0].startswith("3 clicks unscored")


@pytest.mark.slow
def test_missing_prices_an_unfinished_month_and_skipped_adjustments(workspace):
    november(workspace)
    assert "Prices" in warnings(workspace)
    close(workspace)
    decide(workspace, "a")
    add_scored(workspace, traffic("2099-01", minutes=60))
    found = warnings(workspace, "2099-01")
    assert found["Logs"][0].startswith("The month is not over")
    assert found["Adjustments"][0].startswith("2025-12 is still open")
