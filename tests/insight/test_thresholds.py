from botsieve.insight.thresholds import clicks_at
from review.flagging import MONTH, scored, visits


def test_a_threshold_counts_each_click_once_whether_it_is_flagged_now_or_not(workspace):
    high = visits(5, score=0.9)
    scored(workspace, high, high.assign(cause="spike"), visits(4, "192.0.2.9", None, score=0.3))
    counted = [clicks_at(workspace, MONTH, threshold) for threshold in (0.95, 0.5, 0.2)]
    assert [(stake.clicks, cases) for stake, cases in counted] == [(0, 0), (5, 1), (9, 2)]
