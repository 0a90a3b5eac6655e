import pytest

from botsieve.causes.cause import Traffic
from botsieve.causes.spikes import rises_in
from builders import slow_but_first, store
from causes.markets import MONTH, Market, outcome
from causes.spikes.scenarios import BARE, MAILINGS, SWARMS

TELLS = {
    "made-up browsers": "browser",
    "round the clock": "night",
    "one night": "night",
    "three hours": "switched_off",
    "a fortnight's trickle": "night",
    "the same addresses again": "returning",
    "one stale browser": "browser",
    "from many countries": "country",
    "from three small networks": "network",
    "from data centres": "hosting",
}


def rises(workspace):
    return rises_in(Traffic(workspace.read(), MONTH))


@pytest.mark.parametrize("without", [(), BARE], ids=["all columns", "bare"])
@pytest.mark.parametrize("name", slow_but_first(MAILINGS))
def test_a_mailing_is_a_rise_that_is_not_flagged(workspace, name, without):
    store(workspace, "clicks", MAILINGS[name](Market(1)).clicks().drop(columns=list(without)))
    assert {rise.flagged for rise in rises(workspace)} == {False}


@pytest.mark.parametrize("name", slow_but_first(TELLS))
def test_a_swarm_is_flagged_for_what_people_do_not_do(workspace, name):
    rows = SWARMS[name](Market(1)).flagged(workspace)
    [rise] = rises(workspace)
    assert rise.tells[TELLS[name]]
    assert outcome(rows)[0] >= 0.9


@pytest.mark.parametrize(
    "name", slow_but_first(["like people in every way", "ten hours of one day"])
)
def test_a_swarm_that_an_advertisement_could_have_brought_is_only_shown(workspace, name):
    rows = SWARMS[name](Market(1)).flagged(workspace)
    [rise] = rises(workspace)
    assert outcome(rows) == (0, 0)
    assert (rise.store_id, rise.flagged) == ("s1", False)
    assert rise.clicks == pytest.approx(400, rel=0.15)
