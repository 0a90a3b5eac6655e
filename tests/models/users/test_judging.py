import numpy as np
import pandas as pd
import pytest

from botsieve.models.registry import STARTERS, read_model
from botsieve.models.users.explaining import explain_user
from botsieve.models.users.scoring import score_requests, score_users
from botsieve.models.users.training import labelled_weeks
from botsieve.users.linking.stretches import find_stretches
from builders import store
from users.disguised import HOUR, as_joined, hidden, log, person, split, town
from users.trails import WEEK, lattice, shaped


def scores_of(*tables):
    scores = score_requests(read_model(STARTERS / "users"), log(*tables))
    return scores.drop_columns("features").to_pandas().set_index("user_id")


def stretches_of(*tables):
    rows = as_joined(*tables).sort_values(["who", "time_s"])
    return find_stretches(*(np.array(rows[c]) for c in ("who", "time_s", "lat", "lon")))


def test_members_get_the_score_that_their_crawl_gets_under_one_id():
    crawl = split(lattice(10))
    scores, whole = scores_of(crawl, town()), scores_of(crawl.assign(user_id="one")).loc["one"]
    members = scores[scores["flagged"]]
    assert sorted(members.index) == sorted(set(crawl["user_id"]))
    assert set(members["score"]) == {whole["score"]} and members["own_score"].max() < 0.1
    assert set(members["group_id"]) == {"20251103-100000"} and set(members["requests"]) == {5}
    assert set(members["pattern"]) == {"grid search"} and members["top_reason"].nunique() == 1


def test_a_crawl_in_an_ordinary_week_is_flagged_and_its_requests_are_named():
    anna = scores_of(person(visits=150), hidden()).loc["anna"]
    assert anna["own_score"] < 0.5 < anna["score"] and anna["pattern"] == "grid search"
    assert list(anna["stretch"]) == list(hidden()["time"])


@pytest.mark.slow
@pytest.mark.parametrize("fix_s", [21, 601])
def test_a_crawl_is_told_from_the_fixes_of_the_owners_phone_between_its_requests(fix_s):
    phone = shaped(np.full(200_000 // fix_s, -6 + 0j), gap_s=fix_s)
    anna = scores_of(phone, hidden()).loc["anna"]
    crawled = np.isin(anna["stretch"], hidden()["time"])
    assert anna["flagged"] and crawled.sum() > 130 and crawled.mean() > 0.9


@pytest.mark.slow
def test_a_crawler_with_no_life_beside_its_runs_is_not_called_a_shared_account():
    later = hidden().assign(time=hidden()["time"] + 30 * HOUR)
    anna = scores_of(hidden(), later).loc["anna"]
    assert anna["flagged"] and anna["stretch"] is None and anna["score"] == anna["own_score"]


def test_an_even_drive_along_a_road_is_no_stretch():
    drive = shaped(np.arange(120) * (0.5 + 0.1j), gap_s=20)
    assert stretches_of(person(), drive) == []


def test_a_busy_person_gets_a_larger_allowance():
    drive = shaped(np.arange(30) * 0.5 + 0j)
    drives = [drive.assign(time=drive["time"] + (5 + 24 * day) * HOUR) for day in range(7)]
    quiet, busy = (
        min(each.allowance for each in stretches_of(person(), hidden(), *more))
        for more in ([], drives)
    )
    assert (quiet, busy) == (0, pytest.approx(np.log(8)))


@pytest.mark.slow
def test_the_reasons_add_up_to_the_score_of_a_stretch_and_of_a_group(workspace):
    drive = shaped(np.arange(30) * 0.5 + 0j)
    store(workspace, "requests", log(person(visits=150), hidden(), drive, split(lattice(10))))
    score_users(workspace)
    stored = dict(workspace.read().rows("SELECT user_id, score FROM user_scores"))
    why = {user: explain_user(workspace, user, WEEK) for user in ("anna", "bot-03")}
    for user, explanation in why.items():
        assert explanation.score == pytest.approx(stored[user], abs=1e-6)
    [allowed] = [each for each in why["anna"].reasons if each.topic == "Only a stretch"]
    assert allowed.log_odds == pytest.approx(-np.log(2))


@pytest.mark.slow
def test_a_model_does_not_learn_that_a_members_few_requests_are_a_crawl(workspace):
    crawlers = pd.concat([split(lattice(10)), person(visits=150), hidden(), hidden("whole")])
    store(workspace, "requests", log(crawlers.assign(label=1), town(5).assign(label=0)))
    score_users(workspace)
    examples = labelled_weeks(workspace.read(), None, "stored")
    assert list(examples.rows["source"][examples.label]) == ["whole"] and len(examples) == 6
