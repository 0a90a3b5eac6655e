from datetime import date

import pandas as pd
import pytest

from botsieve.users.traffic import Traffic
from builders import store
from users.trails import WEEK, requests

SUSPECTS = pd.DataFrame({"user_id": ["anna"], "week": [WEEK]})


@pytest.fixture
def snapshot(workspace):
    rows = [
        requests("02:00 59.31 18.01", "02:30 59.33 18.03", "23:30 -17 -179.9", country="DE"),
        requests("02:00 59.35 18.05", day=date(2025, 11, 10), country="DE"),
        requests("10:00 nan nan", user="bo", country="SE"),
        requests("23:30 59.35 18.05", user="bo", day=date(2025, 11, 30), country="SE"),
    ]
    store(workspace, "requests", pd.concat(rows))
    return workspace.read()


def test_only_a_suspects_flagged_week_counts_in_local_hours_of_the_local_month(snapshot):
    traffic = Traffic(snapshot, "2025-11", SUSPECTS)
    assert traffic.by_hour().values.tolist() == [[0, 1, 0], [3, 2, 1], [11, 0, 1]]
    assert traffic.by_country().values.tolist() == [["DE", 3, 1], ["SE", 0, 1]]


def test_a_cell_lies_amid_its_flagged_requests_and_names_their_user(snapshot):
    cells = Traffic(snapshot, "2025-11", SUSPECTS).by_cell(0.1)
    assert cells.round(3).values.tolist() == [
        [2, 1, 59.32, 18.02, "anna", WEEK],
        [1, 0, -17, -179.9, "anna", WEEK],
    ]


def test_an_area_reaches_across_180_degrees(snapshot):
    cells = Traffic(snapshot, "2025-11", SUSPECTS).by_cell(0.1, (-17, 179.5), reach_degrees=1)
    assert list(cells["lon"]) == [-179.9]


def test_a_month_may_have_no_suspects(snapshot):
    cells = Traffic(snapshot, "2025-11", SUSPECTS[:0]).by_cell(1)
    assert cells[["spam", "ham"]].values.tolist() == [[0, 3], [0, 1]]
