from datetime import date

import pandas as pd
import pytest

from botsieve.review.decisions import decide_clicks
from botsieve.review.user_clicks import click_searches, undecided_clicks
from builders import clicks, store
from users.trails import WEEK, requests

OWN, SHARED, OTHER = "192.0.2.1", "192.0.2.2", "192.0.2.3"


def stores(workspace, user="anna"):
    return list(undecided_clicks(workspace, user, [WEEK])["store_id"])


def test_clicks_are_theirs_by_id_or_by_an_address_of_their_own(workspace):
    rows = [
        requests("10:00 1 1", "10:01 1 1", ip=[OWN, SHARED]),
        requests("12:00 1 1", user="bo", ip=SHARED),
    ]
    store(workspace, "requests", pd.concat(rows))
    made = clicks(
        f"10:00 {OTHER} by-id",
        f"10:01 {OWN} own-address",
        f"10:02 {OWN} someone-else",
        f"10:03 {SHARED} shared-address",
        user_id=["anna", None, "cia", None],
    )
    later = clicks(f"10:00 {OWN} next-week", day="2025-11-10", user_id="anna")
    store(workspace, "clicks", pd.concat([made, later]))
    assert stores(workspace) == ["by-id", "own-address"]
    assert stores(workspace, "bo") == []


@pytest.mark.slow
def test_cleared_and_removed_clicks_are_not_offered(workspace):
    lines = [f"10:00 {OWN} cleared", f"10:01 {OWN} removed", f"10:02 {OWN} billable"]
    made = clicks(*lines, user_id="anna", label=[None, 1, None])
    store(workspace, "clicks", made)
    decide_clicks(workspace, made[:1], "ham", "The store saw a purchase")
    assert stores(workspace) == ["billable"]


def test_a_week_across_a_month_end_links_to_both_months(workspace):
    monday = date(2025, 10, 27)
    store(workspace, "requests", requests("10:00 1 1", day=monday, ip=OWN))
    october = clicks(f"22:59 {OWN} a", day="2025-10-31", user_id="anna")
    november = clicks(f"00:00 {OWN} a", f"00:01 {OWN} a", day="2025-11-01")
    store(workspace, "clicks", pd.concat([october, november]))
    assert click_searches(workspace.read(), "anna", monday) == [
        (1, {"user": "anna", "month": "2025-10"}),
        (2, {"ip": OWN, "month": "2025-11"}),
    ]
