"""The `botsieve` command. Each command imports its libraries when it runs, so help is instant."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from botsieve.cli import (
    billing,
    challenges,
    deciding,
    exporting,
    groups,
    importing,
    models,
    nightly,
    querying,
    rises,
    rules,
    scoring,
    serving,
    simulate,
    trails,
    upkeep,
    workspace,
)
from botsieve.errors import BotsieveError

app = typer.Typer(
    help="Find bot clicks and location crawlers, review them, and export the result.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
# In the order of the work, which is the order of the help.
for _area in (
    workspace,
    importing,
    scoring,
    models,
    deciding,
    rules,
    rises,
    groups,
    trails,
    challenges,
    billing,
    exporting,
    querying,
    serving,
    nightly,
    upkeep,
):
    app.add_typer(_area.commands)
app.command()(simulate.simulate)


@app.callback()
def choose_workspace(
    context: typer.Context,
    workspace: Annotated[
        Path | None,
        typer.Option(
            envvar="BOTSIEVE_WORKSPACE",
            metavar="DIR",
            help="The workspace folder, made on first use. Default: ~/botsieve-workspace.",
        ),
    ] = None,
    actor: Annotated[
        str | None,
        typer.Option(
            envvar="BOTSIEVE_ACTOR",
            metavar="NAME",
            help="The name in the audit trail. Default: your login name.",
        ),
    ] = None,
) -> None:
    context.obj = {"path": workspace, "actor": actor}


def _flag_of(option: str | None) -> str:
    flag = "map" if option == "mapping" else (option or "").replace("_", "-")
    return f" See --{flag}." if flag else ""


def main() -> None:
    try:
        app(prog_name="botsieve")
    except (BotsieveError, OSError) as error:
        typer.echo(f"Error: {error}{_flag_of(getattr(error, 'option', None))}", err=True)
        sys.exit(1)
