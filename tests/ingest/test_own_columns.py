"""Where a click came from, and the columns that the user keeps."""

import pandas as pd
import pytest

from botsieve import export, score_month
from botsieve.errors import BotsieveError
from botsieve.ingest.history import take_back
from botsieve.review.sources import decide_source
from botsieve.settings import change_settings
from botsieve.upkeep.backup import restore
from botsieve.upkeep.erasure import apply_retention, erase
from botsieve.workspace import Workspace
from botsieve.workspace.own_columns import own_columns
from botsieve.workspace.storage import migrations
from ingest.logs import combined, csv
from upkeep.released import FOLDER
from upkeep.traces import traces

TAGS = ["publisher", "campaign", "utm_source", "utm_campaign"]
TABLE = csv(
    "time,ip,user_id,store_id,partner,utm_content,JA4,Session id,status",
    "2015-11-03 10:00:01,192.0.2.1,shopper-1,a,friend-of-shopper-1,for-shopper-1,t13d,first-key,ok",
    "2015-11-03 10:00:02,192.0.2.2,shopper-2,a,blog,banner,,second-key,held",
    "2015-11-03 10:00:03,192.0.2.3,shopper-3,a,blog,banner,,,",
)


def own(workspace):
    return [row for (row,) in workspace.read().rows("SELECT own FROM clicks ORDER BY time")]


@pytest.mark.parametrize(
    ("given", "tags"),
    [
        ({"Affiliate ID": "12.0", "utm_campaign": "fall"}, ["12", "fall", None, "fall"]),
        ({"campaign_id": "7", "utm_campaign": "fall"}, [None, "7", None, "fall"]),
        ({"url": "/a?UTM_Source=a+b%26c&aff_id=9#x"}, ["9", None, "a b&c", None]),
        ({"url": "/a?utm_campaign=h%F6st&not_utm_source=x"}, [None, "h%F6st", None, "h%F6st"]),
        ({"url": "/a?partner=url&utm_source=", "publisher": "own"}, ["own", None, None, None]),
        ({"url": "/go", "landing_page": "/?utm_source=in"}, [None, None, "in", None]),
        ({"referrer": "https://a.example/?utm_source=x"}, [None, None, "x", None]),
        (
            {"url": "https://a.example/go", "referrer": "https://a.example/?utm_source=x"},
            [None, None, "x", None],
        ),
        ({"url": "/go", "referrer": "https://other.example/?utm_source=x"}, [None] * 4),
        ({"channel": "organic"}, [None] * 4),
    ],
)
def test_sources_are_read_from_columns_and_from_the_clicks_own_urls(read, given, tags):
    row = {"time": "2025-11-03 10:00:01", "ip": "192.0.2.1", "store_id": "a", **given}
    [click] = read(csv(",".join(row), ",".join(row.values()))).rows.to_pylist()
    assert [click[name] for name in TAGS] == tags


def test_a_servers_log_has_them_too(read):
    log = combined(request="GET /p?utm_source=mail HTTP/1.1") + combined(second=9)
    assert read(log).rows["utm_source"].to_pylist() == ["mail", None]


@pytest.mark.slow
def test_kept_columns_are_stored_and_remembered_until_told_otherwise(workspace, load):
    report = load(TABLE, keep=["ja4", "review=status", "user_id"])
    assert own(workspace) == [{"ja4": "t13d", "review": "ok"}, {"review": "held"}, None]
    assert own_columns(workspace.read()) == ["ja4", "review"]
    assert {"Columns not used: Session id.", "Columns kept: ja4, review."} <= {*report.remarks}

    load(TABLE.replace("11-03", "11-04"))
    load(TABLE.replace("11-03", "11-05"), keep=["JA4"])
    load(TABLE.replace("11-03", "11-06"), keep=[])
    load(TABLE.replace("11-03", "11-07"))
    assert own(workspace)[3::3] == [{"ja4": "t13d", "review": "ok"}, {"ja4": "t13d"}, None, None]


@pytest.mark.slow
def test_a_second_import_adds_a_column_to_the_stored_clicks_and_can_be_taken_back(workspace, load):
    load(TABLE, keep=["ja4"])
    before = workspace.read().rows("FROM clicks")
    again = load(TABLE, keep=["ja4", "Session id"])
    assert (again.loaded, again.completed) == (0, 2)
    assert own(workspace)[0] == {"ja4": "t13d", "Session id": "first-key"}
    take_back(workspace, again.import_id)
    assert workspace.read().rows("FROM clicks") == before
    assert own_columns(workspace.read()) == ["ja4"]
    assert load(TABLE, keep=["ja4"]).completed == 0


@pytest.mark.parametrize(
    ("keep", "message"),
    [
        (["ja5"], "has no column ja5 to keep. Its columns are: time, ip"),
        (["status"], "of its own called status. .* as in own_status=status"),
        (["Hour=JA4"], "of its own called Hour"),
        (["x=JA4", "X=status"], "Both JA4 and status would be kept as x"),
    ],
)
def test_what_cannot_be_kept_is_refused(read, keep, message):
    with pytest.raises(BotsieveError, match=message):
        read(TABLE, keep=keep)


def test_a_name_may_hold_anything(read):
    table = csv('time,ip,"a=b\'s ""x"" ö"', "2025-11-03 10:00:01,192.0.2.1,NA")
    name = 'a=b\'s "x" ö'
    assert read(table, keep=[name]).rows["own"].to_pylist() == [[(name, "NA")]]


def test_hashing_covers_them(workspace, load):
    change_settings(workspace, "privacy", {"hash_identities": True, "plain_columns": "JA4"})
    load(TABLE, keep=["ja4", "Session id"])
    hashed = workspace.read().as_stored("first-key")
    assert own(workspace)[::2] == [{"ja4": "t13d", "Session id": hashed}, None]
    assert traces(workspace.path, "shopper-1", "first-key", "second-key") == []


@pytest.mark.slow
def test_erasure_and_retention_cover_them_and_leave_the_publishers_totals(workspace, load):
    load(TABLE.replace("blog,banner,,,", "via-shopper-3,banner,,,"), keep=["Session id"])
    erase(workspace, user_ids=["shopper-1"])
    assert traces(workspace.path, "shopper-1", "first-key") == []
    assert own(workspace) == [None, {"Session id": "second-key"}, None]

    change_settings(workspace, "privacy", {"keep_months": 12})
    apply_retention(workspace)
    assert traces(workspace.path, "shopper-2", "shopper-3", "second-key", "banner") == []
    assert workspace.read().value("SELECT list(publisher) FROM clicks") == [None, "blog", None]


@pytest.mark.slow
def test_they_end_the_exports_of_clicks(workspace, load, tmp_path):
    load(TABLE, keep=["reason=status", 'a "b"=JA4'])
    score_month(workspace)
    decide_source(workspace, "2015-11", "spam", "Paid", ip="192.0.2.1", everything=True)
    export(workspace, "spam", tmp_path / "spam.parquet", "2015-11")
    export(workspace, "click-scores", tmp_path / "scores.parquet", "2015-11")
    [spam] = pd.read_parquet(tmp_path / "spam.parquet").to_dict("records")
    assert list(spam.items())[-5:] == [
        ("currency", "SEK"),
        ("publisher", "friend-of-shopper-1"),
        ("utm_content", "for-shopper-1"),
        ('a "b"', "t13d"),
        ("own_reason", "ok"),
    ]
    scores = pd.read_parquet(tmp_path / "scores.parquet")
    assert scores["reason"].fillna("").tolist() == ["ok", "held", ""]


@pytest.mark.slow
def test_the_upgrade_reads_sources_from_the_stored_urls(tmp_path, monkeypatch):
    def tag_the_urls(database, swap):
        for (path,) in database.execute(
            "SELECT path FROM parts WHERE table_name = 'clicks'"
        ).fetchall():
            rows = pd.read_parquet(swap.root / path, dtype_backend="pyarrow")
            rows.assign(url="/p?aff_id=7&utm_campaign=a+b").to_parquet(
                swap.replacement(swap.root / path)
            )
        migrations._to_format_3(database, swap)

    monkeypatch.setattr(migrations, "STEPS", [None, tag_the_urls, *migrations.STEPS[2:]])
    restore(old := Workspace(tmp_path / "old"), FOLDER / "format-2.zip")
    tags = old.read().rows(f"SELECT DISTINCT {', '.join(TAGS)}, own FROM clicks")
    assert tags == [("7", "a b", None, "a b", None)]
