import io
import json
import os
import threading
from dataclasses import replace
from datetime import date, datetime

import pandas as pd
import pytest

from billing.bills import decide, exported, table
from botsieve.errors import BotsieveError
from botsieve.ingest.sources.uploads import keep_upload
from botsieve.models.registry import load_model, starter_card, store_model
from botsieve.review.cases import cases
from botsieve.review.decisions import decide_clicks, decide_user
from botsieve.review.search import find_clicks
from botsieve.scoring import score_month
from botsieve.settings import change_settings
from botsieve.upkeep import erasure
from botsieve.upkeep.erasure import apply_retention, digests_of, erase, erase_digests
from botsieve.workspace import Workspace
from botsieve.workspace.privacy import ErasedPeople, past_erasures
from botsieve.workspace.storage.copies import keep_safety_copy
from builders import clicks, store
from upkeep.shop import BOT, BOT_IP, NOVEMBER, shopper
from upkeep.traces import contents, traces

SPELLINGS = (BOT_IP, "3405803783", "zq-trawler")


def leave_files_behind(workspace):
    """What training, jobs, uploads, crashes and upgrades leave in a workspace."""
    starter = load_model(workspace, starter_card("users").model_id)
    own = {"model_id": "m1", "starter": False, "typical": {f"action_share:/people/{BOT}": 0.5}}
    store_model(workspace, replace(starter, card=starter.card.model_copy(update=own)))
    keep_upload(workspace, [("log.csv", io.BytesIO(BOT_IP.encode()))])
    workspace.stage("clicks", NOVEMBER, clicks(f"10:00 {BOT_IP} 1"))
    keep_safety_copy(workspace.path, "format-2")
    for name, text in {
        "models/m1/aanet.json": json.dumps({"vocabulary": {"actions": [f"/people/{BOT}"]}}),
        "jobs/1.json": json.dumps({"message": f"Line 2: {BOT_IP} cannot be read"}),
        "jobs/1.log": f"KeyError: {BOT!r}",
        "checkpoints/1/weeks/users": BOT,
        "importing/events-0": BOT,
        "spill-1/block.tmp": BOT,
        "scratch-1/export.csv": BOT,
    }.items():
        (workspace.path / name).parent.mkdir(parents=True, exist_ok=True)
        (workspace.path / name).write_text(text)


def bills(workspace):
    names = ("stores", "spam-ids", "adjustments", "adjusted-ids")
    return [exported(workspace, n, m).read_bytes() for n in names for m in (NOVEMBER, None)]


def test_a_byte_search_finds_nothing_and_no_bill_changes(shop, botsieve):
    leave_files_behind(shop)
    billed, spam, crawlers = bills(shop), table(shop, "spam"), table(shop, "crawlers")
    holders = {name.split("/")[name.startswith("data")] for name in traces(shop.path, *SPELLINGS)}
    assert holders >= {"catalogue.duckdb", "clicks", "requests", "click_flags", "user_scores"}
    assert holders >= {"rejected_rows", "closed_clicks", "closed_weeks", "closed_blocks", "models"}

    said = botsieve(shop, "erase", "--ip", "203.000.113.007", "--user", BOT)

    assert traces(shop.path, *SPELLINGS) == []
    assert said.startswith("Erased 2 addresses and user ids: 216 clicks, 100 requests and ")
    assert bills(shop) == billed
    for what, before, kept in (("spam", spam, "amount"), ("crawlers", crawlers, "period_start")):
        assert [row[kept] for row in table(shop, what)] == [row[kept] for row in before] != []
    assert exported(shop, "block-cidr", suffix=".txt").read_text() == ""
    snapshot = shop.read()
    assert snapshot.rows("SELECT actor, summary FROM audit WHERE action = 'erase'") == [
        ("analyst-1", said.splitlines()[0])
    ]
    assert snapshot.rows("SELECT count(*), max(lat) FROM requests") == [(121, 59.3)]
    assert snapshot.value("SELECT count(*) FROM clicks WHERE ip = $ip", ip=shopper(0)[1]) == 12
    assert snapshot.value("SELECT count(*) FROM clicks WHERE user_agent LIKE 'curl%'") == 0
    assert snapshot.value("SELECT count(*) FROM rejected_rows") == 1
    assert snapshot.rows("SELECT value FROM list_entries") == [("shopper-2",)]
    assert load_model(shop, "m1").card.model_id == "m1"


@pytest.mark.slow
def test_the_workspace_is_scored_and_reviewed_as_before(shop):
    scores = "SELECT click_id, score FROM click_scores ORDER BY ALL"
    before = shop.read().rows(scores)
    erase(shop, ips=[BOT_IP])
    score_month(shop)
    assert shop.read().rows(scores) == before
    assert cases(shop, NOVEMBER)["status"].iloc[0] == "confirmed"
    assert traces(shop.path, BOT_IP) == []


@pytest.fixture
def office(workspace):
    """Anna and Bo share an address, and Anna also has one at home. Store 42 is not user 42."""
    rows = ("10:00 192.0.2.1 42", "10:01 192.0.2.1 42", "10:02 192.0.2.9 42", "10:03 192.0.2.5 42")
    store(workspace, "clicks", clicks(*rows, user_id=["anna", "bo", "anna", "42"]))
    with workspace.write("test") as change:
        change.summary = "42 clicks by user 42, anna and user bo, at 192.0.2.1 and 192.0.2.9"
    return workspace


@pytest.mark.slow
@pytest.mark.parametrize(
    ("who", "rows", "summary"),
    [
        (
            {"user_ids": ["anna"]},
            ["(erased, erased)", "(192.0.2.1, bo)", "(erased, erased)", "(192.0.2.5, 42)"],
            "42 clicks by user 42, erased and user bo, at 192.0.2.1 and erased",
        ),
        (
            {"ips": ["192.0.2.1"]},
            ["(erased, erased)", "(erased, erased)", "(192.0.2.9, anna)", "(192.0.2.5, 42)"],
            "42 clicks by user 42, anna and user erased, at erased and 192.0.2.9",
        ),
        (
            {"user_ids": ["42"]},
            ["(192.0.2.1, anna)", "(192.0.2.1, bo)", "(192.0.2.9, anna)", "(erased, erased)"],
            "42 clicks by user erased, anna and user bo, at 192.0.2.1 and 192.0.2.9",
        ),
    ],
)
def test_what_only_the_person_used_goes_too_and_what_is_shared_stays(office, who, rows, summary):
    erase(office, **who)
    left = office.read().rows(
        r"SELECT regexp_replace((ip, user_id)::VARCHAR, '\w+\.erased', 'erased', 'g'), store_id "
        "FROM clicks"
    )
    assert left == [(row, "42") for row in rows]
    assert any(summary in entry for entry in contents(office.path)["audit"])


def test_a_job_erases_by_digest_alone(office):
    erase_digests(office, digests_of(office, [], ["anna"]))
    assert traces(office.path, "anna", "192.0.2.9") == []


def test_rows_that_only_name_the_person_are_counted_apart(office):
    assert erase(office, user_ids=["anna"]).summary == (
        "Erased 1 address or user id: 2 clicks, 0 requests and 0 other rows. "
        "Reworded 1 row that only named them."
    )


@pytest.mark.slow
@pytest.mark.parametrize("typed", ["Anna", "nobody"])
def test_an_id_that_matches_nothing_changes_nothing(office, botsieve, typed):
    copy, before = keep_safety_copy(office.path, "restore"), office.read().revision
    assert botsieve(office, "erase", "--user", typed).startswith("Warning: Nothing was erased")
    assert not erase_digests(office, digests_of(office, [], [typed])).carried_out
    assert (office.read().revision, past_erasures(office.path)) == (before, [])
    assert copy.exists()

    assert "1 of the 2 matched no row" in str(erase(office, user_ids=[typed, "bo"]))
    botsieve(office, "erase", "--user", "not-imported-yet", "--even-if-unknown")
    assert ErasedPeople(office.path).erased_at("not-imported-yet")


def test_what_erasure_cannot_change_is_named(office):
    change_settings(office, "import", {"trusted_proxies": "192.0.2.9"})
    (office.path / "my-export.csv").write_text("192.0.2.9")
    assert erase(office, ips=["192.0.2.9"]).remarks == [
        "The settings of import still name them: change those yourself.",
        "Not Botsieve's own files, so not searched: my-export.csv.",
    ]
    assert traces(office.path, "192.0.2.9") == ["catalogue.duckdb", "my-export.csv"]


@pytest.mark.parametrize(
    ("role", "who", "message"),
    [
        ("admin", {}, "Name whom"),
        ("admin", {"user_ids": [" "]}, "Name whom"),
        ("admin", {"ips": ["192.0.2"]}, "not an address"),
        ("analyst", {"user_ids": ["anna"]}, "takes the admin role"),
    ],
)
def test_a_refused_erasure_changes_nothing(office, role, who, message):
    before = office.read().revision
    with pytest.raises(BotsieveError, match=message):
        erase(Workspace(office.path, "someone", role), **who)
    assert office.read().revision == before


@pytest.mark.slow
def test_erasure_waits_for_a_running_job_and_keeps_what_is_written_meanwhile(office):
    def write_meanwhile(share, activity):
        if activity.startswith("Rewriting"):
            decide(office, ["2025-11-03-0"], "ham", "Cleared anna")
        waiting.set()

    waiting = threading.Event()
    options = {"user_ids": ["anna"], "progress": write_meanwhile}
    erasing = threading.Thread(target=erase, args=[office], kwargs=options)
    with office.turn("some new kind of job"):
        erasing.start()
        waiting.wait()
        store(office, "clicks", clicks("11:00 192.0.2.9 42", user_id="anna", click_id="late"))
    erasing.join()
    assert traces(office.path, "anna") == []
    assert office.read().count("clicks") == 5
    assert office.read().rows("SELECT click_id FROM click_verdicts") == [("2025-11-03-0",)]


def test_rows_that_were_staged_before_an_erasure_cannot_be_listed_after_it(office):
    part = office.stage("clicks", NOVEMBER, clicks("11:00 192.0.2.9 42", user_id="anna"))
    erase(office, user_ids=["anna"])
    with pytest.raises(BotsieveError, match="Try again"), office.write("test") as change:
        change.list_parts([part])


@pytest.mark.slow
def test_a_page_drawn_before_an_erasure_cannot_bring_the_person_back(office):
    shown = find_clicks(office, NOVEMBER, "ip = 192.0.2.1")
    erase(office, user_ids=["anna"])
    with pytest.raises(BotsieveError, match="just been erased"):
        decide_clicks(office, shown, "spam", "Bot")
    with pytest.raises(BotsieveError, match="just been erased"):
        decide_user(office, "anna", [date(2025, 11, 3)], "spam", "Bot")
    assert decide_clicks(office, shown[["click_id", "time"]], "spam", "Bot").decided == 2
    assert traces(office.path, "anna") == []


def on_day(monkeypatch, *day):
    monkeypatch.setattr(erasure, "now", lambda: datetime(*day))


@pytest.mark.slow
def test_retention_erases_whole_months_once_they_are_old_enough(shop, botsieve, monkeypatch):
    assert "kept for good" in botsieve(shop, "retention")
    gone = clicks("22:59 198.51.100.9 1", day="2025-10-31", user_id="october-only")
    store(shop, "clicks", pd.concat([gone, clicks("23:00 198.51.100.8 1", day="2025-10-31")]))
    with shop.write("test") as change:
        change.summary = "Looked at october-only"
    change_settings(shop, "privacy", {"keep_months": 2})
    on_day(monkeypatch, 2025, 12, 31, 22, 59)
    assert apply_retention(shop) == "Nothing personal is left from before 2025-10-01."

    on_day(monkeypatch, 2025, 12, 31, 23)
    assert "personal data from before 2025-11-01: 349 clicks" in botsieve(shop, "retention")
    assert traces(shop.path, "october-only", "198.51.100.9") == []
    named = "SELECT DISTINCT month_of(time) FROM {} WHERE ip NOT LIKE '%.erased'"
    assert [shop.read().rows(named.format(t)) for t in ("clicks", "requests")] == [
        [(NOVEMBER,)]
    ] * 2
    assert traces(shop.path, "198.51.100.8") != []
    assert apply_retention(shop) == "Nothing personal is left from before 2025-11-01."


@pytest.mark.slow
def test_retention_leaves_only_the_bills_and_the_lists_in_force(shop, monkeypatch):
    billed = bills(shop)
    (job := shop.path / "jobs" / "1.log").parent.mkdir()
    job.write_text("198.51.100.1")
    os.utime(job, (0, 0))
    change_settings(shop, "privacy", {"keep_months": 1})
    on_day(monkeypatch, 2100, 1, 1)
    apply_retention(shop)
    everyone = [name for n in range(40) for name in shopper(n) if name != "shopper-2"]
    assert traces(shop.path, BOT, "198.51.100.1", *everyone) == []
    assert traces(shop.path, BOT_IP, "shopper-2") == ["catalogue.duckdb"]
    assert bills(shop) == billed
