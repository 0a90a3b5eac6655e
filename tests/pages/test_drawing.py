from unittest.mock import Mock

import pytest

from billing.bills import close, decide, november
from botsieve.sample import build_sample
from pages.menu import PAGES


@pytest.mark.slow
def test_no_page_writes_by_being_drawn_while_an_adjustment_waits(workspace, open_page):
    november(workspace)
    close(workspace)
    decide(workspace, "d")
    revision = workspace.read().revision
    for name in PAGES:
        open_page(workspace, name)
        assert workspace.read().revision == revision, name
    assert not list(workspace.path.glob("jobs/*"))


def test_a_link_to_the_sample_builds_it_only_at_a_press(workspace, open_page, monkeypatch):
    monkeypatch.setattr("botsieve.sample.start_job", start_job := Mock())
    page = open_page(workspace, "overview", sample="1")
    start_job.assert_not_called()
    [build] = [button for button in page.button if button.label == "Build the sample"]
    build.click().run()
    [(sample, _, work)] = [call.args for call in start_job.call_args_list]
    assert (sample.path, work) == (workspace.path / "sample", build_sample)
