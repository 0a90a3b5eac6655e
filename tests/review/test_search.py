import pytest

from botsieve.review.search import find_clicks
from review.flagging import MONTH, scored, visits


@pytest.mark.slow
def test_clicks_are_found_whether_flagged_or_not(workspace):
    late = visits(4, "192.0.2.130", None, start="2025-11-09 23:30", store_id="O'Brien")
    scored(workspace, visits(3, user_id="u1"), visits(2, cause=None), late)

    def found(where):
        return find_clicks(workspace, MONTH, where)["status"].value_counts().to_dict()

    assert (
        found("ip = 3221225985") == found("ip within 192.0.2.0/25") == {"open": 3, "unflagged": 2}
    )
    assert found("user = u1") == found("cause = model") == found("state = Open") == {"open": 3}
    assert found('store_id = "O\'Brien"') == found("day = 2025-11-10") == {"unflagged": 4}
    assert found(f"click_id = {late['click_id'][0]}") == {"unflagged": 1}
    assert found("ip within 10.0.0.0/8") == found("user = u1 and store_id != s1") == {}
