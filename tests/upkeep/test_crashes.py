"""BOTSIEVE_TEST_KILLS sets how many random kills each kind of work gets."""

import multiprocessing
import os
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

import pytest

from botsieve.workspace import Workspace
from builders import slow_but_first

crashes = pytest.importorskip("upkeep.crashes", reason="needs fork and resource limits")

KILLS = int(os.environ.get("BOTSIEVE_TEST_KILLS", "2"))


@pytest.fixture(scope="module")
def parent(built_shop, tmp_path_factory):
    """Calls a function in the warm parent."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        with pytest.MonkeyPatch.context() as patch:
            for library in ("OMP", "NUMBA", "OPENBLAS"):  # whose threads do not survive a fork
                patch.setenv(f"{library}_NUM_THREADS", "1")
            pool.submit(crashes.prepare, tmp_path_factory.mktemp("crashes"), built_shop).result()
        yield lambda function, *arguments: pool.submit(function, *arguments).result()


@pytest.mark.parametrize("work", slow_but_first(crashes.WORK))
def test_a_kill_before_the_commit_leaves_nothing_and_one_after_it_leaves_all(parent, work):
    early, late = parent(crashes.killed_at_either_end, work)
    assert early.state == early.acknowledged == 0, early.remark
    assert late.state == late.acknowledged + 1, late.remark


@pytest.mark.slow
@pytest.mark.parametrize("work", crashes.WORK)
def test_killed_work_leaves_the_workspace_as_before_or_as_after(parent, work):
    outcomes = parent(crashes.killed_at_random, work, KILLS)
    for outcome in outcomes:
        assert outcome.state in (outcome.acknowledged, outcome.acknowledged + 1), outcome.remark
    tally = Counter("after" if o.state > o.acknowledged else "before" for o in outcomes)
    print(
        f"{work}: {KILLS} kills left it {tally['before']} times as before, {tally['after']} after"
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("work", "largest_file"),
    [
        ("import", 3_000),
        ("score", 100),
        ("decide", 100),
        ("erase", 100_000),
        ("restore", 100_000),
    ],
)
def test_a_full_disk_is_named_and_leaves_only_what_was_acknowledged(parent, work, largest_file):
    outcome = parent(crashes.cramped, work, largest_file)
    assert outcome.state == outcome.acknowledged, outcome.remark
    assert outcome.remark.startswith("There is no room to write in ")


@pytest.mark.slow
def test_eight_processes_deciding_at_once_lose_nothing(parent):
    path, told = parent(crashes.raced, 8, 2)
    stored = (
        Workspace(path)
        .read()
        .rows(
            """
        SELECT decision_id, decided_by FROM decisions JOIN decided_clicks USING (decision_id)
        WHERE decided_by LIKE 'racer-%' ORDER BY decision_id
        """
        )
    )
    assert sorted(told) == stored
    assert len({number for number, _ in stored}) == 16
