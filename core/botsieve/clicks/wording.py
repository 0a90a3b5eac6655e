"""Click features in billing staff's words: the topic that each belongs to, and its sentence."""

import math
import re
from collections.abc import Callable
from datetime import timedelta

from botsieve.behaviour.signals import TOPIC_OF, describe_signal

_WINDOW = re.compile(r"(ip|asn|host|range)_(clicks|same|share|distinct)_?(\w*)_(\d+[smh]|14d)")
_ORIGINS = {"ip": "address", "asn": "network", "host": "operator", "range": "address range"}
_TARGETS = {
    "store": ("store", "stores"),
    "product": ("product", "products"),
    "category": ("category", "categories"),
    "top_category": ("top category", "top categories"),
}
_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days"}
_DURING = re.compile(r"in (\d+|two) (seconds|minutes|hours|days|weeks)")
_EITHER_WAY = re.compile("variety|site_share|_addresses_80h|^(ip|asn|host|range)_share_")


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 else f"{round(value, 1):g}"


def _share(value: float) -> str:
    return f"{value:.2%}" if 0.00005 <= value < 0.01 else f"{value:.0%}"


def _counted(value: float, one: str, many: str) -> str:
    return f"{_number(value)} {one if round(value, 1) == 1 else many}"


# Topic, then the sentence for yes and for no.
_MARKS = {
    "night": ("Time of day", "Made at night, before 06:00", "Made by day or in the evening"),
    "home_country": ("Country", "From the home country", "From outside the home country"),
    "home_region": ("Country", "From the home region", "From outside the home region"),
    "hosting": ("Kind of network", "From a data centre", "Not from a known data centre"),
}

# Topic, sentence, and how to write the value.
_OWN: dict[str, tuple[str, str, Callable[[float], str]]] = {
    "ip_clicks_per_hour_14d": ("Pace", "Clicks in an active hour: {}", _number),
    "ip_active_hours_14d": ("Persistence", "Hours with clicks in two weeks: {}", _number),
    "ip_active_days_14d": ("Persistence", "Days with clicks in two weeks: {}", _number),
    "ip_clock_hours_14d": (
        "Time of day",
        "The address clicks in {} of the day's 24 hours",
        _number,
    ),
    "ip_night_share_14d": ("Time of day", "{} of the address's clicks come at night", _share),
    "ip_variety_14d": ("Spread", "{} of the address's clicks are on a product new to it", _share),
    "user_clicks_14d": ("Signed-in user", "Clicks by this user in two weeks: {}", _number),
    "user_addresses_14d": ("Signed-in user", "Addresses of this user in two weeks: {}", _number),
    "user_share_store_14d": ("Signed-in user", "{} of the user's clicks are on this store", _share),
    "store_surprise_10h": ("Store's traffic", "The store got {} times its usual clicks", _number),
    "store_category_surprise_10h": (
        "Store's traffic",
        "The store got {} times its usual clicks in this category",
        _number,
    ),
    "store_share_ip_10h": (
        "Store's traffic",
        "This address made {} of the store's clicks in 10 hours",
        _share,
    ),
    "store_share_asn_10h": (
        "Store's traffic",
        "This network made {} of the store's clicks in 10 hours",
        _share,
    ),
}
for _origin in "range", "asn":
    _its = f"this {_ORIGINS[_origin]}"
    _OWN |= {
        f"{_origin}_{measure}_80h": ("Kind of network", sentence, write)
        for measure, sentence, write in (
            ("addresses", f"Addresses active in {_its} in 80 hours: {{}}", _number),
            ("clicks_per_address", f"Clicks for each address in {_its}: {{}}", _number),
            ("night_share", f"{{}} of the clicks from {_its} come at night", _share),
            ("site_share", f"{{}} of the site's clicks come from {_its}", _share),
        )
    }
    _OWN[f"{_origin}_key"] = (
        "Network's record",
        f"{{}} of the addresses in {_its} that the model learned from were spam",
        _share,
    )


def topic_of(feature: str) -> str:
    """Hundreds of near-twins read as a dozen topics."""
    if feature in TOPIC_OF:
        return TOPIC_OF[feature]
    if known := _MARKS.get(feature) or _OWN.get(feature):
        return known[0]
    origin, measure, target, span = _parts(feature)
    if origin != "ip":
        return "Network's activity" if origin in ("asn", "host") else "Nearby addresses"
    if measure == "clicks":
        return "Bursts" if span[-1] in "sm" else "Volume"
    if measure == "distinct":
        return "Spread"
    return "Focus on one store" if target == "store" else "Focus on few products"


def describe(feature: str, value: float, typical: float | None) -> str:
    """Such as "412 clicks on this store from this address in 10 hours; typical is 2"."""
    if feature in TOPIC_OF:
        return describe_signal(feature, value)
    if math.isnan(value):
        return _nothing_known(feature)
    if feature in _MARKS:
        return _MARKS[feature][1 if value else 2]
    if feature in _OWN:
        _, template, write = _OWN[feature]
        sentence = template.format(write(value)).replace(" 1 times its ", " its ")
    else:
        sentence, write = _window_sentence(feature, value)
    return sentence if typical is None else f"{sentence}; typical is {write(typical)}"


def within(log_length: timedelta, sentence: str) -> str:
    """A log of 40 minutes shows nothing "in 80 hours"."""
    found = _DURING.search(sentence)
    if found and timedelta(**{found[2]: int(found[1].replace("two", "2"))}) > log_length:
        return sentence.replace(found[0], "in the whole log")
    return sentence


def direction(feature: str) -> int:
    """1 where a reader takes more of it for spam, -1 where less, and 0 where either."""
    return -1 if feature.startswith("home_") else 0 if _EITHER_WAY.search(feature) else 1


def _window_sentence(feature: str, value: float) -> tuple[str, Callable[[float], str]]:
    origin, measure, target, span = _parts(feature)
    source, during = f"this {_ORIGINS[origin]}", f"in {span[:-1]} {_UNITS[span[-1]]}"
    clicks = _counted(value, "click", "clicks")
    if measure == "clicks":
        return f"{clicks} from {source} {during}", _number
    one, many = _TARGETS[target]
    if measure == "same":
        return f"{clicks} on this {one} from {source} {during}", _number
    if measure == "share":
        return f"{_share(value)} of the clicks from {source} {during} are on this {one}", _share
    return f"{_counted(value, one, f'different {many}')} clicked from {source} {during}", _number


def _nothing_known(feature: str) -> str:
    if feature.startswith("user_"):
        return "Not made by a signed-in user"
    if feature.startswith("home_"):
        return "The country is unknown"
    if feature.startswith(("ip_", "store_")) and "asn" not in feature:
        return "The log does not say what was clicked"
    return "The network, or what was clicked, is unknown"


def _parts(feature: str) -> tuple[str, ...]:
    found = _WINDOW.fullmatch(feature)
    assert found, f"no wording for the feature {feature}"
    return found.groups()
