import pandas as pd

from botsieve.review.decisions import decide_user
from botsieve.users.comparison import ordinary_user
from builders import store
from users.trails import WEEK, requests, scores


def test_the_ordinary_user_is_the_most_alike_that_nobody_suspects(workspace):
    users = pd.DataFrame(
        [
            ("suspect", 0.9, 100, 59),
            *((f"doubtful-{number}", 0.4, 100, 59) for number in range(6)),
            ("declared", 0.01, 100, 59),
            ("confirmed", 0.01, 100, 59),
            ("no-map", 0.01, 100, None),
            ("abroad", 0.01, 100, 40),
            ("quiet", 0.01, 2, 59),
            ("alike", 0.01, 60, 59),
        ],
        columns=["user_id", "score", "requests", "lat"],
    )
    weeks = users.assign(period_start=WEEK, flagged=users["score"] > 0.5, lon=18)
    store(workspace, "user_scores", weeks)
    store(workspace, "requests", requests("10:00 59 18", user="declared", crawler="Googlebot"))
    decide_user(workspace, "confirmed", [WEEK], "spam", "Grid")
    assert ordinary_user(workspace.read(), "suspect", WEEK) == "alike"


def test_a_week_of_suspects_has_nobody_to_compare_with(workspace):
    store(workspace, "user_scores", scores("anna 2025-11-03 0.1", "bo 2025-11-03 0.9"))
    assert ordinary_user(workspace.read(), "anna", WEEK) is None
