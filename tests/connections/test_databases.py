import sys
import traceback
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import pytest

import servers
from billing.bills import NOVEMBER, decide, november
from botsieve import BotsieveError, ImportOptions, Workspace, export, import_clicks, undo
from botsieve.ingest.history import take_back
from botsieve.ingest.sources import database as reading
from botsieve.ingest.sources.bookmarks import Bookmark, newest
from botsieve.workspace.access.roles import NotAllowed
from review.flagging import scored, visits
from servers import PASSWORD, Line, holds, run

TABLE = ImportOptions(table="hits", zone="UTC")
SERVERS = [pytest.param(name, marks=pytest.mark.slow) for name in ("postgresql", "mariadb")]


@pytest.fixture(scope="module")
def mariadb():
    with servers.mariadb() as url:
        yield url


@pytest.fixture
def sqlite(tmp_path):
    return f"sqlite:///{tmp_path}/shop.db"


@pytest.fixture(params=["sqlite", *SERVERS])
def url(request):
    url = request.getfixturevalue(request.param)
    clock = "DATETIME" if request.param == "mariadb" else "TIMESTAMP"
    columns = (
        f"id INTEGER, clicked_at {clock}, ip VARCHAR(40), store VARCHAR(40), cpc DECIMAL(6, 3)"
    )
    run(
        url,
        "DROP TABLE IF EXISTS hits",
        "DROP TABLE IF EXISTS spam",
        f"CREATE TABLE hits ({columns})",
    )
    return url


def add(url, *rows, store="Å's"):
    for number, time in rows:
        insert = "INSERT INTO hits VALUES (:n, :time, '192.0.2.1', :store, 1.234)"
        run(url, insert, n=number, time=f"2025-11-{time}:00:00", store=store)


def test_an_import_goes_on_where_the_last_stopped_and_takes_in_late_rows(workspace, url):
    add(url, (1, "01 10"), (2, "10 10"), (2, "10 10"))
    assert import_clicks(workspace, url, TABLE).loaded == 3
    add(url, (3, "09 08"), (4, "11 10"))
    second = import_clicks(workspace, url, TABLE)
    assert (second.read, second.loaded, second.duplicates) == (4, 2, 2)
    first = workspace.read().rows("SELECT time, store_name, price FROM clicks ORDER BY time")[0]
    assert first == (datetime(2025, 11, 1, 10), "Å's", Decimal("1.234"))
    assert holds(workspace.path, PASSWORD) == []


@pytest.mark.slow
def test_a_take_back_is_read_again_and_a_query_is_left_as_it_is(workspace, url):
    query = "SELECT * FROM hits WHERE store NOT LIKE '%:a%' -- no tests\n;"
    options = ImportOptions(query=query, overlap_hours=0)
    for day in (1, 10, 20):
        add(url, (day, f"{day:02} 10"))
        add(url, (day, f"{day:02} 11"), store="test :a")
        assert import_clicks(workspace, url, options).loaded == 1
    take_back(workspace, 2)
    assert import_clicks(workspace, url, options).loaded == 1
    assert import_clicks(workspace, url, options).read == 1


@pytest.mark.parametrize("url", SERVERS, indirect=True)
def test_a_connection_lost_midway_stores_nothing_either_way(workspace, url, monkeypatch):
    monkeypatch.setattr(reading, "_BATCH_ROWS", 1)
    add(url, (1, "01 10"), (2, "02 10"))
    add(url, (3, "03 10"), store="the last")
    november(workspace)
    decide(workspace, "a")
    export(workspace, "spam", url, table="spam")
    decide(workspace, "b", reason="the last")
    revision = workspace.read().revision
    with Line(url) as line:
        line.breaks_at = b"the last"
        with pytest.raises(BotsieveError, match="failed, and nothing was changed"):
            import_clicks(workspace, line.url, TABLE)
        with pytest.raises(BotsieveError, match="failed, and nothing was changed"):
            export(workspace, "spam", line.url, table="spam")
    assert workspace.read().revision == revision
    assert run(url, "SELECT click_id FROM spam") == [("a",)]


def test_a_table_follows_the_decisions_month_by_month(workspace, url):
    november(workspace)
    scored(workspace, visits(1, start="2025-10-03").assign(click_id="007"))
    decide(workspace, ["007", "a"])
    slip = decide(workspace, "b")
    for month in ("2025-10", NOVEMBER, NOVEMBER):
        export(workspace, "spam-ids", url, month, table="spam", audited=True)
    assert run(url, "SELECT click_id FROM spam ORDER BY 1") == [("007",), ("a",), ("b",)]
    undo(workspace, slip)
    export(workspace, "spam-ids", url, NOVEMBER, table="spam")
    assert run(url, "SELECT click_id, export_month FROM spam ORDER BY 1") == [
        ("007", "2025-10"),
        ("a", NOVEMBER),
    ]
    add(url, (1, "01 10"))
    for what, table in ("spam-ids", "hits"), ("stores", "spam"):
        with pytest.raises(BotsieveError, match="not made by this export"):
            export(workspace, what, url, table=table)
    assert len(run(url, "SELECT * FROM hits")) == 1 and holds(workspace.path, PASSWORD) == []


@pytest.mark.slow
@pytest.mark.parametrize("secret", ["wrong-word", "wrong@word", "wrong/word", "${SHOP_PASSWORD}"])
def test_no_error_repeats_a_password(workspace, postgresql, secret, monkeypatch):
    monkeypatch.setenv("SHOP_PASSWORD", "wrong-word")
    with pytest.raises(BotsieveError) as refused:
        import_clicks(workspace, postgresql.replace(PASSWORD, secret), TABLE)
    told = "".join(traceback.format_exception(refused.value))
    assert "wrong" not in told and "word@" not in told.replace("password@", "")


@pytest.mark.parametrize(
    ("place", "options", "message"),
    [
        ("sqlite:///{}/none.db", TABLE, "no SQLite file"),
        ("sqlite:///{}/none.db", ImportOptions(), "by a query or by a table"),
        ("{}", TABLE, "goes with a database's URL"),
        ("ftp://me:secret@127.0.0.1/logs", TABLE, "^ftp://127.0.0.1/logs is no kind of place"),
        ("postgresql://me:${{UNSET}}@127.0.0.1:1/a", TABLE, "not set in the environment"),
        ("mysql://127.0.0.1:1/a", TABLE, r'pip install "\.\[mysql\]"'),
        ("gs://logs/a.csv", ImportOptions(), r'pip install "\.\[gcs\]"'),
        ("s3://me:secret@logs/a.csv", ImportOptions(), "^A bucket's URL cannot hold"),
    ],
)
def test_a_mistake_is_named(workspace, tmp_path, monkeypatch, place, options, message):
    for driver in ("pymysql", "gcsfs"):
        monkeypatch.setitem(sys.modules, driver, None)
    with pytest.raises(BotsieveError, match=message):
        import_clicks(workspace, place.format(tmp_path), options)


def test_only_an_admin_reaches_a_database(workspace, sqlite):
    analyst = Workspace(workspace.path, "analyst-2", "analyst")
    with pytest.raises(NotAllowed):
        import_clicks(analyst, sqlite, TABLE)
    with pytest.raises(NotAllowed):
        export(analyst, "spam", sqlite, table="spam")


@pytest.mark.parametrize(
    ("values", "bound"),
    [
        ([datetime(2025, 11, 3, 10), None, datetime(2099, 1, 1)], datetime(2025, 11, 3, 9)),
        ([datetime.fromisoformat("2025-11-03T11+01")], datetime(2025, 11, 3, 9, tzinfo=UTC)),
        ([date(2025, 11, 3)], date(2025, 11, 2)),
        (["2025-11-03T10:00:00-08:00", "soon"], "2025-11-02"),
        ([1_762_164_000, Decimal("17.5")] * 2 + [1_762_164_000], 1_762_160_400),
        ([1_762_164_000_000], 1_762_160_400_000),
        (["03/11/2025 10:00"], None),
        ([20251103], None),
        ([None], None),
    ],
)
def test_a_bookmark_is_in_the_columns_own_form(values, bound):
    if not (found := newest(values)):
        assert bound is None
        return
    mark = Bookmark(source="", column="", form=found[0], since=None, until=found[1])
    assert mark.bound(timedelta(hours=1)) == bound


@pytest.mark.slow
def test_rows_out_of_order_and_other_options_neither_lose_nor_double_a_row(workspace, sqlite):
    insert = "INSERT INTO hits VALUES ({}, '192.0.2.1', 'gold', {})".format
    run(sqlite, "CREATE TABLE hits (time, ip, segment, added)")
    run(sqlite, *(insert(*[f"'2025-11-{day} 10:00:05'"] * 2) for day in ("01", "20")))
    options = ImportOptions(table="hits", cursor="added")
    import_clicks(workspace, sqlite, options)
    run(
        sqlite, insert("'2025-11-02 10:00:05'", "NULL"), insert("'2025-11-03 10:00:05'", 1762164005)
    )
    assert import_clicks(workspace, sqlite, options).loaded == 2
    assert (
        import_clicks(
            workspace, sqlite, options.model_copy(update={"keep": ("segment",)})
        ).completed
        == 4
    )
    with pytest.raises(BotsieveError, match="would count twice"):
        import_clicks(workspace, sqlite, options.model_copy(update={"zone": "UTC"}))
    assert workspace.read().count("clicks") == 4
