from datetime import datetime, timedelta

import pandas as pd
import pytest

from billing.bills import add_scored, close, decide
from botsieve.causes.rises.precedents import Precedents
from botsieve.causes.rises.rise import Rise, rises_tag
from botsieve.causes.spikes import spike_flags
from builders import clicks, store
from causes.markets import Market

NIGHT = {"night": True}


def rise(store_id="s1", day=3, **changes):
    start = datetime(2025, 11, day)
    sizes = {"clicks": 20, "addresses": 20, "dies_away": False, "tells": NIGHT} | changes
    end = start + timedelta(hours=20)
    return Rise(store_id=store_id, store_name=store_id, start=start, end=end, **sizes)


def its_clicks(past, **columns):
    lines = (f"10:00 192.0.2.{n} {past.store_id}" for n in range(20))
    return clicks(*lines, day=f"{past.start:%Y-%m-%d}", **columns)


def labelled(workspace, earlier, labels):
    rows = (its_clicks(past, label=label) for past, label in zip(earlier, labels, strict=True))
    store(workspace, "clicks", pd.concat(rows))
    return Precedents(workspace.read(), earlier)


@pytest.mark.parametrize(
    ("stores", "labels", "swarm"),
    [
        ("s2 s3", [0, 0], True),
        ("s2 s3 s4", [0, 0, 0], False),
        ("s1 s1", [0, 0], False),
        ("s2 s3 s4", [None, None, None], True),
        ("s2 s3 s4 s5", [0, 0, 0, 1], True),
    ],
)
def test_enough_billed_rises_of_its_kind_excuse_a_rise(workspace, stores, labels, swarm):
    earlier = [rise(store_id, day) for day, store_id in enumerate(stores.split(), 3)]
    assert labelled(workspace, earlier, labels).call_swarm(rise(day=28)) == swarm


@pytest.mark.parametrize(
    "other", [{"clicks": 500}, {"tells": {"browser": True}}, {"tells": NIGHT | {"country": True}}]
)
def test_a_rise_of_another_size_or_kind_is_not_excused(workspace, other):
    precedents = labelled(workspace, [rise(day=3), rise(day=4)], [0, 0])
    assert precedents.call_swarm(rise(day=28, **other))


@pytest.mark.parametrize(("labels", "swarm"), [([1, 1, None], True), ([1, 1, 0], False)])
def test_confirmed_rises_accuse_their_like_while_none_was_honest(workspace, labels, swarm):
    precedents = labelled(workspace, [rise(f"s{n}", n, tells={}) for n in (3, 4, 5)], labels)
    assert precedents.call_swarm(rise(day=28, tells={})) == swarm
    assert not precedents.call_swarm(rise(day=28, tells={}, dies_away=True))


def test_one_clearance_excuses_the_same_store_only(workspace):
    rows = its_clicks(rise())
    add_scored(workspace, rows, rows["click_id"])
    decide(workspace, rows["click_id"], "ham", "The store's mailing")
    precedents = Precedents(workspace.read(), [rise()])
    assert not precedents.call_swarm(rise(day=28))
    assert precedents.call_swarm(rise("s2", day=28))


@pytest.mark.slow
@pytest.mark.parametrize("flagged", [False, True])
def test_a_closed_month_vouches_only_for_what_was_not_left_undecided(workspace, flagged):
    earlier = [rise(day=3), rise(day=4)]
    rows = pd.concat(its_clicks(past, price=1) for past in earlier)
    add_scored(workspace, rows, rows["click_id"][: None if flagged else 1])
    close(workspace)
    assert Precedents(workspace.read(), earlier).call_swarm(rise(day=28)) == flagged


def with_december_swarm(market):
    return market.swarm(400, (32 * 24, 34 * 24), 1).clicks()


@pytest.mark.slow
@pytest.mark.parametrize("label", [0, None])
def test_the_search_learns_from_last_month_though_it_was_never_scored(workspace, label):
    market = Market(days=36).swarm(400, (5 * 24, 7 * 24), 1).swarm(400, (19 * 24, 21 * 24), 1)
    rows = with_december_swarm(market)
    store(workspace, "clicks", rows.assign(label=(rows["time"] < "2025-11-30").map({True: label})))
    assert spike_flags(workspace.read(), "2025-12").empty == (label == 0)


@pytest.mark.slow
def test_the_search_learns_from_the_rises_kept_with_older_months(workspace):
    earlier = [
        rise(clicks=300).model_copy(update={"start": start, "end": start + timedelta(hours=20)})
        for start in (datetime(2025, 8, 3), datetime(2025, 8, 9))
    ]
    store(workspace, "clicks", with_december_swarm(Market(days=36)))
    store(workspace, "clicks", pd.concat(its_clicks(past, label=0) for past in earlier))
    assert len(spike_flags(workspace.read(), "2025-12")) > 350
    kept = workspace.stage("click_flags", "2025-08", clicks("10:00 a s1"), rises_tag(earlier))
    with workspace.write("test") as change:
        change.list_parts([kept])
    assert spike_flags(workspace.read(), "2025-12").empty
