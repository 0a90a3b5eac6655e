"""Each user feature in plain words, and the topic under which its SHAP value is summed."""

import math

from botsieve.behaviour.signals import TOPIC_OF, describe_signal
from botsieve.models.aanet.views import VIEWS, describe_view
from botsieve.models.users.tree_recipe import MONOTONE
from botsieve.users.features import VIEWED

# A field's format names its unit: {:n} is a number, {:%} a share, {:s} seconds, {:km} kilometres.
_TOPICS = {
    "Volume": {
        "requests": "Requests in the week: {:n}",
        "points": "Requests with coordinates: {:n}",
        "moves": "Moves from one spot to another: {:n}",
    },
    "Coverage": {
        "places": "Different places visited: {:n}",
        "area_km2": "Square kilometres touched: {:n}",
        "gyration_km": "Stays within about {:km} of the trail's centre",
        "spacing_km": "Neighbouring spots lie {:km} apart",
        "spacing_spread": "The distance between neighbouring spots varies by {:log}",
        "density_spread": "The spots' density varies across the map by {:log}",
        "dispersion": "The spots' evenness over the map is {:n}, where 0 is clustered, 1 random",
        "filling": "The spots fill an area to a degree of {:n}, where a line is 0.25, a field 0.5",
        "progress": "Time and position go together to {:%}, as in a sweep",
        "stride": "A usual move crosses {:%} of the trail's radius",
    },
    "Returns": {
        "home_share": "The three most used places get {:%} of the requests",
        "favourite_fold": "The favourite place is used {:n} times as much as an ordinary one",
        "evenness": "Requests are spread over the places with an evenness of {:%}",
        "return_share": "{:%} of the arrivals are returns to an earlier place",
        "home_day_share": "Comes back to one place on {:%} of the other active days",
        "same_start_share": "Starts from the same place after {:%} of the long breaks",
        "round_trip_share": "{:%} of the outings end where they began",
    },
    "Dwelling": {
        "dwell_share": "{:%} of the requests come from stays of ten minutes or more",
        "longest_stay_s": "The longest stay in one place is {:s}",
        "still_share": "Stands still for {:%} of the active time",
    },
    "Speed and jumps": {
        "jumps": "Jumps that no traveller could make: {:n}",
        "jump_share": "{:%} of the moves are too fast for an aeroplane",
        "far_hops": "Moves of more than 50 km: {:n}",
        "far_jumps": "Impossible jumps of more than 50 km: {:n}",
        "stray_share": "{:%} of the points are stray fixes",
        "speed_kmh": "Usually moves at {:kmh}",
        "top_speed_kmh": "The fastest tenth of the moves reach {:kmh}",
        "rushed_share": "{:%} of the moves within a city are faster than 130 km/h",
        "step_follows_gap": "Longer moves take longer, with a correlation of {:n}",
    },
    "Regular shape": {
        "lattice_fit": "The spots fit a grid to {:%}",
        "square_share": "{:%} of the points form five-point squares",
        "step_km": "A usual move is {:km} long",
        "step_fold": "Longer moves are {:n} times as long as shorter ones",
        "step_wide_fold": "The longest moves are {:n} times as long as the shortest",
        "same_step_share": "{:%} of the moves have nearly the same length",
        "step_change": "A move's length differs from the one before by {:log}",
        "repeated_step_share": "{:%} of the moves copy an earlier one in length and direction",
        "same_heading_share": "The moves keep to a few fixed directions to {:%}",
        "same_turn_share": "{:%} of the turns have nearly the same angle",
        "straightness": "Holds its course to {:n}, where 1 is straight on and -1 turns back",
    },
    "Pace": {
        "gap_mean_s": "Requests come {:s} apart on average",
        "gap_median_s": "Requests usually come {:s} apart",
        "gap_std_s": "The pause between requests varies by {:s}",
        "gap_fold": "Longer pauses are {:n} times as long as shorter ones",
        "gap_wide_fold": "The longest pauses are {:n} times as long as the shortest",
        "same_gap_share": "{:%} of the pauses have nearly the same length",
        "gap_change": "A pause differs from the one before by {:log}",
        "break_share": "{:%} of the pauses are real breaks, ten times the usual",
        "speed_fold": "Faster moves are {:n} times as fast as slower ones",
        "move_gap_fold": "Longer pauses between moves are {:n} times as long as shorter ones",
    },
    "Hours": {
        "active_days": "Active days: {:n}",
        "active_hours": "Active hours in the week: {:n}",
        "duration_s": "{:s} pass from the first request to the last",
        "sittings": "Separate sittings: {:n}",
        "sitting_mean_s": "A sitting lasts {:s} on average",
        "sitting_longest_s": "The longest run without a half-hour break is {:s}",
        "lone_request_share": "{:%} of the requests stand alone, with no other for half an hour",
        "daily_rest_h": "Hours of the day in a row that are never used: {:n}",
        "quiet_hours_share": "The quietest six hours of the day get {:%} of the requests",
        "busiest_day_share": "The busiest day has {:%} of the requests",
    },
    "Pages": {
        "repeat_share": "{:%} of the requests repeat an earlier one",
        "actions": "Different actions: {:n}",
        "action_entropy": "The mix of actions is like {:bits} equally common ones",
        "topics": "Sections or categories touched: {:n}",
        "viewed_ids": "Different venues looked at: {:n}",
        "robots_share": "{:%} of the requests are for robots.txt",
        "feed_share": "{:%} of the requests are for a news feed",
        "place_distance_km": "Looks at places {:km} away",
        "action_share": "{:%} of the requests go to “{word}”",
    },
    "Browser behaviour": {
        "image_share": "{:%} of the requests are for images",
        "file_share": "{:%} of the requests are for images, scripts and styles",
        "referred_share": "{:%} of the requests follow a link",
        "get_share": "{:%} of the requests only read (GET)",
        "post_share": "{:%} of the requests send something (POST)",
        "head_share": "{:%} of the requests ask for headers only (HEAD)",
    },
    "Responses": {
        "success_share": "{:%} of the requests succeed",
        "redirect_share": "{:%} of the requests are redirected",
        "unchanged_share": "{:%} of the requests are for something already cached",
        "refused_share": "{:%} of the requests are refused or not found",
        "failed_share": "{:%} of the requests end in a server error",
    },
    "Parameters": {
        "parameter_keys": "Different URL parameters: {:n}",
        "frozen_parameter": "Keeps a URL parameter fixed that others change {:%} of the time",
        "restless_parameter": "Changes a URL parameter on {:%} more of its requests than others",
        "parameter_count": "Requests with the parameter “{word}”: {:n}",
        "parameter_distinct": "Different values of “{word}”: {:n}",
        "parameter_entropy": "“{word}” varies like {:bits} equally common values",
    },
    "Network": {
        "addresses": "Addresses used: {:n}",
        "hosting_share": "{:%} of the requests come from a data centre",
    },
}
_WORDING = {
    feature: (topic, sentence)
    for topic, sentences in _TOPICS.items()
    for feature, sentence in sentences.items()
}
_VIEWED_TOPIC = "Places looked at"
# The trees may use these either way, but a reader takes each sentence one way only.
_READ_AS_MACHINE = """requests points moves area_km2 progress jumps far_hops top_speed_kmh
    same_heading_share same_turn_share same_gap_share active_hours sitting_longest_s viewed_ids
    refused_share hosting_share"""
_READ_AS_PERSON = """return_share home_day_share longest_stay_s step_fold step_wide_fold
    step_change gap_fold gap_wide_fold gap_change break_share speed_fold image_share file_share"""
_DIRECTIONS = (
    dict.fromkeys(_READ_AS_MACHINE.split(), 1)
    | dict.fromkeys(_READ_AS_PERSON.split(), -1)
    | MONOTONE
)


def topic_of(feature: str) -> str:
    """The heading under which a feature counts."""
    if feature in VIEWS:
        return VIEWS[feature]
    if feature in TOPIC_OF:
        return TOPIC_OF[feature]
    return _VIEWED_TOPIC if _is_viewed(feature) else _WORDING[feature.partition(":")[0]][0]


def describe(feature: str, value: float, typical: float | None) -> str:
    """A sentence such as "The spots fit a grid to 96%; typical is 4%"."""
    if feature in VIEWS:
        return describe_view(feature, value)
    if feature in TOPIC_OF:
        return describe_signal(feature, value)
    if math.isnan(value):
        return f"{topic_of(feature)}: too little in the log to measure"
    name, _, word = feature.partition(":")
    template = _WORDING[name.removeprefix(VIEWED) if _is_viewed(name) else name][1]
    sentence = template.format(_Amount(value), word=word).replace(" 1 times as ", " just as ")
    if _is_viewed(feature):
        sentence = f"Among the places looked at, {sentence[0].lower()}{sentence[1:]}"
    if typical is None:
        return sentence
    unit = template.partition("{:")[2].partition("}")[0]
    return f"{sentence}; typical is {_Amount(typical):{unit}}"


def direction(feature: str) -> int:
    """1 where a reader takes more of it for a crawler, -1 where less, and 0 where either."""
    return _DIRECTIONS.get(feature.removeprefix(VIEWED) if _is_viewed(feature) else feature, 0)


def _is_viewed(feature: str) -> bool:
    return feature.startswith(VIEWED) and feature not in _WORDING


class _Amount(float):
    """A number that formats itself in the units of `_TOPICS`."""

    def __format__(self, unit: str) -> str:
        value = float(self)
        match unit:
            case "%":
                return f"{value:.1%}" if 0.0005 <= value < 0.01 else f"{value:.0%}"
            case "km":
                return f"{value * 1000:.0f} m" if value < 1 else f"{_number(value)} km"
            case "kmh":
                return f"{_number(value)} km/h"
            case "s":
                for name, seconds in (("days", 86400), ("hours", 3600), ("minutes", 60)):
                    if value >= 2 * seconds:
                        return f"{_number(value / seconds)} {name}"
                return f"{_number(value)} s"
            case "log":
                return f"a factor of {_number(math.exp(value))}"
            case "bits":
                return _number(2**value)
        return _number(value)


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 9.95 else f"{round(value, 2) + 0:.2g}"
