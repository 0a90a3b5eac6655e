import json

import pandas as pd
import pytest

from api.calling import serve
from billing.bills import close, november
from botsieve.errors import BotsieveError, NotFound
from botsieve.exports.export import export
from botsieve.models.users.scoring import score_users
from botsieve.review.decisions import AlreadyDecided, decide_group, decide_user, undo
from botsieve.review.history import history
from botsieve.review.list_changes import add_entry
from botsieve.review.user_clicks import undecided_clicks
from botsieve.review.user_groups import load_group, month_groups
from botsieve.review.user_queue import next_suspect, user_queue
from botsieve.upkeep.erasure import erase
from botsieve.users.trail import load_trail
from botsieve.workspace import Workspace
from builders import clicks, store
from users.disguised import GROUP, MONTH, hidden, split
from users.trails import WEEK, lattice


@pytest.fixture
def group(disguised):
    return load_group(disguised.read(), GROUP)


def exported(workspace, name):
    path = workspace.path.parent / f"{name}.csv"
    export(workspace, name, path, MONTH)
    return pd.read_csv(path)


def test_a_group_is_one_suspect_in_the_queue(disguised):
    snapshot = disguised.read()
    queue = user_queue(snapshot, MONTH).set_index("suspect")
    assert queue["flagged_as"].to_dict() == {f"Group {GROUP}": "Group, 20 ids", "anna": "Stretch"}
    assert queue.at[f"Group {GROUP}", "requests"] == 100
    assert next_suspect(snapshot, MONTH, "bot-05", WEEK) == ("anna", WEEK)
    [listed] = month_groups(snapshot, MONTH).to_dict("records")
    assert (listed["open"], len(listed["user_ids"])) == (20, 20)


def test_one_decision_covers_all_but_those_left_out_and_one_undo_takes_it_back(disguised, group):
    outcome = decide_group(disguised, group, group.without(["bot-03"]), "spam", "One grid")
    assert str(outcome) == "Confirmed 19 ids as spam (decision 1)."
    crawlers = exported(disguised, "crawlers")
    assert list(crawlers["user_id"]) == group.without(["bot-03"])
    assert set(crawlers["group_id"]) == {GROUP}
    assert "Group, 1 id" in list(user_queue(disguised.read(), MONTH)["flagged_as"])
    [entry] = history(disguised, user_id="bot-00").to_dict("records")
    assert (entry["weeks"], entry["all_weeks"]) == (1, 19) and "take turns" in entry["facts"]

    decide_user(disguised, "bot-00", [WEEK], "ham", "Our own test phone")
    decide_user(disguised, "bot-01", [WEEK], "ham", "Our own test phone")
    assert "changes only 17 of its 19 weeks" in undo(disguised, 1)
    assert exported(disguised, "crawlers").empty


@pytest.mark.slow
def test_a_decision_binds_to_the_ids_that_were_seen(disguised, group):
    more = split(lattice(10) + 0.25, ids=20, name="late").assign(request_id=range(1000, 1100))
    store(disguised, "requests", more.assign(time=more["time"] + pd.Timedelta(seconds=15)))
    score_users(disguised)
    decide_group(disguised, group, group.user_ids, "spam", "One grid")
    assert list(exported(disguised, "crawlers")["user_id"]) == group.user_ids


def test_bad_choices_are_refused_by_name(disguised, group):
    with pytest.raises(BotsieveError, match="lacks 1 id of these: 'anna'"):
        decide_group(disguised, group, ["bot-00", "anna"], "spam", "Why")
    with pytest.raises(BotsieveError, match="Every id is left out"):
        decide_group(disguised, group, [], "spam", "Why")
    with pytest.raises(NotFound, match="no group 'x'"):
        load_group(disguised.read(), "x")


def test_another_analysts_verdict_on_a_member_is_not_reversed_unasked(disguised, group):
    decide_user(Workspace(disguised.path, "analyst-2"), "bot-09", [WEEK], "ham", "A tester")
    with pytest.raises(AlreadyDecided, match="analyst-2 cleared this first"):
        decide_group(disguised, group, group.user_ids, "spam", "One grid", overrule=False)


@pytest.mark.slow
def test_the_commands_list_show_and_decide_a_group_but_for_allowed_ids(disguised, botsieve):
    add_entry(disguised, "allow", "user", "bot-04", "Our monitor")
    assert "20 ids    19 open" in botsieve(disguised, "groups", "list", "--month", MONTH)
    assert "visit the points of a grid" in botsieve(disguised, "groups", "show", GROUP)
    deciding = "groups", "decide", GROUP, "spam", "--reason", "Grid", "--leave-out", "bot-11"
    assert botsieve(disguised, *deciding).splitlines() == [
        f"Group {GROUP}: Confirmed 18 ids as spam (decision 1).",
        "Left out: bot-04, bot-11.",
    ]
    file = disguised.path.parent / "group.geojson"
    botsieve(disguised, "trail", "--group", GROUP, "--output", file)
    features = json.loads(file.read_text())["features"]
    assert len({each["properties"].get("user_id") for each in features[1:]}) == 20


def test_a_confirmed_stretch_takes_only_the_clicks_made_during_it(disguised):
    made = clicks("01:30 192.0.2.1 s", "15:00 192.0.2.1 s", day="2025-11-05", user_id="anna")
    store(disguised, "clicks", made)
    decide_user(disguised, "anna", [WEEK], "spam", "Taken over")
    assert list(undecided_clicks(disguised, "anna", [WEEK])["click_id"]) == ["2025-11-05-0"]
    assert "shared or taken over" in history(disguised, user_id="anna")["facts"][0]
    [row] = exported(disguised, "crawlers").to_dict("records")
    assert row["stretch_start"].startswith("2025-11-05") and "01:00:00" in row["stretch_start"]
    marked = load_trail(disguised.read(), "anna", WEEK).requests.query("in_stretch")
    assert list(marked["time"]) == list(hidden()["time"])


@pytest.mark.slow
def test_a_closed_month_keeps_its_groups_and_an_erasure_reaches_them(disguised, group):
    november(disguised)
    decide_group(disguised, group, group.user_ids, "spam", "One grid")
    close(disguised)
    erase(disguised, user_ids=["bot-00", "anna"])
    scores = exported(disguised, "user-scores")
    assert (scores["group_id"] == GROUP).sum() == 20
    assert not {"bot-00", "anna"} & set(scores["user_id"])
    assert load_group(disguised.read(), GROUP).user_ids == group.without(["bot-00"])
    assert disguised.read().value("SELECT count(stretch) FROM user_scores") == 0


@pytest.mark.slow
def test_a_group_is_listed_explained_and_decided_over_http(disguised, tmp_path):
    with serve(disguised, tmp_path) as api:
        [listed] = api.get("/queue/groups", params={"month": MONTH}).json()["items"]
        why = api.get("/explanations/group", params={"group_id": GROUP}).json()
        assert why["score"] == pytest.approx(listed["score"]) and "grid" in why["ties"][0]
        weeks = api.get("/queue/users", params={"month": MONTH}).json()["items"]
        assert {each["stretch_start"] for each in weeks} == {None, "2025-11-05T01:00:00Z"}
        ruling = {"group_id": GROUP, "verdict": "spam", "reason": "One grid"}
        refused = api.post("/decisions/groups", json=ruling | {"user_ids": ["anna"]})
        assert refused.status_code == 400 and "'anna'" in refused.json()["error"]
        done = api.post("/decisions/groups", json=ruling | {"user_ids": listed["user_ids"][1:]})
        assert (done.json()["decided"], done.json()["unit"]) == (19, "id")
