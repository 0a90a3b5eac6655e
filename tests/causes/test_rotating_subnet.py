import pyarrow as pa
import pytest

from botsieve.causes.cause import Traffic
from botsieve.causes.rotating_subnet import CAUSE
from builders import clicks, store


def flagged(workspace, scores, prefix="192.0.2.", network="192.0.2.0/24"):
    """One click for each score, each from its own address. The threshold is 0.5."""
    rows = clicks(*(f"10:00 {prefix}{n + 1} a" for n in range(len(scores))), range=network)
    store(workspace, "clicks", rows)
    scored = rows[["click_id", "time"]].assign(score=scores)
    traffic = Traffic(workspace.read(), "2025-11", threshold=0.5, scores=pa.table(scored))
    found = CAUSE.flags(traffic).to_pandas()
    return sorted(scored.merge(found)["score"])


@pytest.mark.parametrize("prefix", ["192.0.2.", "1.2.3.", "2001:db8:1::"])
def test_the_doubtful_clicks_join_four_flagged_addresses(workspace, prefix):
    assert flagged(workspace, [0.9] * 4 + [0.2, 0.02, 0.001], prefix) == [0.02, 0.2]


@pytest.mark.parametrize(
    ("scores", "network"),
    [
        ([0.9] * 3 + [0.2], "192.0.2.0/24"),
        ([0.9] * 4 + [0.2] + [0.001] * 6, "192.0.2.0/24"),
        ([0.9] * 4 + [0.2], None),
    ],
    ids=["too few addresses", "shared with people", "placeholders"],
)
def test_other_subnets_are_left_alone(workspace, scores, network):
    assert flagged(workspace, scores, network=network) == []
