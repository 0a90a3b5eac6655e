import importlib
import socket
import sys

import dask
import pytest

from botsieve.cluster import workers
from botsieve.cluster.workers import connect
from botsieve.errors import BotsieveError


@pytest.mark.slow
def test_results_come_in_order_and_arguments_stay_as_they_are(scheduler, tmp_path):
    with connect(scheduler, tmp_path) as cluster:
        tasks = [((len, "looks like a task"),), ([2, 1],), ("3",)]
        assert list(cluster.run(repr, tasks)) == [repr(*task) for task in tasks]


@pytest.mark.slow
def test_a_worker_with_another_release_is_refused(scheduler, tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "version", lambda _: "0.0.1")
    with (
        pytest.raises(BotsieveError, match=r"has 0\.0\.1"),
        connect(scheduler, tmp_path) as cluster,
    ):
        list(cluster.run(repr, [(1,)]))


@pytest.mark.slow
def test_a_worker_that_cannot_see_the_workspace_says_so(scheduler, tmp_path):
    with (
        pytest.raises(BotsieveError, match=r"cannot see .*elsewhere"),
        connect(scheduler, tmp_path / "elsewhere", scratch=tmp_path) as cluster,
    ):
        list(cluster.run(repr, [(1,)]))
    assert not list(tmp_path.iterdir())


def test_a_scheduler_that_does_not_answer_is_named(tmp_path):
    with socket.socket() as deaf, dask.config.set({"distributed.comm.timeouts.connect": "0.2s"}):
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with (
            pytest.raises(BotsieveError, match=f"answers at '{address}'"),
            connect(address, tmp_path),
        ):
            pass


def test_without_dask_the_message_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.delitem(sys.modules, "botsieve.cluster.workers")
    with pytest.raises(BotsieveError, match=r"pip install 'botsieve\[cluster\]'"):
        importlib.import_module("botsieve.cluster.workers")


@pytest.mark.parametrize(
    ("options", "message"),
    [("--logs a.parquet", "Name its --scheduler"), ("a.parquet", "go with --logs FILE")],
)
def test_options_that_would_be_ignored_are_refused(options, message, botsieve, workspace):
    with pytest.raises(BotsieveError, match=message):
        botsieve(workspace, "score", "clicks", *options.split())
