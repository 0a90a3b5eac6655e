"""Sort flagged visitors into fleets, by what their members share."""

import pandas as pd

from botsieve.behaviour.visitors import Visitors

_FEWEST_ADDRESSES = 8
_FAR_BUSIER = 20
"""An address with so many times the clicks of its fleet's usual one is a case of its own."""
_TELLING_SHARE, _TIMES_THE_PEOPLES = 0.25, 3


def fleets(flagged: pd.DataFrame, visitors: Visitors) -> pd.DataFrame:
    """The `finding_id` and `evidence` of each member. A visitor joins the first fleet that fits.

    `flagged` has a row for each visitor, with its `clicks` and its network's `host`.
    """
    flagged = flagged.join(visitors.facts, how="inner").join(visitors.weights)
    people = visitors.facts[visitors.facts["proved"]]
    in_site_crowd = flagged["site_crowd"] >= 3

    def telling(trait: str) -> "pd.Series[bool]":
        """A fleet with the site's own mix has some of every browser, and none stands for it."""
        crowd = flagged.loc[in_site_crowd].drop_duplicates("address")[trait]
        share = flagged[trait].map(crowd.value_counts(normalize=True)).fillna(0)
        usual = flagged[trait].map(people[trait].value_counts(normalize=True)).fillna(0)
        return ~in_site_crowd | (share >= (_TIMES_THE_PEOPLES * usual).clip(_TELLING_SHARE, 0.6))

    guessing = flagged["visit_sign_ins"] + flagged["visit_sign_ins_many"] > 0
    network = "network " + flagged["host"].fillna("").astype("str")
    in_network = flagged["host"].notna() & ~flagged["is_front"]
    kinds: list[tuple[pd.Series[bool], pd.Series[str] | str, str]] = [
        (guessing, "password guessers", "go straight for the sign-in"),
        (flagged["visit_probes"] > 0, "scanners", "probe for secrets or back doors"),
        (in_network & flagged["hosting"], network, "share one data centre's network"),
        (
            ((flagged["browser_crowd"] >= 3) | flagged["is_tool"]) & telling("browser"),
            ("browser " + flagged["browser"]).where(flagged["user_agent"].notna(), "no user agent"),
            "name the same browser or program",
        ),
        (in_network & (flagged["network_crowd"] >= 3) & telling("asn"), network, "share a network"),
        (in_site_crowd, "visitors who load nothing", "come by no link and load no images"),
        (
            flagged["odd_browser_crowd"] >= 3,
            "odd browsers",
            "name browsers that nobody here has",
        ),
    ]
    found, left = [], pd.Series(True, flagged.index)
    for fits, name, habit in kinds:
        members = _large_enough(flagged.assign(finding_id=name)[fits & left])
        found.append(_described(members, habit))
        left &= ~flagged.index.isin(members.index)
    return pd.concat(found)


def _large_enough(visitors: pd.DataFrame) -> pd.DataFrame:
    """A proxy's address stands for any number of visitors, so it is never too busy."""
    clicks = visitors.groupby(["finding_id", "address"])["clicks"].transform("sum")
    first = ~visitors.duplicated(["finding_id", "address"])
    usual = clicks.where(first).groupby(visitors["finding_id"]).transform("median")
    peers = visitors[visitors["is_front"] | (clicks < _FAR_BUSIER * usual)]
    return peers[peers.groupby("finding_id")["address"].transform("nunique") >= _FEWEST_ADDRESSES]


def _described(members: pd.DataFrame, habit: str) -> pd.DataFrame:
    sentences = {}
    for name, fleet in members.groupby("finding_id"):
        sentences[name] = f"{fleet['address'].nunique():,} addresses {habit}."
        if fleet["is_front"].any():
            sentences[name] += " Some or all are your own CDN's or proxy's, which is no suspect."
    return members[["finding_id"]].assign(evidence=members["finding_id"].map(sentences))
