"""Crowds: too many visitors with something in common who show no sign of a browser.

Some people show none either, since their cache is warm. Their share is measured on the site's
own people, and says how many such `bare` visitors any group may have by chance.
"""

import pandas as pd
from scipy.special import rel_entr

# The share of people who are bare, until the site's own people say otherwise.
_USUAL_WITH_ASSETS, _USUAL_WITHOUT = 0.15, 0.75
_USUAL_WORTH_PEOPLE = 5
# How unlikely a group must be among people, as a log-likelihood ratio.
_CROWD, _SMALL_GROUP = 8.0, 2.5
_FLEET_TIMES = 20


def with_crowds(facts: pd.DataFrame) -> pd.DataFrame:
    """Add `bare`, and how many times the people's share of bare visitors each one's company has.

    That is `network_crowd`, `network_group`, `browser_crowd`, `odd_browser_crowd` and
    `site_crowd`. Each is 0 where chance could account for it.
    """
    has_assets, own = facts["log_has_assets"], ~facts["is_front"]
    program = facts["is_tool"] | facts["declared"]
    machine = program | (facts["robots_at_address"] > 0)
    proved = (facts["shown_assets"] > 0).where(has_assets, facts["links"] > 0) & ~machine
    # A redirect or an error gives a person's browser nothing to load or to follow.
    could_show = (facts["served"] > 0) | facts["hosting"] | machine
    could_show &= own & (has_assets | facts["log_has_links"])
    bare = could_show & ~proved.groupby(facts["ip"]).transform("any") & ~facts["is_phone"]
    at_home = own & ~facts["hosting"] & ~program
    share = _bare_share_of_people(facts[at_home], bare[at_home], proved[at_home])
    arrived = facts["arrivals"] > 0

    def crowd(among: pd.Series, *traits: pd.Series, least: float = _CROWD) -> pd.Series:
        """By any one of the traits. An address counts once, however many browsers it names."""
        times = pd.Series(0.0, facts.index)
        for trait in traits if (bare & among).any() else ():
            bare_ones, proved_ones = (
                facts["address"].where(each & among).groupby([arrived, trait]).transform("nunique")
                for each in (bare, proved)
            )
            found = _times_expected(bare_ones - 1, proved_ones, share, least)
            times = times.mask(found > times, found)
        return times.where(bare & among, 0)

    def others(who: pd.Series, trait: str) -> pd.Series:
        return who.groupby(facts[trait]).transform("sum") - who

    def network_crowd(least: float) -> pd.Series:
        """A fleet that is told by its browser says nothing of its neighbours who name another."""
        traits = facts["range"], facts["asn"]
        apart = crowd(own & ~in_fleet, *traits, least=least)
        return apart.mask(in_fleet, crowd(own, *traits, least=least)) if in_fleet.any() else apart

    browser_crowd = crowd(at_home, facts["browser"], facts["user_agent"])
    in_fleet = browser_crowd >= _FLEET_TIMES
    direct = at_home & has_assets & ~arrived & (proved | (facts["links"] == 0))
    # People's bookmarks lead to a few pages, and a fleet goes through the rest.
    bookmarked = others(proved & direct, "landing").clip(upper=3)
    hours = [facts["first_time"].dt.floor(span) for span in ("1h", "6h", "24h")]
    first_at_address = ~facts["address"].duplicated()
    machines = machine.groupby(facts["address"]).transform("all") & first_at_address
    in_range = (first_at_address & own).groupby(facts["range"]).transform("sum")
    return facts.assign(
        proved=proved,
        bare=bare,
        network_crowd=network_crowd(_CROWD),
        network_group=network_crowd(_SMALL_GROUP),
        browser_crowd=browser_crowd,
        odd_browser_crowd=crowd(at_home & (others(proved, "browser") == 0), at_home),
        site_crowd=crowd(direct, direct, bookmarked, facts["country"], *hours),
        bot_neighbours=others(machines, "range"),
        neighbours=in_range - 1,
    )


def _bare_share_of_people(facts: pd.DataFrame, bare: pd.Series, proved: pd.Series) -> float:
    """Among those who came by a link from elsewhere. So that a fleet cannot pass for the site's
    people, the browser with most bare visitors is left out, as are those that nobody proved."""
    usual = _USUAL_WITH_ASSETS if facts["log_has_assets"].any() else _USUAL_WITHOUT
    arrived = (facts["arrivals"] > 0) | ~facts["log_has_referrers"]
    counts = pd.DataFrame({"bare": bare, "proved": proved})[arrived].groupby(facts["browser"]).sum()
    counts = counts[counts["proved"] > 0].sort_values("bare", kind="stable")
    bare_ones, proved_ones = (counts.iloc[:-1] if len(counts) > 3 else counts).sum()
    everyone = bare_ones + proved_ones + _USUAL_WORTH_PEOPLE
    return float((bare_ones + usual * _USUAL_WORTH_PEOPLE) / everyone)


def _times_expected(bare: pd.Series, proved: pd.Series, share: float, least: float) -> pd.Series:
    size = bare + proved
    surprise = rel_entr(bare.clip(lower=0), size * share) + rel_entr(proved, size * (1 - share))
    times = bare * (1 - share) / (share * proved.clip(lower=1))
    return times.where(surprise >= least, 0)
