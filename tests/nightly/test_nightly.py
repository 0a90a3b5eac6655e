import contextlib
import email
import email.policy
import json
import re
import threading
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pandas as pd
import pytest
from aiosmtpd.controller import Controller

from botsieve import BotsieveError, Workspace, add_rule, undo
from botsieve.nightly import findings
from botsieve.nightly.digest import VARIABLE
from botsieve.nightly.nights import last_night
from botsieve.nightly.plan import Source, save_step, steps
from botsieve.nightly.run import run_night
from botsieve.review.cases import case_holding
from botsieve.settings import change_settings
from botsieve.workspace.access.roles import NotAllowed
from page_reading import text_of
from review.flagging import scored, visits
from servers import PASSWORD, Line, free_port, holds, run

BOT, PAID = "203.0.113.77", "198.51.100.9"
AHREFS = "Mozilla/5.0 (compatible; AhrefsBot/7.0; +http://ahrefs.com/robot/)"


@pytest.fixture
def inboxes(monkeypatch):
    """What a mail server and a webhook of the test's own have been sent."""
    got = SimpleNamespace(mail=[], hook=[], hook_status=200)

    class Mail:
        async def handle_DATA(self, server, session, envelope):
            message = email.message_from_bytes(envelope.content, policy=email.policy.default)
            got.mail.append(message.get_body().get_content())
            return "250 OK"

    class Hook(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            got.hook += [body["message"]] * (got.hook_status == 200)
            self.send_response(got.hook_status)
            self.end_headers()

    with contextlib.ExitStack() as stack:
        mail = Controller(Mail(), "127.0.0.1", free_port(), ready_timeout=60)
        mail.start()
        stack.callback(mail.stop)
        hook = stack.enter_context(HTTPServer(("127.0.0.1", 0), Hook))
        threading.Thread(target=hook.serve_forever, daemon=True).start()
        stack.callback(hook.shutdown)
        to = "from=botsieve@example.com&to=billing@example.com"
        addresses = (
            f"mailto://127.0.0.1:{mail.port}?{to} json://127.0.0.1:{hook.server_port}/{PASSWORD}"
        )
        monkeypatch.setenv(VARIABLE, addresses)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        yield got


def click(url, click_id, time, ip="192.0.2.1", agent="Firefox", publisher=None):
    insert = "INSERT INTO clicks VALUES (:id, :time, :ip, 's1', 60, :agent, :publisher)"
    run(
        url,
        insert,
        id=click_id,
        time=f"2025-11-{time}:05+01",
        ip=ip,
        agent=agent,
        publisher=publisher,
    )


@pytest.mark.slow
def test_three_nights_from_postgresql_to_a_table_of_spam_ids(
    workspace, postgresql, inboxes, botsieve, monkeypatch, tmp_path, open_page
):
    columns = "click_id text, clicked_at timestamptz, ip inet, store_id text, price numeric"
    run(postgresql, f"CREATE TABLE clicks ({columns}, user_agent text, publisher text)")
    monkeypatch.setenv("SHOP_PASSWORD", PASSWORD)
    said = []

    def night(day):
        monkeypatch.setattr(findings, "now", lambda: pd.Timestamp(f"2025-11-{day} 23:00"))
        failed = run_night(workspace, said.append).failed
        return failed, [
            name for (name,) in run(postgresql, "SELECT click_id FROM spam_ids ORDER BY 1")
        ]

    with Line(postgresql) as line:
        saved = line.url.replace(PASSWORD, "${SHOP_PASSWORD}")
        botsieve(workspace, "nightly", "add-source", "shop", "clicks", saved, "--table", "clicks")
        botsieve(
            workspace, "nightly", "add-export", "ids", "spam-ids", saved, "--table", "spam_ids"
        )
        change_settings(workspace, "nightly", {"backup_to": str(tmp_path / "backups")})
        add_rule(workspace, "Paid clicks", "publisher = ptc", action="confirm")

        click(postgresql, "a", "03 10:00")
        click(postgresql, "b", "03 20:00", PAID, publisher="ptc")
        assert night("03") == ([], ["b"]) and inboxes.mail == inboxes.hook == []

        click(postgresql, "late", "03 15:00", PAID, publisher="ptc")
        click(postgresql, "c", "04 10:00", BOT, AHREFS)
        click(postgresql, "d", "04 19:00", BOT, AHREFS)
        line.breaks_at = b"AhrefsBot"
        assert night("04") == (["import shop"], ["b"])
        assert workspace.read().count("clicks") == 2
        [failure] = inboxes.hook
        assert "“import shop” failed" in failure

        line.breaks_at = None
        undo(workspace, 1)
        assert night("05") == ([], ["late"])
        assert "All went well" in botsieve(workspace, "nightly", "list")
        assert night("05") == ([], ["late"])

    assert len(inboxes.mail) == len(inboxes.hook) == 2
    for alert in inboxes.mail[1], inboxes.hook[1]:
        assert "2 clicks, 120.00 SEK" in alert and BOT not in alert
    reference = re.search(r"/review\?month=2025-11&case=ref%3A(\w+)", inboxes.hook[1])[1]
    assert case_holding(workspace, "2025-11", f"ref:{reference}").startswith("crawler:")
    assert "2 clicks" in text_of(open_page(workspace, "review", case=f"ref:{reference}"))
    assert "The nightly run last ran on" in text_of(open_page(workspace, "this_month"))
    assert len(list((tmp_path / "backups").iterdir())) >= 3
    assert PASSWORD not in "".join(said) and holds(workspace.path, PASSWORD) == []


@pytest.mark.slow
def test_an_address_that_was_down_catches_up_and_a_lasting_failure_is_told_once(
    workspace, inboxes, tmp_path
):
    save_step(workspace, "logs", Source(rows="clicks", location=str(tmp_path / "none")))
    inboxes.hook_status = 500
    assert run_night(workspace).failed == ["import logs", "digest"]
    inboxes.hook_status = 200
    assert run_night(workspace).failed == run_night(workspace).failed == ["import logs"]
    assert len(inboxes.mail) == len(inboxes.hook) == 1
    assert "No logs have come yet" in inboxes.hook[0]
    assert last_night(workspace.read())[1]


def test_logs_that_stop_or_have_a_gap_are_findings(workspace, monkeypatch):
    scored(workspace, visits(2, cause=None), visits(2, cause=None, start="2025-11-06 10:00"))
    newest = workspace.read().span("clicks").end
    monkeypatch.setattr(findings, "now", lambda: newest + timedelta(hours=37))
    assert [each.text for each in findings.findings(workspace)] == [
        "No clicks have come since 2025-11-06 11:01.",
        "No clicks from 2025-11-03 12:00 to 2025-11-06 11:00.",
    ]


def test_it_is_off_until_an_admin_saves_a_source_with_no_password(workspace, botsieve):
    add = ["nightly", "add-source", "shop", "clicks", "--table", "clicks"]
    for url in ("postgresql://me:secret@db/shop", "postgresql://db/shop?password=secret"):
        with pytest.raises(BotsieveError, match="A password is never stored"):
            botsieve(workspace, *add, url)
    with pytest.raises(BotsieveError, match="URL cannot be read"):
        botsieve(workspace, *add[:4], "jdbc:postgresql://db/shop?password=secret")
    with pytest.raises(NotAllowed):
        save_step(
            Workspace(workspace.path, "a", "analyst"), "a", Source(rows="clicks", location=".")
        )
    with pytest.raises(BotsieveError, match="is off"):
        botsieve(workspace, "nightly")
    assert steps(workspace.read()) == [] and last_night(workspace.read()) is None


@pytest.mark.slow
def test_a_night_applies_retention_and_outlasts_a_rotated_log(workspace, tmp_path):
    (logs := tmp_path / "logs").mkdir()
    (logs / "1.csv").write_text("time,ip\n2020-01-03 10:00:05,192.0.2.1\n")
    save_step(workspace, "logs", Source(rows="clicks", location=str(logs)))
    change_settings(workspace, "privacy", {"keep_months": 3})
    assert run_night(workspace).failed == []
    (logs / "2.csv").touch()
    assert run_night(workspace).failed == []
    [(ip,)] = workspace.read().rows("SELECT ip FROM clicks")
    assert ip.endswith(".erased")
