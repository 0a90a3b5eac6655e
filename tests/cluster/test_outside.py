import json
import shutil
from datetime import date

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from botsieve.cluster import user_extract
from botsieve.cluster.outside import score_logs
from botsieve.errors import BotsieveError
from botsieve.models.clicks.explaining import explain_clicks
from botsieve.models.registry import active_card, load_model, set_threshold, store_model
from botsieve.models.users.explaining import explain_user
from botsieve.review.cases import cases
from botsieve.review.list_changes import add_entry
from botsieve.review.queue import queued_clicks
from botsieve.review.spot_checks import spot_check
from botsieve.review.user_queue import user_queue
from botsieve.settings import change_settings
from botsieve.upkeep.erasure import erase
from botsieve.users.comparison import ordinary_user
from botsieve.users.trail import load_trail
from botsieve.workspace import Workspace

pytestmark = pytest.mark.slow

NOVEMBER, MONDAY = "2025-11", date(2025, 10, 27)


@pytest.fixture(scope="module")
def extracted(processes, logs, alone, tmp_path_factory):
    """After `alone`, so that the workers find Numba's code compiled."""
    workspace = Workspace(tmp_path_factory.mktemp("extracted"), actor="set-up")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(user_extract, "ORDINARY_USERS", 20)
        score_logs(workspace, "clicks", processes.fill_up(), [logs / "clicks"])
        score_logs(workspace, "users", processes.fill_up(), [logs / "requests"])
    return workspace


@pytest.fixture
def extract(extracted, tmp_path):
    return Workspace(shutil.copytree(extracted.path, tmp_path / "extract"), actor="analyst-1")


def same(sql, ours, theirs, **arguments):
    ours, theirs = (workspace.read().frame(sql, **arguments) for workspace in (ours, theirs))
    assert len(theirs)
    assert_frame_equal(ours, theirs, check_exact=True)


def tiny(folder, name, *lines, **columns):
    """A Parquet log: `tiny(folder, "a", "2025-11-03T10:00 192.0.2.1")`."""
    rows = pd.DataFrame([line.split() for line in lines], columns=["time", "ip"])
    folder.mkdir(exist_ok=True)
    rows.assign(**columns).to_parquet(folder / f"{name}.parquet")
    return folder


def test_the_queue_of_clicks_is_that_of_the_whole_logs(extracted, alone):
    for table in "click_flags", "click_values":
        same(f"FROM {table} ORDER BY ALL", extracted, alone)
    for month in "2025-10", NOVEMBER:
        assert_frame_equal(cases(extracted, month), cases(alone, month))
        flagged = queued_clicks(alone, month)
        assert explain_clicks(extracted, flagged).reasons == explain_clicks(alone, flagged).reasons


def test_all_clicks_of_flagged_sources_come_back_and_no_others(extracted, alone):
    theirs = """
        FROM clicks JOIN click_scores USING (click_id, time)
        WHERE (ip, month_of(time)) IN (SELECT (ip, month_of(time)) FROM click_flags)
            OR user_id IS NOT NULL
            AND (user_id, month_of(time)) IN (SELECT (user_id, month_of(time)) FROM click_flags)
        ORDER BY click_id
    """
    same(theirs, extracted, alone)
    kept, flagged = (
        extracted.read().count("clicks"),
        "SELECT count(DISTINCT click_id) FROM click_flags",
    )
    assert alone.read().value(flagged) < kept == len(alone.read().frame(theirs))
    assert kept < alone.read().count("clicks") / 2


def test_flagged_users_come_back_with_their_trails_and_a_few_to_compare_with(extracted, alone):
    snapshot = extracted.read()
    kept = snapshot.arrow("SELECT user_id FROM user_scores")
    same(
        "FROM user_scores SEMI JOIN kept USING (user_id) ORDER BY ALL", extracted, alone, kept=kept
    )
    requests = "SELECT * EXCLUDE (params) FROM requests SEMI JOIN kept USING (user_id) ORDER BY ALL"
    same(requests, extracted, alone, kept=kept)
    assert snapshot.value("SELECT count(DISTINCT user_id) FROM requests") == len(kept)
    assert 20 <= snapshot.value("SELECT count(*) FROM user_scores WHERE NOT flagged") < 24

    queue = user_queue(snapshot, NOVEMBER)
    assert_frame_equal(queue, user_queue(alone.read(), NOVEMBER))
    assert "Group, 20 ids" in list(queue["flagged_as"])
    suspect, made = queue[queue["group_id"].isna()].iloc[0][["user_id", "requests"]]
    assert len(load_trail(snapshot, suspect, MONDAY).requests) == made
    assert explain_user(extracted, suspect, MONDAY).reasons
    assert ordinary_user(snapshot, suspect, MONDAY)


def test_status_says_of_how_much_it_is_an_extract(botsieve, extracted, alone):
    clicks, requests = map(alone.read().count, ["clicks", "requests"])
    status = json.loads(botsieve(extracted, "status", "--json"))
    assert status["extracted_from"] == {"clicks": clicks, "requests": requests}
    assert status["simulated"]
    assert f"An extract: {status['clicks']:,} of {clicks:,} clicks" in botsieve(extracted, "status")
    assert "extract" not in botsieve(alone, "status").partition("\n")[2]


def test_decisions_are_exported_and_outlast_logs_that_no_longer_flag_them(
    botsieve, extract, scheduler, tmp_path
):
    ip = queued_clicks(extract, NOVEMBER)["ip"].mode()[0]
    user = user_queue(extract.read(), NOVEMBER)["user_id"][0]
    for source in ["--ip", ip], ["--user", user]:
        botsieve(extract, "decide", "spam", *source, "--month", NOVEMBER, "--reason", "Bot")

    def exported(what):
        said = botsieve(extract, "export", what, "--output", tmp_path / "export.csv")
        assert "An extract" in said
        return pd.read_csv(tmp_path / "export.csv")

    spam = exported("spam")
    assert ip in set(spam["ip"]) and set(exported("crawlers")["user_id"]) == {user}
    others = ["2025-11-01T10:00 192.0.2.1", "2025-11-02T10:00 192.0.2.2"]
    score_logs(
        extract, "clicks", scheduler, [tiny(tmp_path / "logs", "a", *others, simulated=True)]
    )
    assert queued_clicks(extract, NOVEMBER).empty and len(queued_clicks(extract, "2025-10"))
    assert_frame_equal(exported("spam"), spam)


@pytest.mark.parametrize(
    "command",
    [
        "score clicks",
        "score users --month 2025-11",
        "score clicks --scheduler {scheduler}",
        "train clicks",
        "train users",
        "models drift clicks --month 2025-11",
        "checklist --month 2025-11",
        "close --month 2025-11",
        "challenges draw --output {out}.csv",
        "import clicks {logs}",
        "export stores --output {out}.csv",
        "export click-features --output {out}.csv",
        "export evidence --month 2025-11 --store 1 --output {out}.html",
    ],
)
def test_what_would_be_wrong_on_an_extract_is_refused(
    command, botsieve, extracted, logs, scheduler
):
    revision, places = extracted.read().revision, {"logs": logs / "clicks", "out": logs / "out"}
    with pytest.raises(BotsieveError, match="This one holds an extract"):
        botsieve(extracted, *(w.format(scheduler=scheduler, **places) for w in command.split()))
    assert extracted.read().revision == revision


def test_nothing_is_reckoned_from_the_missing_clicks(extracted):
    unflagged = extracted.read().frame("FROM clicks ANTI JOIN click_flags USING (click_id) LIMIT 1")
    with pytest.raises(BotsieveError, match="Explaining a click that was not flagged"):
        explain_clicks(extracted, unflagged)
    with pytest.raises(BotsieveError, match="A spot check"):
        spot_check(extracted, NOVEMBER)
    assert extracted.may("decide") and not extracted.may("close month")


def test_an_extract_mixes_with_nothing_else(unscored, extract, logs, scheduler, tmp_path):
    with pytest.raises(BotsieveError, match="holds imported logs"):
        score_logs(unscored, "clicks", scheduler, [logs / "clicks"])
    own = tiny(tmp_path / "own", "a", "2025-12-01T10:00 192.0.2.1")
    with pytest.raises(BotsieveError, match="never share a workspace"):
        score_logs(extract, "clicks", scheduler, [own])


def test_a_month_is_not_replaced_by_a_part_of_itself(extract, scheduler, tmp_path):
    before = extract.read().parts("clicks")
    lines = "2025-11-02T10:00 192.0.2.1", "2025-12-01T10:00 192.0.2.1"
    later = tiny(tmp_path / "later", "a", *lines, simulated=True)
    with pytest.raises(BotsieveError, match="2025-11-01, which these logs lack"):
        score_logs(extract, "clicks", scheduler, [later])
    assert "2025-12: 1 click scored" in score_logs(extract, "clicks", scheduler, [later], "2025-12")
    assert extract.read().parts("clicks") == before


def test_every_row_is_accounted_for(botsieve, workspace, scheduler, tmp_path):
    """The files overlap, and the denied address comes back although nothing else flags it."""
    first, both = "2025-11-03T10:00 192.0.2.1", "2025-11-04T10:00 192.0.2.2"
    tiny(tmp_path / "logs", "a", first, both)
    folder = tiny(tmp_path / "logs", "b", both, "2025-11-20T10:00 192.0.2.3", "never 192.0.2.4")
    (folder / "_SUCCESS").touch()
    (scratch := tmp_path / "scratch").mkdir()
    add_entry(workspace, "deny", "address", "192.0.2.2", "Known")
    options = "--scheduler", scheduler, "--scratch", scratch, "--zone", "UTC"
    said = botsieve(workspace, "score", "clicks", *options, "--logs", *folder.iterdir())
    assert "5 rows read = 3 used + 1 duplicates + 1 rejected + 0 skipped" in said
    assert "An extract: 1 of 3 clicks." in said
    [click] = queued_clicks(workspace, NOVEMBER).itertuples()
    assert (click.ip, str(click.time)) == ("192.0.2.2", "2025-11-04 10:00:00")
    assert not list(scratch.iterdir())


def test_files_that_reuse_ids_are_refused(workspace, scheduler, tmp_path):
    for day in "03", "20":
        line = f"2025-11-{day}T10:00 192.0.2.1"
        folder = tiny(tmp_path / "logs", day, line, click_id=1, user_agent="Googlebot/2.1")
    with pytest.raises(BotsieveError, match="Several clicks have the id '1'"):
        score_logs(workspace, "clicks", scheduler, [folder])
    assert not workspace.read().count("log_totals")


def test_identities_are_hashed_and_the_erased_stay_out(workspace, scheduler, tmp_path):
    lines = "2025-11-03T10:00 192.0.2.1", "2025-11-03T11:00 192.0.2.2"
    folder = tiny(tmp_path / "logs", "a", *lines, user_agent="Googlebot/2.1")
    change_settings(workspace, "privacy", {"hash_identities": True})
    score_logs(workspace, "clicks", scheduler, [folder])
    kept, erased = (workspace.read().as_stored(line.split()[1]) for line in lines)
    assert workspace.read().rows("SELECT ip FROM clicks ORDER BY time") == [(kept,), (erased,)]

    erase(workspace, ips=["192.0.2.2"])
    assert "1 skipped" in score_logs(workspace, "clicks", scheduler, [folder])
    assert workspace.read().rows("SELECT ip FROM clicks") == [(kept,)] != [("192.0.2.1",)]


def test_a_model_comes_from_another_workspace(workspace, scheduler, tmp_path):
    other, folder = Workspace(tmp_path / "other"), tmp_path / "logs"
    tiny(folder, "a", "2025-11-03T10:00 192.0.2.1")
    with pytest.raises(BotsieveError, match="no model of its own"):
        score_logs(workspace, "clicks", scheduler, [folder], model_from=other.path)

    starter = load_model(other, active_card(other, "clicks").model_id)
    card = starter.card.model_copy(update={"model_id": "own", "starter": False})
    store_model(other, type(starter)(card, starter.predictor))
    set_threshold(other, "own", 1e-12)
    score_logs(workspace, "clicks", scheduler, [folder], model_from=other.path)
    assert workspace.read().rows("SELECT cause, model_id FROM click_flags") == [("model", "own")]
