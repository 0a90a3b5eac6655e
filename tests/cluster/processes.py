"""A real Dask scheduler and its workers, as processes that listen on the loopback address alone."""

import os
import signal
import subprocess
import sys

from distributed import Client

_LOOPBACK_ONLY = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Processes:
    def __init__(self, folder):
        self._folder, self._file = folder, str(folder / "scheduler.json")
        self.scheduler = self._start("scheduler", "--port", "0")
        self.workers = []

    def fill_up(self):
        """Have two live workers, and return the scheduler's address."""
        self.workers = [worker for worker in self.workers if worker.poll() is None]
        while len(self.workers) < 2:
            self.workers.append(self._start("worker", "--nthreads", "1", "--no-nanny"))
        with self._client() as client:
            client.wait_for_workers(2, timeout=120)
            return client.scheduler.address

    def doom_a_worker(self):
        """It gets SIGKILL inside its next task, with the features made and the model yet to run."""
        victim = self.workers[0].pid

        def doom():
            from botsieve.models.cards import Model

            if os.getpid() == victim:
                Model.score = lambda *_: os.kill(victim, signal.SIGKILL)

        with self._client() as client:
            client.run(doom)
        return self.workers[0]

    def stop(self):
        for process in [*self.workers, self.scheduler]:
            process.kill()
            process.wait()

    def _client(self):
        return Client(scheduler_file=self._file, set_as_default=False, timeout=120)

    def _start(self, role, *options):
        command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *_LOOPBACK_ONLY, *options]
        with (self._folder / f"{role}.log").open("a") as log:
            return subprocess.Popen(
                [*command, "--scheduler-file", self._file],
                stdout=log,
                stderr=log,
                cwd=self._folder,
                env=os.environ | {"DASK_TEMPORARY_DIRECTORY": str(self._folder)},
            )
