from datetime import date

import pytest

from botsieve.errors import BotsieveError
from botsieve.simulate.world import World


@pytest.mark.parametrize(
    ("field", "value", "message"),
    [
        ("seed", -1, "seed"),
        ("start", date(2025, 9, 2), "first day"),
        ("months", 0, "at least one month"),
        ("clicks_per_month", 999, "1,000 clicks"),
        ("spam_share", 0.6, "spam share"),
        ("new_attacks_from", 0, "counted from 1"),
        ("unreviewed_months", 4, "from 0 to 3"),
    ],
)
def test_an_impossible_world_is_refused(field, value, message):
    with pytest.raises(BotsieveError, match=message):
        World(**{field: value})
