from decimal import Decimal

import pytest

from botsieve.causes.data_centre import CAUSE, DataCentreLimits
from botsieve.insight.rule_preview import RulePreview, preview_rule
from botsieve.models.clicks.scoring import score_clicks
from botsieve.review.cases import Stake
from botsieve.review.list_changes import add_entry
from builders import store
from review.flagging import MONTH, scored, visits


def stake(clicks):
    return Stake(clicks, Decimal(2 * clicks), 0)


def test_a_preview_tells_what_would_join_and_leave_the_queue(workspace):
    scored(
        workspace,
        visits(60, "192.0.2.1", "data_centre", hosting=True),
        visits(20, "192.0.2.2", "model", hosting=True),
        visits(10, "192.0.2.3", None, hosting=True, label=0),
        visits(10, "192.0.2.4", None, hosting=True),
        visits(70, "192.0.2.5", None, hosting=False, crawler="Googlebot"),
    )
    add_entry(workspace, "allow", "address", "192.0.2.4", "Our own monitor")
    revision = workspace.read().revision

    def preview(**limits):
        return preview_rule(workspace, MONTH, CAUSE, DataCentreLimits(**limits))

    assert preview() == RulePreview(stake(60), stake(0), stake(0), ham=0)
    assert preview(data_centre_clicks=10) == RulePreview(stake(90), stake(10), stake(0), ham=10)
    assert preview(data_centre=False) == RulePreview(stake(0), stake(0), stake(60), ham=0)
    assert workspace.read().revision == revision


@pytest.mark.slow
def test_at_the_saved_limits_the_stored_flags_give_what_the_rule_would(workspace):
    store(workspace, "clicks", visits(70, hosting=True, label=0).drop(columns="cause"))
    score_clicks(workspace)
    stored, afresh = (
        preview_rule(workspace, MONTH, CAUSE, DataCentreLimits(data_centre_clicks=limit))
        for limit in (60, 61)
    )
    assert stored == afresh == RulePreview(stake(70), stake(0), stake(0), ham=70)
