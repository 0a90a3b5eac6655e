"""What every command needs: the workspace, a month, a file's columns, and a progress bar."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from botsieve.errors import BotsieveError
from botsieve.progress import Progress

if TYPE_CHECKING:
    from botsieve.workspace import Workspace

Month = Annotated[str, typer.Option(metavar="YYYY-MM", help="The month.")]
AnyMonth = Annotated[str | None, typer.Option(metavar="YYYY-MM", help="Only this month.")]
Preview = Annotated[
    bool, typer.Option("--preview", help="Show the months, clicks and money, and change nothing.")
]
Columns = Annotated[
    list[str] | None,
    typer.Option("--map", metavar="FIELD=COLUMN", help="Read a field from this column."),
]


def mapping_of(pairs: list[str] | None) -> dict[str, str]:
    mapping = {}
    for pair in pairs or []:
        field, equals, column = pair.partition("=")
        if not equals:
            raise BotsieveError(
                f"--map takes FIELD=COLUMN, such as time=clicked_at, and not {pair}."
            )
        mapping[field.strip().lower()] = column.strip()
    return mapping


def open_workspace(context: typer.Context) -> "Workspace":
    from botsieve.workspace import Workspace

    return Workspace(**context.obj)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Drawn on standard error, and only where that is a terminal."""
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress as Bar

    console = Console(stderr=True)
    with Bar(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Starting", total=1)
        yield lambda share, activity: bar.update(
            task, completed=share, description=escape(activity)
        )
