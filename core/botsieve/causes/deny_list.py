"""A source on the deny list. The queue looks these up itself, so an entry counts at once."""

from botsieve.causes.cause import Cause, InvalidTraffic, OwnCases

SENTENCE = "On the deny list: {}"
"""Takes the entry's note."""

CAUSE = Cause(
    name="deny_list",
    title="Deny list",
    place=80,
    category=InvalidTraffic.GENERAL,
    # A person has named this source, which outweighs anything that was found.
    cases=OwnCases(kind="listed", title="Denied {source}", precedence=100),
)
