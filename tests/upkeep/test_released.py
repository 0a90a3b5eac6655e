import zipfile

import pytest

from botsieve.billing.rates import list_rates
from botsieve.causes.own_rules import own_rules
from botsieve.insight.rule_record import record_of
from botsieve.insight.status import status_of
from botsieve.models.registry import active_card
from botsieve.nightly.plan import steps
from botsieve.review.lists import entries
from botsieve.review.sources import decide_source
from botsieve.scoring import score_month
from botsieve.upkeep.backup import restore
from botsieve.upkeep.inventory import tables
from botsieve.workspace import Workspace
from botsieve.workspace.privacy import ErasedPeople
from botsieve.workspace.storage.migrations import present_format
from upkeep.released import FOLDER, as_wide_as, exports_of
from upkeep.shop import BOT_IP, NOVEMBER, OCTOBER, shopper


def layout(workspace):
    snapshot = workspace.read()
    columns = [(table.name, table.bulk, *table.columns.items()) for table in tables(snapshot)]
    return columns, snapshot.rows("SELECT view_name FROM duckdb_views ORDER BY ALL")


@pytest.mark.parametrize("number", range(1, present_format() + 1))
def test_a_workspace_of_each_released_format_opens_whole(number, workspace, tmp_path):
    archive = FOLDER / f"format-{number}.zip"
    restore(old := Workspace(tmp_path / "old", actor="analyst-2"), archive)
    assert layout(old) == layout(workspace), "a changed layout needs a step in migrations.py"

    with zipfile.ZipFile(archive) as stored:
        for what, now in exports_of(old, tmp_path).items():
            then = stored.read(f"exports/{what}.csv")
            assert as_wide_as(then, now) == then, what
    status, snapshot = status_of(old), old.read()
    assert (status.clicks, status.requests, status.decisions) == (696, 206, 5)
    assert [(m.month, m.closed) for m in status.months] == [(OCTOBER, False), (NOVEMBER, True)]
    assert [entry.value for entry in entries(snapshot)] == [BOT_IP, "shopper-2"]
    assert list_rates(snapshot)["rate"].tolist() == [1.25]
    assert snapshot.site.neighbours == ["FI"]
    assert ErasedPeople(old.path).erased_at(shopper(5)[0])
    if number >= 3:
        [rule], [step] = own_rules(snapshot), steps(snapshot)
        assert record_of(snapshot, rule).hits[OCTOBER] > 0 and snapshot.count("orders") == 18
        assert step.work.location == "s3://shop/clicks"

    assert not active_card(old, "clicks").starter
    scores = "SELECT score FROM click_scores ORDER BY click_id"
    score_month(old, OCTOBER)
    assert old.read().frame(scores)["score"].tolist() == pytest.approx(
        snapshot.frame(scores)["score"].tolist(), abs=1e-4
    )
    decided = decide_source(old, OCTOBER, "spam", "Bot", ip=shopper(0)[1], everything=True)
    assert decided.outcomes[0].decision_id == 6
