"""AANet's three views of a week, as features and in words."""

VIEWS = {
    "view:actions": "Order of actions",
    "view:movement": "Time and place",
    "view:context": "URL parameters",
}
"""From the feature to its heading, in the order of the network's modules."""

_SUBJECTS = (
    "the order of the actions",
    "the movement in time and place",
    "the way that the URL parameters vary",
)


def describe_view(feature: str, log_odds: float) -> str:
    subject = dict(zip(VIEWS, _SUBJECTS, strict=True))[feature]
    return f"To AANet, {subject} points to {'a crawler' if log_odds > 0 else 'a person'}"
