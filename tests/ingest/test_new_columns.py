"""A new column is one entry and one migration step. Everything else follows from them."""

from dataclasses import replace
from decimal import Decimal

import pytest

from botsieve.columns.definition import Holds, StoredColumn
from botsieve.columns.tables import TABLES
from botsieve.settings import change_settings
from botsieve.upkeep.erasure import apply_retention, erase
from botsieve.workspace import Workspace
from botsieve.workspace.keys import workspace_key
from botsieve.workspace.storage import migrations
from botsieve.workspace.storage.swap import outdate_snapshots
from ingest.logs import csv
from upkeep.traces import traces

NEW = (
    StoredColumn("landing_page", "VARCHAR", Holds.URL, aliases="destination"),
    StoredColumn("slot", "SMALLINT", Holds.NOTHING_PERSONAL, aliases="ad_slot", read=int),
    StoredColumn("device_id", "VARCHAR", Holds.IDENTITY, aliases="idfa"),
    StoredColumn("basket", "DECIMAL(18, 6)", Holds.DETAIL, aliases="cart_value", loss="basket"),
)
NAMES = [column.name for column in NEW]
LOG = csv(
    "time,ip,Destination,Ad slot,IDFA,Cart value",
    "2015-11-03 10:00:01,192.0.2.1,/from?device=phone-one&token=hush,302,phone-one,12.50",
    "2015-11-03 10:00:02,192.0.2.2,/list,200,phone-two,lots",
)


@pytest.fixture
def upgrade(workspace, monkeypatch):
    """Installs a release whose clicks have the new columns, added in two steps."""

    def install():
        clicks = TABLES["clicks"]
        monkeypatch.setitem(TABLES, "clicks", replace(clicks, columns=clicks.columns + NEW))
        steps = [migrations.add_columns("clicks", *names) for names in (NAMES[:2], NAMES[2:])]
        monkeypatch.setattr(migrations, "STEPS", migrations.STEPS + steps)
        outdate_snapshots(workspace.path)

    return install


def stored(workspace):
    return workspace.read().rows(f"SELECT {', '.join(NAMES)} FROM clicks ORDER BY time")


def test_it_is_recognised_by_its_alias_and_stored(workspace, upgrade, load):
    upgrade()
    report = load(LOG)
    secret = workspace_key(workspace.path).pseudonym("hush")
    assert stored(workspace) == [
        (f"/from?device=phone-one&token={secret}", 302, "phone-one", Decimal("12.5")),
        ("/list", 200, "phone-two", None),
    ]
    assert report.remarks == ["Rows loaded without their basket, which could not be used: 1."]


@pytest.mark.slow
def test_older_rows_get_it_empty_and_keep_their_ids(workspace, upgrade, load, tmp_path):
    load(LOG)
    upgrade()
    assert load(LOG + "2015-11-03 10:00:03,192.0.2.3,/new,404,,\n").duplicates == 2
    assert stored(workspace) == [(None,) * 4, (None,) * 4, ("/new", 404, None, None)]
    migrated, made = (w.read().columns("clicks") for w in (workspace, Workspace(tmp_path / "new")))
    assert list(migrated.items()) == list(made.items())


def test_it_is_hashed(workspace, upgrade, load):
    upgrade()
    change_settings(workspace, "privacy", {"hash_identities": True})
    load(LOG)
    hashed = workspace_key(workspace.path).pseudonym("phone-one")
    page, _, device, _ = stored(workspace)[0]
    assert device == hashed
    assert page.startswith(f"/from?device={hashed}&")
    assert traces(workspace.path, "phone-one", "phone-two", "hush") == []


@pytest.mark.slow
def test_it_is_erased_by_name_and_by_age(workspace, upgrade, load):
    upgrade()
    load(LOG)
    erase(workspace, ips=["192.0.2.1"])
    (page, slot, device, basket), other = stored(workspace)
    assert (page, slot, basket) == (None, 302, None)
    assert device.endswith(".erased")
    assert other == ("/list", 200, "phone-two", None)
    assert traces(workspace.path, "phone-one") == []

    change_settings(workspace, "privacy", {"keep_months": 12})
    apply_retention(workspace)
    assert traces(workspace.path, "phone-two", "/list") == []
