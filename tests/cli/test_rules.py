import pytest

from review.flagging import scored, tally, visits


@pytest.mark.slow
def test_a_rule_is_previewed_added_changed_and_removed(workspace, botsieve):
    scored(workspace, visits(3, cause=None, referrer="http://ptc.example/"), visits(2, "192.0.2.2"))
    add = ["rules", "add", "Paid clicks", "--where", 'referrer contains "ptc" and country != "SE"']
    assert "2025-11: Joining the queue: 3 clicks, 6.00 SEK." in botsieve(
        workspace, *add, "--preview"
    )
    assert botsieve(workspace, "rules", "list") == "There are no own rules.\n"
    botsieve(workspace, *add)
    assert "Paid clicks" in botsieve(workspace, "cases", "--month", "2025-11")

    changed = botsieve(workspace, "rules", "change", "1", "--action", "confirm", "--limit", "1")
    assert "The bills change by -4.00 SEK" in changed
    assert tally(workspace) == {"open": 2, "confirmed": 2}
    assert "2 hits, 0 of 2 decided overturned" in botsieve(workspace, "rules", "list")

    assert "+4.00 SEK" in botsieve(workspace, "rules", "remove", "paid clicks", "--take-back")
    history = botsieve(workspace, "rules", "history", "Paid clicks").splitlines()
    assert "beyond a visitor's first 1 click in any day" in history[1]
    assert history[2].endswith("analyst-1: Removed")
