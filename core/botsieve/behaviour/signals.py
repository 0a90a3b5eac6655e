"""The signals: what a browser with a person behind it does, and what it does not.

Stored models name them, so none is ever renamed or removed.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Signal:
    name: str
    sentence: str
    when: str
    """A condition on a visitor's facts and crowds, as `DataFrame.eval` reads it."""
    bots: float
    people: float
    """The shares of bots and of people that show it, before the site's own are counted."""
    damning: bool = False
    """Whether it alone makes a visitor a plain bot, to weigh the other signals with."""

    @property
    def feature(self) -> str:
        return f"visit_{self.name}"

    @property
    def suspicious(self) -> bool:
        return self.bots > self.people


# Behind a CDN or a proxy (`is_front`) one visitor may be many people, so its volume says nothing.
# Another browser's assets at the same address excuse a visitor, unless everyone has that address.
_NO_ASSETS = "log_has_assets and shown_assets == 0 and (assets_at_address == 0 or is_front)"
_NO_REFERRER = "log_has_referrers and referred == 0"

TOPICS: dict[str, list[Signal]] = {
    "Images, styles and scripts": [
        Signal(
            "no_assets_many",
            "Loaded no images, styles or scripts for ten pages or more",
            f"{_NO_ASSETS} and served >= 10",
            bots=0.2,
            people=0.004,
        ),
        Signal(
            "no_assets_some",
            "Loaded no images, styles or scripts for three pages or more",
            f"{_NO_ASSETS} and served >= 3",
            bots=0.25,
            people=0.025,
        ),
        Signal(
            "no_assets",
            "Loaded no images, styles or scripts",
            f"{_NO_ASSETS} and served >= 1",
            bots=0.5,
            people=0.12,
        ),
        Signal(
            "assets",
            "Loaded the pages' images, styles and scripts, as a browser does",
            "shown_assets >= 2 and shown_assets >= 0.2 * served",
            bots=0.06,
            people=0.8,
        ),
    ],
    "Links": [
        Signal(
            "no_links_many",
            "Followed no link on the site in eight pages or more",
            "log_has_links and links == 0 and different_pages >= 8 and not is_front",
            bots=0.25,
            people=0.01,
        ),
        Signal(
            "no_referrer_some",
            "Came to three pages or more by no link at all",
            f"{_NO_REFERRER} and pages >= 3 and not is_front",
            bots=0.25,
            people=0.03,
        ),
        Signal("no_referrer", "Came by no link", _NO_REFERRER, bots=0.5, people=0.2),
        Signal(
            "links",
            "Followed the site's links from page to page",
            "links >= 0.25 * pages",
            bots=0.06,
            people=0.35,
        ),
        Signal(
            "arrived", "Came by a link from another site", "arrivals > 0", bots=0.35, people=0.5
        ),
    ],
    "What it asked for": [
        Signal(
            "probes",
            "Probed for secrets or back doors",
            "probes >= 0.1 * pages",
            bots=0.05,
            people=0.0005,
            damning=True,
        ),
        Signal(
            "sign_ins_many",
            "Tried the administrators' sign-in ten times or more",
            "sign_ins >= 10 and sign_ins >= 0.5 * pages and shown_assets == 0",
            bots=0.05,
            people=0.0002,
            damning=True,
        ),
        Signal(
            "sign_ins",
            "Went straight for the administrators' sign-in",
            "sign_ins >= 0.5 * pages and shown_assets == 0",
            bots=0.08,
            people=0.002,
            damning=True,
        ),
        Signal(
            "robots",
            "Read robots.txt, as crawlers do",
            "robots > 0 and (not is_front or shown_assets == 0)",
            bots=0.25,
            people=0.002,
            damning=True,
        ),
        Signal(
            "ids_in_order",
            "Walked through ids in order",
            "ids_in_order >= 8 and ids_in_order >= 0.5 * pages",
            bots=0.05,
            people=0.001,
        ),
        Signal(
            "feeds",
            "Asked mostly for feeds or site maps",
            "feeds >= 0.5 * pages",
            bots=0.12,
            people=0.006,
        ),
        Signal(
            "errors",
            "Most of its pages were refused or not found",
            "errors >= 2 and errors >= 0.5 * pages",
            bots=0.1,
            people=0.012,
        ),
    ],
    "Protocol": [
        Signal(
            "head",
            "Asked mostly for headers only (HEAD)",
            "heads >= 0.5 * requests",
            bots=0.04,
            people=0.002,
        ),
        Signal(
            "old_protocol",
            "Spoke HTTP/1.0, which browsers gave up long ago",
            "old_protocol >= 0.5 * requests",
            bots=0.06,
            people=0.006,
        ),
    ],
    "Browser": [
        Signal(
            "tool",
            "Its user agent is a program's, or empty",
            "log_has_agents and is_tool and not declared",
            bots=0.15,
            people=0.001,
            damning=True,
        ),
        Signal(
            "rotating_agents",
            "Its address names four browsers or more, and none acts as one",
            "bare and agents_at_address >= 4 and links_at_address == 0",
            bots=0.08,
            people=0.004,
        ),
        Signal(
            "impossible_agent",
            "Names a browser that did not exist on that day",
            "not declared and (is_impossible or age_years < -0.75)",
            bots=0.05,
            people=0.002,
        ),
        Signal(
            "ancient_agent",
            "Names a browser that was over six years old on that day",
            "not declared and age_years > 6",
            bots=0.1,
            people=0.008,
        ),
        Signal(
            "old_agent",
            "Names a browser that was over two years old on that day",
            "not declared and age_years > 2",
            bots=0.2,
            people=0.05,
        ),
    ],
    "Origin": [
        Signal(
            "crawler_network",
            "Came from a range that a big crawler keeps for itself",
            "network_kind == 'crawler'",
            bots=0.2,
            people=0.002,
        ),
        Signal(
            "data_centre",
            "Came from a data centre",
            "hosting and not is_front and network_kind != 'relay'",
            bots=0.55,
            people=0.04,
        ),
    ],
    "Neighbours": [
        Signal(
            "network_crowd",
            "Is one of many in its network that do not act as browsers",
            "network_crowd >= 3",
            bots=0.5,
            people=0.012,
        ),
        Signal(
            "bot_neighbours",
            "Shares its address range with plain bots",
            "bare and bot_neighbours >= 1 and bot_neighbours >= 0.25 * neighbours",
            bots=0.2,
            people=0.008,
        ),
        Signal(
            "network_group",
            "Is one of several in its network that do not act as browsers",
            "network_group >= 3",
            bots=0.12,
            people=0.025,
        ),
    ],
    "Fleet": [
        Signal(
            "browser_fleet",
            "Is one of very many addresses that name one browser and do not act as one",
            "browser_crowd >= 20",
            bots=0.3,
            people=0.002,
        ),
        Signal(
            "site_fleet",
            "Came by no link and loaded nothing, like very many more than people account for",
            "site_crowd >= 10",
            bots=0.3,
            people=0.002,
        ),
        Signal(
            "site_crowd",
            "Came by no link and loaded nothing, like many more than people account for",
            "site_crowd >= 3",
            bots=0.3,
            people=0.007,
        ),
        Signal(
            "odd_browser_crowd",
            "Is one of many that name browsers which none of the site's people use",
            "odd_browser_crowd >= 10",
            bots=0.3,
            people=0.005,
        ),
        Signal(
            "browser_crowd",
            "Is one of many addresses that name one browser and do not act as one",
            "browser_crowd >= 10 or (log_has_assets and browser_crowd >= 5)",
            bots=0.3,
            people=0.008,
        ),
    ],
    "Rhythm": [
        Signal(
            "clockwork",
            "Its pauses are all of nearly the same length",
            "pauses >= 8 and pause_spread_s <= 0.1 * usual_pause_s and not is_front",
            bots=0.08,
            people=0.003,
        ),
        Signal(
            "no_pauses",
            "Went through twenty pages or more with hardly a pause",
            "served >= 20 and pauses <= 0.1 * served and not is_front and shown_assets == 0",
            bots=0.05,
            people=0.003,
        ),
        Signal(
            "round_the_clock",
            "Was active round the clock",
            "clock_hours >= 20 and not is_front",
            bots=0.08,
            people=0.003,
        ),
        Signal(
            "returns_bare",
            "Came back on three days or more, and never acted as a browser",
            "bare and days >= 3",
            bots=0.25,
            people=0.025,
        ),
    ],
}
"""A visitor shows at most one signal of a topic: the first that fits."""

SIGNALS = {signal.feature: signal for signals in TOPICS.values() for signal in signals}
FEATURES = list(SIGNALS)
TOPIC_OF = {signal.feature: topic for topic, signals in TOPICS.items() for signal in signals}


def describe_signal(feature: str, weight: float) -> str:
    sentence = SIGNALS[feature].sentence
    return sentence if abs(weight) > 0 else f"Not as a rule: {sentence[0].lower()}{sentence[1:]}"
