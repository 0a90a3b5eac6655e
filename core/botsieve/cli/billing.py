"""`botsieve rates`, `checklist`, `close` and `reopen`: the end of the month."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from botsieve.cli.context import Columns, Month, Preview, mapping_of, open_workspace

if TYPE_CHECKING:
    from botsieve.billing.checklist import Checklist

commands = typer.Typer()


@commands.command()
def rates(
    context: typer.Context,
    file: Annotated[
        Path, typer.Argument(help="A table of rate, store_id, category_id, valid_from, valid_to.")
    ],
    replace: Annotated[bool, typer.Option("--replace", help="Drop all earlier rates.")] = False,
    day_order: Annotated[
        Literal["day-first", "month-first", "year-first"] | None,
        typer.Option(help="How to read 03/04/2025, where the file does not show it."),
    ] = None,
    decimal_mark: Annotated[
        Literal["point", "comma"] | None,
        typer.Option(help="How to read 1,234, where the file does not show it."),
    ] = None,
    mapping: Columns = None,
    preview: Preview = False,
) -> None:
    """Import dated rates, for the clicks that have no price of their own."""
    from botsieve.billing.rates import preview_rates, read_rates, save_rates
    from botsieve.ingest.options import ImportOptions

    options = ImportOptions(
        day_order=day_order, decimal_mark=decimal_mark, mapping=mapping_of(mapping)
    )
    workspace = open_workspace(context)
    change = read_rates(workspace, file, options, replace=replace)
    typer.echo(preview_rates(workspace, change) if preview else save_rates(workspace, change))


@commands.command()
def checklist(context: typer.Context, month: Month) -> None:
    """Show what to know before closing a month."""
    from botsieve.billing.closing import prepare_closing

    _show(prepare_closing(open_workspace(context), month))


@commands.command()
def close(
    context: typer.Context,
    month: Month,
    yes: Annotated[
        bool, typer.Option("--yes", help="Acknowledge the checklist without being asked.")
    ] = False,
) -> None:
    """Show the checklist, have it acknowledged, and freeze the month."""
    from botsieve.billing.closing import close_month, prepare_closing

    workspace = open_workspace(context)
    _show(shown := prepare_closing(workspace, month))
    if not yes:
        typer.confirm(f"Close {month} like this?", abort=True)
    typer.echo(close_month(workspace, shown))


@commands.command()
def reopen(
    context: typer.Context,
    month: Month,
    reason: Annotated[str, typer.Option(help="Why. It goes into the audit trail.")],
) -> None:
    """Open a closed month again. Its closed version is kept."""
    from botsieve.billing.closing import reopen_month

    typer.echo(reopen_month(open_workspace(context), month, reason))


def _show(shown: "Checklist") -> None:
    for check in shown.checks:
        typer.echo(f"{'OK' if check.passed else 'WARNING':<8}{check.title}: {check.finding}")
        for detail in check.details:
            typer.echo(f"{'':<10}{detail}")
    typer.echo(shown.bill)
    typer.echo(shown.undecided)
