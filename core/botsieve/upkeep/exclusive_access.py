"""Keep long work out of the workspace. Analysts go on reading and deciding."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from filelock import FileLock, Timeout

from botsieve.workspace import Workspace

# Any other work is known by its lock file, from its first run on.
_LONG_WORK = {"upkeep", "import", "score clicks", "score-users", "closing", "adjustments"}
# A night holds its turn while it applies retention, and each of its steps takes a turn of its own.
_NOT_WAITED_FOR = {"catalogue", "decisions", "jobs", "key", "nightly"}


@contextmanager
def exclusive_access(workspace: Workspace) -> Iterator[None]:
    """Takes all or none, since a job that has one turn may be waiting for another."""
    locks = workspace.path / "locks"
    while True:
        with ExitStack() as held:
            try:
                for name in sorted(
                    _LONG_WORK | {f.name for f in locks.glob("*")} - _NOT_WAITED_FOR
                ):
                    held.enter_context(FileLock(locks / name, timeout=0))
            except Timeout:
                pass
            else:
                yield
                return
        with workspace.turn(name):
            pass
