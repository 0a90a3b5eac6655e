"""`botsieve nightly`: the run, and its saved sources and exports."""

from typing import Annotated, Any, Literal

import typer

from botsieve.cli.context import open_workspace
from botsieve.cli.import_options import DatabaseTable, with_import_options

commands = typer.Typer()
nightly = typer.Typer()
commands.add_typer(nightly, name="nightly")

Name = Annotated[str, typer.Argument(help="A word for it. One that is in use is replaced.")]


@nightly.callback(invoke_without_command=True)
def run(context: typer.Context) -> None:
    """Import what is new, score, export, back up, and send a digest if a person is needed."""
    if context.invoked_subcommand:
        return
    from botsieve.nightly.run import run_night

    ran = run_night(open_workspace(context), typer.echo)
    typer.echo(ran, err=bool(ran.failed))
    raise typer.Exit(bool(ran.failed))


@nightly.command("add-source")
@with_import_options
def add_source(
    context: typer.Context,
    name: Name,
    rows: Annotated[Literal["clicks", "requests", "orders"], typer.Argument()],
    location: Annotated[
        str, typer.Argument(help="A folder, a glob pattern, or a bucket's or database's URL.")
    ],
    options: Any,
) -> None:
    """Save a source, with the options of an import. A password is written as ${VARIABLE}."""
    from botsieve.nightly.plan import Source, save_step

    source = Source(rows=rows, location=location, options=options)
    typer.echo(save_step(open_workspace(context), name, source))


@nightly.command("add-export")
def add_export(
    context: typer.Context,
    name: Name,
    what: Annotated[str, typer.Argument(help="An export, such as spam-ids.")],
    output: Annotated[str, typer.Argument(help="A file, or a bucket's or database's URL.")],
    table: DatabaseTable = None,
) -> None:
    """Save an export of all months, to be written anew each night."""
    from botsieve.nightly.plan import Target, save_step

    target = Target(export=what, location=output, table=table)
    typer.echo(save_step(open_workspace(context), name, target))


@nightly.command("list")
def list_steps(context: typer.Context) -> None:
    """List the saved sources and exports, and say when the run last ran."""
    from botsieve.nightly.nights import last_night
    from botsieve.nightly.plan import steps

    snapshot = open_workspace(context).read()
    for step in steps(snapshot):
        typer.echo(f"{step.name}: {step.work}")
    said, _ = last_night(snapshot) or ("The nightly run is off until a source is saved.", False)
    typer.echo(said)


@nightly.command()
def remove(context: typer.Context, name: Annotated[str, typer.Argument()]) -> None:
    """Take a source or an export out of the run. What it has imported stays."""
    from botsieve.nightly.plan import remove_step

    typer.echo(remove_step(open_workspace(context), name))
