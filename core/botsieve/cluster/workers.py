"""The connection to a Dask scheduler, and the one way to run work on its workers."""

import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from socket import gethostname
from typing import Any, TypeVar

from botsieve.errors import BotsieveError
from botsieve.progress import Progress, silent
from botsieve.workspace.storage.swap import scratch_folder

try:
    from distributed import Client, KilledWorker
    from distributed.client import FutureCancelledError
except ImportError as error:
    raise BotsieveError(
        "Scoring on a cluster needs Dask. Install it with: pip install 'botsieve[cluster]'"
    ) from error

Result = TypeVar("Result")

_WAIT_FOR_A_WORKER_S = 60
_TASKS_A_WORKER = 2


@dataclass(frozen=True)
class Cluster:
    client: Client
    root: Path
    """The workspace, which every worker sees at the same path."""
    scratch: Path
    """Where workers leave files for each other. It is deleted when the run ends."""

    @property
    def width(self) -> int:
        """Into how many tasks to cut a step, so that no worker waits long for the slowest."""
        return _TASKS_A_WORKER * max(1, len(self.client.nthreads()))

    def run(
        self,
        work: Callable[..., Result],
        tasks: Iterable[tuple[Any, ...]],
        progress: Progress = silent,
        activity: str = "",
    ) -> Iterator[Result]:
        """`work(*task)` for each task, in order.

        A dead worker's tasks run again elsewhere, so a task writes only to names of its own making,
        and only the names that it returns are read.
        """
        needs = version("botsieve"), (self.root, self.scratch)
        futures = [
            self.client.submit(_Task(work, task, *needs), key=f"{work.__name__}-{uuid.uuid4().hex}")
            for task in tasks
        ]
        for done, future in enumerate(futures):
            progress(done / len(futures), activity)
            yield future.result()
            future.release()


@contextmanager
def connect(address: str, root: Path, scratch: Path | None = None) -> Iterator[Cluster]:
    """The run's scratch folder is made inside `scratch`, or else inside the workspace."""
    shared = (scratch or root).expanduser().resolve()
    if not shared.is_dir():
        raise BotsieveError(f"There is no folder {shared}. Name one that all workers share.")
    try:
        client = Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise BotsieveError(
            f"No Dask scheduler answers at {address!r}. Give the address that `dask scheduler` "
            f"prints, such as tcp://HOST:8786. Dask says: {error}"
        ) from error
    # The client closes first, which cancels its tasks before their folder goes.
    with scratch_folder(shared) as folder, client, _as_messages():
        try:
            client.wait_for_workers(1, _WAIT_FOR_A_WORKER_S)
        except TimeoutError as error:
            raise BotsieveError(
                f"The scheduler at {address} has no workers. Start some with `dask worker`."
            ) from error
        yield Cluster(client, root, folder)


@dataclass(frozen=True)
class _Task:
    """One call on a worker. Wrapped, so that Dask does not take its arguments for tasks."""

    work: Callable[..., Any]
    arguments: tuple[Any, ...]
    release: str
    folders: tuple[Path, ...]

    def __call__(self) -> Any:
        # Checked for each task, since workers may join at any time.
        if (installed := version("botsieve")) != self.release:
            raise BotsieveError(
                f"The worker on {gethostname()} has Botsieve {installed}, and this machine has "
                f"{self.release}. Install the same on all."
            )
        for folder in self.folders:
            if not folder.is_dir():
                raise BotsieveError(
                    f"The worker on {gethostname()} cannot see {folder}. Mount the same storage "
                    "at the same path on every worker."
                )
        return self.work(*self.arguments)


@contextmanager
def _as_messages() -> Iterator[None]:
    try:
        yield
    except KilledWorker as error:
        raise BotsieveError(
            "Several workers died on the same task, as a rule for want of memory. Give each worker "
            "more, and run it with --nthreads 1."
        ) from error
    except FutureCancelledError as error:
        raise BotsieveError(
            "The scheduler went away or dropped the work. Run the command again."
        ) from error
