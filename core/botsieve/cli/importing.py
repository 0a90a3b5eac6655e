"""`botsieve import`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, cast

import typer

from botsieve.cli.context import open_workspace, progress_bar
from botsieve.cli.import_options import with_import_options
from botsieve.errors import BotsieveError

if TYPE_CHECKING:
    from botsieve.ingest.options import TableName
    from botsieve.workspace import Workspace

commands = typer.Typer()
importing = typer.Typer(help="Import logs, and look after past imports.", no_args_is_help=True)
commands.add_typer(importing, name="import")

ImportId = Annotated[int, typer.Argument(metavar="IMPORT", help="The import's number.")]
_REJECTIONS_SHOWN = 5


@importing.command("clicks", help="Import click tables, or the page requests of access logs.")
@importing.command("requests", help="Import gateway tables or access logs as requests.")
@importing.command(
    "orders", help="Import orders or other conversions: a time, and a click id or a user id."
)
@with_import_options
def import_files(
    context: typer.Context,
    files: Annotated[
        list[str],
        typer.Argument(
            metavar="FILE...",
            help="Files, folders or glob patterns, here or in a bucket; or a database's URL.",
        ),
    ],
    options: Any,
) -> None:
    from botsieve.importing import import_paths
    from botsieve.ingest.history import rejected_rows
    from botsieve.orders.unmatched import matching
    from botsieve.workspace.billing_settings import BillingSettings

    workspace = open_workspace(context)
    table = cast("TableName", context.info_name)
    with progress_bar() as progress:
        report = import_paths(workspace, table, files, options, progress=progress)
    typer.echo(report)
    if report.import_id == 1:
        snapshot = workspace.read()
        typer.echo(
            f"The time zone is {snapshot.site.time_zone}, the home country "
            f"{snapshot.site.home_country} and the currency "
            f"{snapshot.settings(BillingSettings).currency}. `botsieve settings` changes them. "
            "If times with no offset were read in the wrong zone, take this import back."
        )
    if report.table == "clicks" and any(r.startswith("Columns not used") for r in report.remarks):
        typer.echo("To filter or group by one of them, import the file again with --keep COLUMN.")
    if report.table == "orders" and len(matching(workspace.read(), report.import_id).unmatched):
        typer.echo(f"To see every unmatched order: botsieve import unmatched {report.import_id}")
    if report.evidence:
        typer.echo(
            "To choose which URLs are clicks, and what names the store: botsieve import shapes"
        )
    if report.rejected:
        first = rejected_rows(workspace.read(), report.import_id, _REJECTIONS_SHOWN)
        for row in first.itertuples():
            typer.echo(_printable(f"  {row.file}, line {row.line}: {row.cause}"))
        typer.echo(f"To see every rejected row: botsieve import rejected {report.import_id}")


@importing.command("shapes")
def shapes(
    context: typer.Context,
    click: Annotated[
        list[str] | None,
        typer.Option(
            metavar="SHAPE",
            help="URLs that are clicks, such as '/product/*', '/go/{store}/*' or "
            "'/away?shop={store}'. Repeat as needed.",
        ),
    ] = None,
    skip: Annotated[
        list[str] | None,
        typer.Option(metavar="SHAPE", help="URLs that are no clicks. Repeat as needed."),
    ] = None,
    others: Annotated[
        Literal["click", "skip"] | None,
        typer.Option(help="What pages of no chosen shape are. Default: as before."),
    ] = None,
    afresh: Annotated[bool, typer.Option("--afresh", help="Forget the earlier choices.")] = False,
    apply: Annotated[
        bool,
        typer.Option("--apply", help="Change the stored clicks. Without it, the effect is shown."),
    ] = False,
    limit: Annotated[int, typer.Option(min=1, help="How many shapes to list.")] = 20,
) -> None:
    """List the logs' commonest URL shapes, or choose which are clicks and what names the store."""
    from botsieve.ingest.shapes.commonest import choose_shapes, has_logs
    from botsieve.ingest.shapes.recount import preview_recount, recount

    workspace = open_workspace(context)
    if not has_logs(workspace.read()):
        raise BotsieveError(
            "No lines of a server's log are stored. Start with: botsieve import clicks FILE"
        )
    if not (click or skip or others or afresh or apply):
        _list_shapes(workspace, limit)
        return
    chosen = choose_shapes(
        workspace,
        click or (),
        skip or (),
        others=others == "click" if others else None,
        afresh=afresh,
    )
    if not apply:
        typer.echo(preview_recount(workspace, chosen))
        typer.echo("Nothing has been changed. To do so, add --apply.")
        return
    with progress_bar() as progress:
        effect = recount(workspace, chosen, progress=progress)
    typer.echo(effect)
    if effect.months:
        typer.echo(f"Score {', '.join(effect.months)} again: botsieve score clicks")


def _list_shapes(workspace: "Workspace", limit: int) -> None:
    from botsieve.ingest.shapes.commonest import commonest_shapes

    survey = commonest_shapes(workspace, limit)
    width = max([15, *(len(str(common.shape)) for common in survey.shapes)])
    typer.echo(f"Of the newest {survey.lines:,} lines, those that could be clicks:")
    typer.echo(f"{'Requests':>9} {'Clicks':>9}  {'Shape':<{width}}  Example")
    for common in survey.shapes:
        shape = f"{common.shape!s:<{width}}  {common.example[:50]}"
        typer.echo(_printable(f"{common.requests:>9,} {common.clicks:>9,}  {shape}"))
    typer.echo(f"{survey.other_requests:>9,} {survey.other_clicks:>9,}  All other pages")
    typer.echo("To choose: botsieve import shapes --click '/go/{store}/*' --skip /feed")


@importing.command("list")
def list_imports(context: typer.Context) -> None:
    """List past imports, newest first."""
    from botsieve.ingest.history import past_imports

    imports = past_imports(open_workspace(context).read())
    for past in imports:
        report = past.report
        typer.echo(
            f"{report.import_id:>4}  {past.imported_at:%Y-%m-%d %H:%M} UTC  {past.imported_by}  "
            f"{report.loaded:,} {report.table}, {report.rejected:,} rejected  {report.file_names}"
            + ("  (taken back)" if past.taken_back_at else "")
        )
    if not imports:
        typer.echo("Nothing has been imported yet. Start with: botsieve import clicks FILE")


@importing.command("rejected")
def show_rejected(
    context: typer.Context,
    import_id: ImportId,
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save them as .csv, .parquet or .xlsx.")
    ] = None,
) -> None:
    """Show an import's rejected rows, each with its line and cause."""
    from botsieve.exports.rejected import rejected_file
    from botsieve.ingest.history import rejected_rows

    workspace = open_workspace(context)
    if output:
        output.write_bytes(rejected_file(workspace, import_id, output.suffix))
        typer.echo(f"Wrote the rejected rows of import {import_id} to {output}")
        return
    for row in rejected_rows(workspace.read(), import_id).itertuples():
        typer.echo(_printable(f"{row.file}, line {row.line}: {row.cause} | {row.text}"))


@importing.command("unmatched")
def show_unmatched(
    context: typer.Context,
    import_id: Annotated[
        int | None, typer.Argument(metavar="IMPORT", help="The import's number. Default: all.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save them as .csv, .parquet or .xlsx.")
    ] = None,
) -> None:
    """Show the orders that no click was found for, each with its cause."""
    from botsieve.exports.rejected import unmatched_file
    from botsieve.orders.unmatched import matching

    workspace = open_workspace(context)
    found = matching(workspace.read(), import_id)
    if output:
        output.write_bytes(unmatched_file(workspace, import_id, output.suffix))
        typer.echo(f"Wrote the unmatched orders to {output}")
    else:
        for row in found.unmatched.to_pandas().itertuples():
            typer.echo(_printable(f"{row.order_id}, {row.time} UTC: {row.cause}"))
    typer.echo(found.notes[0])


@importing.command("take-back")
def take_back(context: typer.Context, import_id: ImportId) -> None:
    """Remove an import's rows, unless decisions rest on them."""
    from botsieve.ingest import history

    typer.echo(history.take_back(open_workspace(context), import_id))


def _printable(text: str) -> str:
    """A log's lines are written by strangers, and a terminal obeys control characters."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)
