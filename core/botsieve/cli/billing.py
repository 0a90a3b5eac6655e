"""`botsieve rates`, `checklist`, `close`, `reopen` and `match`: the end of the month."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from botsieve.cli.context import Columns, Month, Preview, mapping_of, open_workspace

if TYPE_CHECKING:
    from botsieve.billing.checklist import Checklist

commands = typer.Typer()

DayOrder = Annotated[
    Literal["day-first", "month-first", "year-first"] | None,
    typer.Option(help="How to read 03/04/2025, where the file does not show it."),
]


@commands.command()
def rates(
    context: typer.Context,
    file: Annotated[
        Path, typer.Argument(help="A table of rate, store_id, category_id, valid_from, valid_to.")
    ],
    replace: Annotated[bool, typer.Option("--replace", help="Drop all earlier rates.")] = False,
    day_order: DayOrder = None,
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
    strict: Annotated[
        bool, typer.Option("--strict", help="Refuse while anything is undecided or unscored.")
    ] = False,
) -> None:
    """Show the checklist, have it acknowledged, and freeze the month."""
    from botsieve.billing.closing import close_month, prepare_closing

    workspace = open_workspace(context)
    _show(shown := prepare_closing(workspace, month, strict=strict))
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


@commands.command()
def match(
    context: typer.Context,
    file: Annotated[
        Path, typer.Argument(help="A table or a server's log, with click ids or with times.")
    ],
    month: Month,
    store: Annotated[str, typer.Option(metavar="ID", help="The store, by id or name.")],
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="The evidence report with the match (.html), or its lines as a table.",
        ),
    ] = None,
    tolerance: Annotated[
        int | None,
        typer.Option(
            metavar="SECONDS",
            help="How far apart a click and a row with no id may be. Default: two minutes.",
        ),
    ] = None,
    zone: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Of its times with no offset. Default: the workspace's."),
    ] = None,
    day_order: DayOrder = None,
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="Default: told from the file.")
    ] = None,
    log_format: Annotated[
        str | None, typer.Option(metavar="FORMAT", help="For a log in a layout of its own.")
    ] = None,
    mapping: Columns = None,
    version: Annotated[
        int | None, typer.Option(metavar="N", help="An earlier closed version of the month.")
    ] = None,
) -> None:
    """Match a store's own list of clicks or visits with its bill. The list is not kept."""
    from botsieve.billing.disputes.matching import TOLERANCE_S
    from botsieve.exports.store_match import export_match, match_store_list
    from botsieve.ingest.options import ImportOptions

    options = ImportOptions(
        zone=zone,
        day_order=day_order,
        encoding=encoding,
        log_format=log_format,
        mapping=mapping_of(mapping),
    )
    workspace, tolerance_s = (
        open_workspace(context),
        TOLERANCE_S if tolerance is None else tolerance,
    )
    found = match_store_list(
        workspace, file, month, store, options, tolerance_s=tolerance_s, version=version
    )
    typer.echo(found)
    if output:
        typer.echo(export_match(workspace, found, output, audited=True))


def _show(shown: "Checklist") -> None:
    for check in shown.checks:
        typer.echo(f"{'OK' if check.passed else 'WARNING':<8}{check.title}: {check.finding}")
        for detail in check.details:
            typer.echo(f"{'':<10}{detail}")
    typer.echo(shown.bill)
    typer.echo(shown.undecided)
