import pytest

from billing.bills import close, decide, november
from botsieve.insight.audit import audit_entries
from botsieve.workspace import Workspace


@pytest.mark.slow
def test_entries_are_filtered_and_newest_first(workspace):
    november(workspace)
    decide(workspace, "a", reason="100% Bot")
    close(Workspace(workspace.path, "analyst-2"))

    def actions(**filters):
        return audit_entries(workspace.read(), **filters)["action"].tolist()

    assert actions()[:2] == ["close month", "decide"]
    assert actions(actors=["analyst-2"]) == ["close month"]
    assert actions(actions=["decide"], actors=["analyst-2"]) == []
    assert actions(text="% bot") == ["decide"]
