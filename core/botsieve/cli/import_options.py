"""The flags that say how rows are read, for an import and for a saved source alike."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from botsieve.cli.context import mapping_of

if TYPE_CHECKING:
    from botsieve.ingest.options import ImportOptions

DatabaseTable = Annotated[
    str | None, typer.Option(metavar="NAME", help="With a database's URL: the table.")
]


def with_import_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the flags of `_options` in place of its last parameter, `options`."""
    *own, _ = inspect.signature(command).parameters.values()
    flags = inspect.signature(_options).parameters

    @wraps(command)
    def with_flags(**given: Any) -> None:
        options = _options(**{name: given.pop(name) for name in flags})
        command(**given, options=options)

    with_flags.__signature__ = inspect.Signature([*own, *flags.values()])  # type: ignore[attr-defined]
    return with_flags


def _options(
    zone: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="The time zone of times with no offset. Default: the workspace's."
        ),
    ] = None,
    encoding: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Such as windows-1252. Default: told from the file."),
    ] = None,
    log_format: Annotated[
        str | None,
        typer.Option(
            metavar="FORMAT",
            help="nginx's log_format or Apache's LogFormat, for a log in a layout of its own.",
        ),
    ] = None,
    day_order: Annotated[
        Literal["day-first", "month-first", "year-first"] | None,
        typer.Option(help="How to read 03/04/2025, where no date in the file shows it."),
    ] = None,
    decimal_mark: Annotated[
        Literal["point", "comma"] | None,
        typer.Option(help="How to read 1,234, where no price in the file shows it."),
    ] = None,
    mapping: Annotated[
        list[str] | None,
        typer.Option(
            "--map",
            metavar="FIELD=COLUMN",
            help="Read a field from this column, or from none with FIELD=. Repeat as needed. "
            "It is remembered for files with the same header.",
        ),
    ] = None,
    keep: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COLUMN",
            help="Also store this column of clicks, or with NAME=COLUMN under another name. Repeat "
            "as needed. It is remembered for files with the same header, until --keep ''.",
        ),
    ] = None,
    reviewed: Annotated[
        list[str] | None,
        typer.Option(metavar="YYYY-MM", help="Its zeros are valid, though it has no spam label."),
    ] = None,
    unreviewed: Annotated[
        list[str] | None,
        typer.Option(metavar="YYYY-MM", help="Its zeros are unknown, although it has spam labels."),
    ] = None,
    query: Annotated[
        str | None, typer.Option(metavar="SQL", help="With a database's URL: the rows to read.")
    ] = None,
    table: DatabaseTable = None,
    cursor: Annotated[
        str | None,
        typer.Option(
            metavar="COLUMN",
            help="The column of times by which the next import from the database goes on, such as "
            "when a row was inserted. Default: the rows' own time.",
        ),
    ] = None,
    overlap_hours: Annotated[
        float,
        typer.Option(min=0, max=1e6, metavar="N", help="How far back it then looks for late rows."),
    ] = 48,
    from_start: Annotated[
        bool,
        typer.Option("--from-start", help="Also read the rows and files that were read before."),
    ] = False,
) -> "ImportOptions":
    from botsieve.ingest.options import ImportOptions

    return ImportOptions(
        zone=zone,
        encoding=encoding,
        log_format=log_format,
        day_order=day_order,
        decimal_mark=decimal_mark,
        mapping=mapping_of(mapping),
        keep=tuple(filter(None, keep)) if keep else None,
        reviewed=tuple(reviewed or ()),
        unreviewed=tuple(unreviewed or ()),
        query=query,
        table=table,
        cursor=cursor,
        overlap_hours=overlap_hours,
        from_start=from_start,
    )
