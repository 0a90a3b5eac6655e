"""`botsieve export`: write a list or a report to a file."""

from pathlib import Path
from typing import Annotated

import typer

from botsieve.cli.context import AnyMonth, open_workspace, progress_bar

commands = typer.Typer()


@commands.command()
def export(
    context: typer.Context,
    what: Annotated[
        str,
        typer.Argument(
            help="Tables (.csv, .parquet or .xlsx): spam, spam-ids, stores, adjustments, "
            "adjusted-ids, crawlers, click-scores, click-features, user-scores, audit. "
            "Text: evidence (.html), block-cidr (.txt), block-nginx (.conf), "
            "block-google-ads (.txt).",
        ),
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="Its ending sets the format.")
    ],
    month: AnyMonth = None,
    store: Annotated[
        str | None, typer.Option(metavar="ID", help="The evidence report's store, by id or name.")
    ] = None,
    version: Annotated[
        int | None, typer.Option(metavar="N", help="An earlier closed version of the month.")
    ] = None,
) -> None:
    """Write a list or a report. A closed month comes out as it was closed."""
    from botsieve.exports.export import export

    with progress_bar() as progress:
        done = export(
            open_workspace(context),
            what,
            output,
            month,
            store=store,
            version=version,
            progress=progress,
        )
    typer.echo(done)
