"""`botsieve sql`."""

import shutil
from pathlib import Path
from typing import Annotated

import typer

from botsieve.cli.context import open_workspace

commands = typer.Typer()


@commands.command()
def sql(
    context: typer.Context,
    query: Annotated[str, typer.Argument(help="One SELECT, in DuckDB's dialect.")],
    output: Annotated[
        str | None,
        typer.Option("--output", "-o", metavar="FILE", help="Save as .csv, .xlsx or .parquet."),
    ] = None,
) -> None:
    """Query the read-only views, such as clicks, queue, ledger and statements. It prints CSV."""
    from botsieve.querying import write_query
    from botsieve.workspace.storage.swap import scratch_folder

    workspace = open_workspace(context)
    if output:
        typer.echo(write_query(workspace, query, output))
        return
    with scratch_folder(workspace.path) as folder:
        write_query(workspace, query, file := Path(folder, "rows.csv"))
        with file.open("rb") as rows:
            shutil.copyfileobj(rows, typer.get_binary_stream("stdout"))
