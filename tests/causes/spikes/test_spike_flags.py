import pandas as pd
import pytest

from botsieve.causes.cause import FLAG_COLUMNS
from botsieve.causes.spikes import spike_flags
from botsieve.settings import change_settings
from builders import clicks, slow_but_first, store
from causes.markets import MONTH, Market, outcome

DAY = 24
STALE = {"user_agent": (["Stale"], [1])}
SINGLE_CLICKS = {"further": 0, "visits_a_day": 1600}

SWARMS = {
    "three hours": lambda: Market(1).swarm(300, (3 * DAY + 13, 3 * DAY + 16), 1, 2),
    "a few clicks each": lambda: Market(3).swarm(130, (2 * DAY, 5 * DAY), 1, 2, each=3),
    "through shoppers' lines": lambda: Market(4).swarm(400, (82, 102), 1, 2, known=1),
    "the smallest store": lambda: Market(5).swarm(60, (2 * DAY, 4 * DAY), 19),
    "a week of history": lambda: Market(6, days=7).swarm(400, (2 * DAY, 5 * DAY), 1, 2),
    "nobody compares": lambda: Market(7, **SINGLE_CLICKS).swarm(400, (2 * DAY, 4 * DAY), 1, 2),
    "nobody returns": lambda: Market(8, fresh=1, **SINGLE_CLICKS).swarm(300, (85, 88), 1, 2),
    "during a peak": lambda: Market(9).people(6000, (3, 5)).swarm(300, (85, 105), 4),
}

HONEST = {
    "a sale": lambda: Market(1).people(900, (2, 5), store=1),
    "a sale in one category": lambda: Market(2).people(900, (2, 5), store=1, category=2),
    "a campaign for new customers": lambda: Market(3).people(900, (2, 5), store=1, fresh=0.6),
    "a site-wide peak": lambda: Market(4).people(6000, (3, 5), fresh=0.7),
    "a new store": lambda: Market(5).people(1700, (14, 28), store=77, fresh=0.5),
    "a sale where nobody compares": lambda: Market(6, **SINGLE_CLICKS).people(900, (2, 5), store=1),
    "a site of one store": lambda: Market(7, stores=1),
}


@pytest.mark.parametrize("name", slow_but_first(SWARMS))
def test_a_swarm_is_flagged_with_few_people(workspace, name):
    rows = SWARMS[name]().flagged(workspace)
    share, people = outcome(rows)
    assert share >= 0.8
    assert people <= 0.15 * (rows["kind"] == "attack").sum()


@pytest.mark.parametrize("name", slow_but_first(HONEST))
def test_an_honest_surge_is_left_alone(workspace, name):
    assert HONEST[name]().flagged(workspace)["cause"].count() == 0


def test_a_time_an_address_and_a_store_are_enough_for_one_finding_with_its_evidence(workspace):
    rows = SWARMS["three hours"]().flagged(workspace, without=["category_id", "product_id"])
    assert outcome(rows)[0] >= 0.95
    [(cause, _, evidence)] = rows[FLAG_COLUMNS[1:]].dropna().drop_duplicates().to_numpy()
    assert cause == "spike"
    assert evidence == (
        "From 4 November 13:00 to 4 November 16:00, these visitors came to s1 on top of its usual "
        "ones, and for it alone. They came at an even pace, and stopped dead while the "
        "site's visitors went on."
    )


@pytest.mark.slow
def test_the_sentence_is_true_of_the_months_flagged_clicks(workspace):
    market = Market(2, days=36).swarm(900, (27 * DAY, 33 * DAY), 1, traits=STALE)
    rows = market.flagged(workspace).dropna(subset="cause")
    [evidence] = rows["evidence"].unique()
    first = rows["time"].min() + pd.Timedelta(hours=1)
    stale = (rows.drop_duplicates("ip")["user_agent"] == "Stale").mean()
    assert evidence.startswith(f"From 28 November {first:%H}:00 to 1 December 00:00, ")
    assert f"{stale:.0%} used browsers that have under 1% of the site's visitors." in evidence


@pytest.mark.slow
def test_a_higher_certainty_flags_less_of_a_swarm(workspace):
    rows = SWARMS["a week of history"]().flagged(workspace)
    change_settings(workspace, "spikes", {"certainty": 0.95})
    surer = spike_flags(workspace.read(), MONTH)["click_id"]
    assert set() < set(surer) < set(rows.dropna(subset="cause")["click_id"])


@pytest.mark.parametrize(
    "habits",
    slow_but_first([{"a_day": 1}, {"a_day": 6, "straying": 0.25}, {"a_day": 5, "lease_days": 3}]),
)
def test_a_patient_source_is_flagged_on_its_store_only(workspace, habits):
    rows = Market().rival(store=2, **habits).flagged(workspace)
    flagged = rows.dropna(subset="cause")
    on_store = rows[(rows["kind"] == "attack") & (rows["store_id"] == "s2")]
    assert len(flagged) >= 0.95 * len(on_store)
    assert set(flagged["click_id"]) <= set(on_store["click_id"])
    assert set(flagged["cause"]) == {"patient_source"}
    assert flagged["finding_id"].nunique() == 1


@pytest.mark.slow
def test_each_search_can_be_turned_off(workspace):
    rows = SWARMS["three hours"]().rival(3, store=5).flagged(workspace)
    assert set(rows["cause"].dropna()) == {"spike", "patient_source"}
    for switch, left in ("swarms", {"patient_source"}), ("patient_sources", set()):
        change_settings(workspace, "spikes", {switch: False})
        assert set(spike_flags(workspace.read(), MONTH)["cause"]) == left


def test_without_agents_neither_browsers_nor_declared_crawlers_make_a_difference(workspace):
    rows = Market(days=7).rival(6, store=2).clicks()
    store(workspace, "clicks", rows.assign(user_agent=rows["click_id"], crawler="Googlebot"))
    blind = spike_flags(workspace.read(), MONTH, agents=False)
    assert set(blind["click_id"]) == set(rows.loc[rows["kind"] == "attack", "click_id"])
    assert spike_flags(workspace.read(), MONTH).empty


@pytest.mark.slow
def test_only_the_month_asked_for_is_flagged(workspace):
    SWARMS["three hours"]().rival(3, store=5).flagged(workspace)
    assert spike_flags(workspace.read(), "2025-12").empty


@pytest.mark.parametrize("stores", ["s1", None])
@pytest.mark.parametrize("count", [1, 40])
def test_a_tiny_log_has_no_findings(workspace, stores, count):
    rows = clicks(*(f"10:00 192.0.2.{n} s1" for n in range(count)))
    store(workspace, "clicks", rows.assign(store_id=stores))
    flags = spike_flags(workspace.read(), MONTH)
    assert flags.empty
    assert list(flags) == FLAG_COLUMNS


@pytest.mark.slow
def test_of_too_many_surges_the_strongest_are_judged(workspace, monkeypatch):
    monkeypatch.setattr("botsieve.causes.spikes.surges._MOST_OF_A_LENS", 1)
    market = Market(1, stores=3).swarm(200, (37, 40), 1, 2).swarm(600, (85, 88), 2, 2)
    rows = market.flagged(workspace)
    found = rows[rows["kind"] == "attack"].groupby("store_id")["cause"].count()
    assert found["s2"] > 500
    assert found["s1"] == 0
