import signal

import psutil
import pytest
from pandas.testing import assert_frame_equal

from botsieve.cluster.scoring import score_on_cluster

pytestmark = pytest.mark.slow

RESULTS = {"clicks": ["click_scores", "click_flags", "click_values"], "users": ["user_scores"]}


def assert_same_results(workspace, alone, subject):
    for table in RESULTS[subject]:
        ours, theirs = (w.read().frame(f"FROM {table} ORDER BY ALL") for w in (workspace, alone))
        assert len(theirs) > 3
        assert_frame_equal(ours, theirs, check_exact=True)
    if subject == "users":
        assert workspace.read().value("SELECT count(group_id) FROM user_scores") == 20
    assert not list(workspace.path.glob("scratch-*"))


@pytest.mark.parametrize("subject", RESULTS)
def test_a_cluster_scores_as_one_machine_does(subject, botsieve, unscored, alone, scheduler):
    assert "scored" in botsieve(unscored, "score", subject, "--scheduler", scheduler)
    assert_same_results(unscored, alone, subject)
    assert "up to date" in botsieve(unscored, "score", subject)


@pytest.mark.parametrize("subject", RESULTS)
def test_a_worker_killed_midway_changes_nothing(subject, unscored, alone, scheduler, processes):
    victim = processes.doom_a_worker()
    assert victim.poll() is None
    score_on_cluster(unscored, subject, scheduler)
    assert victim.wait(10) == -signal.SIGKILL, "only a task of this run can have set that off"
    assert_same_results(unscored, alone, subject)


def test_the_test_cluster_listens_on_the_loopback_address_alone(scheduler, processes):
    for process in [processes.scheduler, *processes.workers]:
        sockets = psutil.Process(process.pid).net_connections()
        assert {s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
