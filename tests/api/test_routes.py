"""Every route, on one real server with a slice of the simulated sample."""

import io
import json
import re
import shutil
from datetime import date
from http.client import HTTPConnection

import numpy as np
import pandas as pd
import pytest

from api.calling import bearer, finished, refusal, serve
from botsieve.errors import BotsieveError
from botsieve.exports.export import export
from botsieve.ingest.load import import_clicks, import_requests
from botsieve.models.cards import Model
from botsieve.models.registry import activate_model, active_card, load_model, store_model
from botsieve.scoring import score_month
from botsieve.settings import change_settings
from botsieve.workspace import Workspace
from botsieve.workspace.access.tokens import create_token
from browser.driving import ROOT

MONTH = {"month": "2025-11"}


def sampled(table, clock, first, last):
    rows = pd.concat(
        pd.read_parquet(ROOT / f"sample_data/{table}-2025-{m}.parquet") for m in (10, 11)
    )
    return rows[(rows[clock] >= first) & (rows[clock] < last)]


def as_file(rows, name="posted.parquet"):
    return {"file": (name, rows.to_parquet(index=False))}


def saved(rows, folder):
    rows.to_parquet(file := folder / "rows.parquet", index=False)
    return [file]


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("api")
    workspace = Workspace(folder / "workspace", "set-up")
    import_clicks(
        workspace, saved(sampled("clicks", "tidpunkt", "2025-10-30", "2025-11-05"), folder)
    )
    import_requests(
        workspace, saved(sampled("requests", "time", "2025-11-01", "2025-11-06"), folder)
    )
    score_month(workspace)
    return workspace


@pytest.fixture(scope="module")
def api(stored):
    with serve(stored, stored.path.parent) as client:
        yield client


@pytest.fixture(scope="module")
def tokens(stored):
    return {role: bearer(create_token(stored, role, role)) for role in ("viewer", "analyst")}


@pytest.fixture
def twin(stored, tmp_path):
    return Workspace(shutil.copytree(stored.path, tmp_path / "twin"))


def files_of(workspace):
    files = (file for file in workspace.path.rglob("*") if file.parent.name != "locks")
    return {file: file.stat().st_mtime_ns for file in files if file.is_file()}


@pytest.mark.slow
def test_posted_clicks_score_as_if_imported_and_are_not_stored(api, stored, twin, tmp_path, tokens):
    # Stored clicks on both sides of a month's end, and new ones.
    posted = sampled("clicks", "tidpunkt", "2025-10-31 20:00", "2025-11-06")
    before = files_of(stored)
    answer = api.post("/score/clicks", files=as_file(posted), headers=tokens["viewer"]).json()
    api.get("/status")  # by now the request's folder is gone
    assert files_of(stored) == before

    report = import_clicks(twin, saved(posted, tmp_path))
    assert report.duplicates > 1000 and report.loaded > 1000
    score_month(twin)
    imported = twin.read().frame(
        """
        SELECT click_id, score,
            if(click_id IN (SELECT click_id FROM click_flags WHERE cause = 'model'), 'spam', 'ham')
                AS verdict
        FROM click_scores WHERE click_id IN (SELECT click_id::VARCHAR FROM posted)
        ORDER BY time, click_id
        """,
        posted=posted[["click_id"]],
    )
    assert len(imported) == len(posted) and set(imported["verdict"]) == {"spam", "ham"}
    items = pd.DataFrame(answer["items"])
    pd.testing.assert_frame_equal(
        items[list(imported)], imported, check_dtype=False, atol=0, rtol=1e-6
    )
    assert (answer["read"], answer["starter"], answer["simulated"]) == (len(posted), True, True)


@pytest.mark.slow
def test_posted_requests_score_as_if_imported_and_are_not_stored(api, stored, twin, tmp_path):
    posted = sampled("requests", "time", "2025-11-05", "2025-11-11")
    posted = posted[posted["user_id"].isin(posted["user_id"].unique()[::2])]
    before = stored.read().revision
    items = pd.DataFrame(api.post("/score/requests", files=as_file(posted)).json()["items"])
    assert stored.read().revision == before

    report = import_requests(twin, saved(posted, tmp_path))
    assert report.duplicates and report.loaded
    score_month(twin)
    imported = twin.read().frame(
        """
        SELECT user_id, period_start::VARCHAR AS period_start, score,
            if(flagged, 'spam', 'ham') AS verdict
        FROM user_scores SEMI JOIN (
            SELECT coalesce(user_id, ip) AS user_id,
                date_trunc('week', timezone('Europe/Stockholm', time)) AS period_start
            FROM posted
        ) USING (user_id, period_start)
        ORDER BY period_start, user_id
        """,
        posted=posted[["user_id", "ip", "time"]],
    )
    assert imported["period_start"].nunique() == 2
    pd.testing.assert_frame_equal(items, imported, check_dtype=False, atol=0, rtol=1e-5)


@pytest.mark.slow
def test_a_post_takes_a_model_and_options_and_accounts_for_each_row(api, stored):
    starter = load_model(stored, active_card(stored, "clicks").model_id)
    changes = {"model_id": "strict", "starter": False, "intercept": 50}
    store_model(stored, Model(starter.card.model_copy(update=changes), starter.predictor))
    activate_model(stored, starter.card.model_id)
    text = "nr;when;who\n" + "7;2025-12-01 10:00;192.0.2.1\n" * 2 + "8;soon;192.0.2.1\n"
    options = {"zone": "UTC", "mapping": {"click_id": "nr", "time": "when", "ip": "who"}}
    form = {"files": {"file": ("../a.csv", text)}, "data": {"options": json.dumps(options)}}

    answer = api.post("/score/clicks", params={"model": "strict"}, **form).json()
    assert answer["items"] == [
        {
            "click_id": "7",
            "time": "2025-12-01T10:00:00Z",
            "ip": "192.0.2.1",
            "score": 1,
            "verdict": "spam",
        }
    ]
    assert [answer[count] for count in ("read", "duplicates", "rejected")] == [3, 1, 1]
    assert answer["rejected_rows"][0]["line"] == 4
    assert api.post("/score/clicks", **form).json()["items"][0]["score"] < 1
    models = api.get("/models").json()["items"]
    assert [(model["starter"], model["active"]) for model in models] == [
        (False, False),
        (True, True),
    ]


def test_pages_add_up_to_the_queue(api, stored):
    whole = api.get("/queue/clicks", params=MONTH | {"limit": 10_000}).json()
    items, offset = [], 0
    while offset is not None:
        window = {"offset": offset, "limit": whole["total"] // 3 + 1}
        page = api.get("/queue/clicks", params=MONTH | window).json()
        items, offset = items + page["items"], page["next_offset"]
    assert items == whole["items"] and len(items) == whole["total"] > 3
    empty = api.get("/queue/clicks", params={"month": "2020-01"}).json()
    assert empty == {"items": [], "total": 0, "next_offset": None}


@pytest.mark.parametrize(
    ("queue", "route", "keys"),
    [("clicks", "click", ["click_id"]), ("users", "user", ["user_id", "period_start"])],
)
def test_an_explanation_adds_up_to_the_score(api, queue, route, keys):
    first = api.get(f"/queue/{queue}", params=MONTH).json()["items"][0]
    why = api.get(f"/explanations/{route}", params={key: first[key] for key in keys}).json()
    log_odds = why["base"] + sum(reason["log_odds"] for reason in why["reasons"])
    assert 1 / (1 + np.exp(-log_odds)) == pytest.approx(first["score"], abs=1e-4)


def test_decisions_are_made_in_the_tokens_name_exported_and_undone(api, stored, tokens, tmp_path):
    queue = api.get("/queue/clicks", params=MONTH | {"limit": 1000}).json()["items"]
    ids = [click["click_id"] for click in queue if click["status"] == "open"][:2]
    seen = api.get("/decisions").json()["total"]
    ruling = {"click_ids": ids, "verdict": "spam", "reason": "=A bot", "seen": seen}
    assert api.post("/decisions/clicks", json=ruling, headers=tokens["viewer"]).status_code == 403
    outcome = api.post("/decisions/clicks", json=ruling, headers=tokens["analyst"]).json()
    assert outcome["decided"] == 2
    late = refusal(api.post("/decisions/clicks", json=ruling | {"verdict": "ham"}))
    assert late[0] == 409 and late[1].startswith("token:analyst confirmed this first")
    clearing = {"click_ids": ids, "verdict": "ham", "reason": "People"}
    assert refusal(api.post("/decisions/clicks", json=clearing | {"overrule": False})) == late

    download = api.get("/exports/spam", params=MONTH, headers=tokens["viewer"])
    assert 'filename="simulated-spam-2025-11.csv"' in download.headers["content-disposition"]
    spam = pd.read_csv(io.BytesIO(download.content), dtype=str)
    assert set(spam.loc[spam["decided_by"] == "token:analyst", "click_id"]) == set(ids)
    export(stored, "spam", tmp_path / "spam.csv", "2025-11")
    assert download.content == (tmp_path / "spam.csv").read_bytes()

    undo = f"/decisions/{outcome['decision_id']}/undo"
    assert api.post(undo, headers=tokens["viewer"]).status_code == 403
    assert api.post(undo, params={"overrule": False}).status_code == 409
    assert api.post(undo, headers=tokens["analyst"]).is_success
    entries = api.get("/decisions", params={"offset": seen}).json()["items"]
    assert [(e["verdict"], e["undoes"]) for e in entries] == [("spam", None), ("undo", seen + 1)]


def test_a_decision_names_whom_it_overruled(api, tokens):
    queue = api.get("/queue/clicks", params=MONTH | {"limit": 1000}).json()["items"]
    waiting = next(click["click_id"] for click in queue if click["status"] == "open")
    ruling = {"click_ids": [waiting], "verdict": "spam", "reason": "A bot"}
    first = api.post("/decisions/clicks", json=ruling, headers=tokens["analyst"]).json()
    second = api.post("/decisions/clicks", json=ruling | {"verdict": "ham"}).json()
    named = {"decided_by": "token:analyst", "reason": "A bot", "count": 1}
    assert second["overruled"] == [{"decision_id": first["decision_id"], **named}]


def test_a_model_that_cannot_explain_does_not_stop_a_decision(api, monkeypatch):
    def unreadable(*_):
        raise BotsieveError("The model has a newer format.")

    monkeypatch.setattr("botsieve.review.evidence._explained", unreadable)
    queue = api.get("/queue/clicks", params=MONTH | {"limit": 1000}).json()["items"]
    waiting = next(click["click_id"] for click in queue if click["status"] == "open")
    ruling = {"click_ids": [waiting], "verdict": "ham", "reason": "A customer"}
    assert api.post("/decisions/clicks", json=ruling).json()["decided"] == 1


def test_a_users_week_is_decided(api, stored):
    week = api.get("/queue/users", params=MONTH).json()["items"][0]
    ruling = {"user_id": week["user_id"], "period_starts": [week["period_start"]]}
    api.post("/decisions/users", json=ruling | {"verdict": "ham", "reason": "A courier"})
    assert stored.read().rows("SELECT user_id, period_start, verdict FROM user_verdicts") == [
        (week["user_id"], date.fromisoformat(week["period_start"]), "ham")
    ]


@pytest.mark.slow
def test_uploads_and_server_paths_are_imported_by_jobs_and_scored(api, stored, tokens, tmp_path):
    text = "time,ip,simulated\n2024-0{}-10 10:00,192.0.2.1,true\nsoon,192.0.2.1,true\n"
    upload = {"files": {"file": ("may.csv", text.format(5))}}
    assert api.post("/imports/clicks", **upload, headers=tokens["viewer"]).status_code == 403
    job = finished(api, api.post("/imports/clicks", **upload, headers=tokens["analyst"]))
    assert job["state"] == "done" and "1 loaded + 0 duplicates + 1 rejected" in job["message"]
    latest = api.get("/imports", params={"limit": 1}).json()["items"][0]
    assert latest["imported_by"] == "token:analyst"
    rejected = api.get(f"/imports/{latest['report']['import_id']}/rejected").json()["items"]
    assert [(row["file"], row["line"]) for row in rejected] == [("may.csv", 3)]

    (tmp_path / "june.csv").write_text(text.format(6))
    change_settings(stored, "access", {"import_folder": str(tmp_path)})
    by_path = {"data": {"path": "june.csv"}}
    assert api.post("/imports/clicks", **by_path, headers=tokens["analyst"]).status_code == 403
    assert api.post("/imports/clicks", data={"path": "../*/*.csv"}).status_code == 403
    assert finished(api, api.post("/imports/clicks", **by_path))["state"] == "done"

    assert api.post("/scoring-runs", headers=tokens["viewer"]).status_code == 403
    run = api.post("/scoring-runs", params={"month": "2024-06"}, headers=tokens["analyst"])
    assert finished(api, run)["message"].startswith("2024-06: 1 click scored")
    assert [j["title"] for j in api.get("/jobs").json()["items"]] == ["Scoring", *["Importing"] * 2]

    orders = {"file": ("orders.csv", "time,user_id,simulated\n2024-06-10 11:00,nobody,true\n")}
    assert "1 unmatched" in finished(api, api.post("/imports/orders", files=orders))["message"]
    [lost] = api.get(f"/imports/{latest['report']['import_id'] + 2}/unmatched").json()["items"]
    assert (lost["user_id"], lost["cause"]) == ("nobody", "Its user has no click")


CLICK = {"file": ("a.csv", "time,ip\n2025-11-03 10:00,192.0.2.1\n")}
RULING = {"verdict": "spam", "reason": "A bot"}


@pytest.mark.parametrize(
    ("call", "options", "status", "cause"),
    [
        ("GET /nothing", {}, 404, "Not Found"),
        ("DELETE /status", {}, 405, "Method Not Allowed"),
        ("GET /queue/clicks", {}, 422, "query.month: Field required"),
        ("GET /queue/clicks?month=nov", {}, 400, "not a month"),
        ("GET /queue/users?month=nov", {}, 400, "not a month"),
        ("GET /decisions?limit=0", {}, 422, "query.limit"),
        ("GET /jobs/..json", {}, 404, "There is no job"),
        (f"GET /jobs/{'a' * 300}", {}, 404, "There is no job"),
        ("GET /imports/99/rejected", {}, 400, "There is no import 99"),
        ("GET /explanations/click?click_id=x'", {}, 404, "There is no click"),
        ("GET /explanations/user?user_id=x&period_start=2025-11-03", {}, 404, "has no score"),
        ("GET /exports/all", {}, 404, "There is no export 'all'"),
        ("GET /exports/spam?format=../x", {}, 400, "one of: csv"),
        ("GET /exports/evidence", {}, 400, "one store and one month"),
        ("POST /scoring-runs?month=nov", {}, 400, "not a month"),
        ("POST /imports/clicks", {}, 400, "either `file` or `path`"),
        ("POST /imports/users", {"files": CLICK}, 422, "path.table"),
        ("POST /score/clicks", {"content": b"time,ip"}, 422, "body.file"),
        ("POST /score/clicks?model=best", {"files": CLICK}, 400, "There is no model 'best'"),
        ("POST /score/clicks", {"files": {"file": ("a.csv", "")}}, 400, "a.csv"),
        ("POST /score/clicks", {"files": {"file": ("a.csv", "x,y\n1,2")}}, 400, "time"),
        ("POST /score/clicks", {"files": {"file": ("a.csv", "time,ip\n")}}, 400, "rows"),
        ("POST /score/clicks", {"files": CLICK, "data": {"options": "{"}}, 422, "Invalid JSON"),
        ("POST /decisions/clicks", {"content": b"{"}, 422, "body"),
        ("POST /decisions/clicks", {"json": RULING | {"click_ids": []}}, 422, "click_ids"),
        ("POST /decisions/clicks", {"json": RULING | {"click_ids": ["x"]}}, 404, "no click 'x'"),
        (
            "POST /decisions/users",
            {"json": RULING | {"user_id": "x", "period_starts": ["2025-11-03"]}},
            404,
            "has no requests",
        ),
        ("POST /decisions/99/undo", {}, 400, "There is no decision 99"),
        (f"POST /decisions/{10**50}/undo", {}, 422, "path.decision_id"),
    ],
)
def test_errors_are_json_that_names_the_cause(api, call, options, status, cause):
    answer = refusal(api.request(*call.split(), **options))
    assert answer[0] == status and cause in answer[1]


def test_a_model_for_users_does_not_score_clicks(api, stored):
    model = {"model": active_card(stored, "users").model_id}
    assert "scores users" in refusal(api.post("/score/clicks", params=model, files=CLICK))[1]


def test_too_large_a_body_is_refused_before_it_is_sent(api):
    connection = HTTPConnection("127.0.0.1", api.base_url.port)
    connection.request("POST", "/api/v1/score/clicks", headers={"Content-Length": str(2**32)})
    answer = connection.getresponse()
    assert (answer.status, "2,000 MB" in json.load(answer)["error"]) == (413, True)
    connection.close()


def test_the_manual_names_every_route_and_no_page_fetches_scripts(api):
    paths = api.get("/openapi.json").json()["paths"]
    routes = {f"{method.upper()} {path}" for path in paths for method in paths[path]}
    manual = (ROOT / "docs/api.md").read_text(encoding="utf-8")
    assert set(re.findall(r"^\| `((?:GET|POST|PUT|DELETE) /\S+)`", manual, re.MULTILINE)) == routes
    assert {api.get(page).status_code for page in ("/docs", "/redoc")} == {404}
