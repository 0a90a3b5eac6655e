"""`botsieve export`: write a list or a report to a file."""

import inspect
from typing import Annotated, Any

import typer

from botsieve.cli.context import AnyMonth, open_workspace, progress_bar
from botsieve.cli.import_options import DatabaseTable
from botsieve.exports.definition import TABLE_SUFFIXES
from botsieve.exports.registry import EXPORTS, all_options

commands = typer.Typer()


def _choices() -> str:
    tables = [name for name, each in EXPORTS.items() if each.suffixes == TABLE_SUFFIXES]
    texts = [f"{name} ({each.suffixes[0]})" for name, each in EXPORTS.items() if name not in tables]
    endings = ", ".join(TABLE_SUFFIXES)
    return f"Tables ({endings}): {', '.join(tables)}. Text: {', '.join(texts)}."


def export(
    context: typer.Context,
    what: Annotated[str, typer.Argument(help=_choices())],
    output: Annotated[
        str,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="Its ending sets the format. It may be in a bucket, or a database's URL.",
        ),
    ],
    month: AnyMonth = None,
    version: Annotated[
        int | None, typer.Option(metavar="N", help="An earlier closed version of the month.")
    ] = None,
    table: DatabaseTable = None,
    **options: Any,
) -> None:
    """Write a list or a report. A closed month comes out as it was closed."""
    from botsieve.exports.export import export

    workspace = open_workspace(context)
    with progress_bar() as progress:
        done = export(
            workspace,
            what,
            output,
            month,
            version=version,
            progress=progress,
            audited=True,
            table=table,
            **options,
        )
    typer.echo(done)


def _signature_with_flags() -> inspect.Signature:
    """Typer makes its flags from the signature, so `**options` is spelled out for it."""
    *fixed, _ = inspect.signature(export).parameters.values()
    flags = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=None,
            annotation=Annotated[str | None, typer.Option(metavar=each.metavar, help=each.help)],
        )
        for name, each in all_options().items()
    ]
    return inspect.Signature([*fixed, *flags])


export.__signature__ = _signature_with_flags()  # type: ignore[attr-defined]
commands.command()(export)
