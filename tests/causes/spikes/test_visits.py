import pandas as pd
import pytest

from botsieve.causes.spikes.gathering import Standing
from botsieve.causes.spikes.visits import VisitLog
from builders import store
from causes.markets import MONTH, Market


def standing_by_hand(visit, rows):
    others = rows[rows["store_id"] != visit.store_id]
    days = set(others.loc[others["who"] == visit.who, "day"])
    if visit.day in days:
        return Standing.REGULAR_COMPARING if len(days) > 1 else Standing.NEWCOMER_COMPARING
    if days:
        return Standing.REGULAR
    return Standing.KNOWN_ADDRESS if (others["ip"] == visit.ip).any() else Standing.STRANGER


@pytest.mark.slow
def test_visits_agree_with_a_count_by_hand_and_lead_back_to_their_clicks(workspace, monkeypatch):
    monkeypatch.setattr("botsieve.causes.spikes.gathering._CLICKS_A_HEAP", 10)
    monkeypatch.setattr("botsieve.causes.spikes.visits._BATCH_ROWS", 100)
    market = Market(days=6, visits_a_day=25, stores=4)
    rows = market.clicks()
    rows["user_agent"] = market.rng.choice(["Phone", "Tablet"], len(rows), p=[0.8, 0.2])
    store(workspace, "clicks", rows)
    period = workspace.read().period(MONTH)
    rows = rows.assign(
        who=rows["ip"] + rows["user_agent"], day=(rows["time"] - period.start).dt.days
    )

    log = VisitLog.of(workspace.read(), period, agents=True)
    visits = log.visits()
    rows = rows.merge(log.clicks_of(visits.assign(finding=visits.index), period))
    rows["minute"] = (rows["time"] - period.start).dt.seconds // 60

    assert len(rows) == len(market.clicks())
    assert len(visits) == rows.groupby(["who", "store_id", "day"]).ngroups
    assert visits.set_index(["store", "hour"]).index.is_monotonic_increasing
    assert set(visits["standing"]) == set(Standing)
    for click in rows.drop_duplicates("finding").itertuples():
        own = rows[rows["who"] == click.who]
        here = own[own["store_id"] == click.store_id]
        expected = {
            "clicks": (here["day"] == click.day).sum(),
            "all_clicks": len(here),
            "days": here["day"].nunique(),
            "sittings": 1 + (here["time"].dt.floor("h").diff() > pd.Timedelta(hours=1)).sum(),
            "first_minute": here.loc[here["day"] == click.day, "minute"].min(),
            "last_minute": here.loc[here["day"] == click.day, "minute"].max(),
            "varied": here["product_id"].nunique() > 1,
            "elsewhere": own["day"].between(here["day"].min(), here["day"].max()).sum() - len(here),
            "standing": standing_by_hand(click, rows),
        }
        assert visits.loc[click.finding, list(expected)].to_dict() == expected
