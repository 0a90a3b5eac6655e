"""A store's month against its own list: as the evidence report, or as a line for each click."""

from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from botsieve.billing.disputes.matching import TOLERANCE_S, Match, match_list
from botsieve.billing.disputes.store_list import read_store_list
from botsieve.billing.ledger import Books, open_books
from botsieve.errors import BotsieveError
from botsieve.exports.contents import Document, Table, query
from botsieve.exports.definition import TABLE_SUFFIXES, Export
from botsieve.exports.destinations import Destination
from botsieve.exports.evidence import evidence_report
from botsieve.exports.export import write_export
from botsieve.exports.masking import mask_address
from botsieve.exports.registry import EXPORTS
from botsieve.exports.tables import ending_of
from botsieve.ingest.options import ImportOptions
from botsieve.workspace import Workspace

_REPORT = EXPORTS["evidence"]
SUFFIXES = (*_REPORT.suffixes, *TABLE_SUFFIXES)


def match_store_list(
    workspace: Workspace,
    file: str | Path,
    month: str,
    store: str,
    options: ImportOptions | None = None,
    *,
    tolerance_s: int = TOLERANCE_S,
    version: int | None = None,
) -> Match:
    """Match a store's own list of clicks or visits with its month. The file is not kept."""
    books = open_books(workspace, month, version)
    workspace.require("see statement")
    listed = read_store_list(Path(file).expanduser(), books.snapshot.site.time_zone, options)
    return match_list(books, store, listed, tolerance_s)


def export_match(
    workspace: Workspace, match: Match, output: str | Path, *, audited: bool = False
) -> str:
    """Write the evidence report with the match in it, or for a table's ending the match's lines."""
    if (ending := ending_of(Path(output))) not in SUFFIXES:
        raise BotsieveError(f"The file's name sets the format: end it in {' or '.join(SUFFIXES)}.")
    chosen = lines_export(match) if ending in TABLE_SUFFIXES else report_export(match)
    books, given = match.books, {"store": match.store_id}
    version = books.closing.version if books.closing else None
    return write_export(
        workspace, chosen, Destination(output), books.month, given, version, audited=audited
    )


def report_export(match: Match) -> Export:
    def make(books: Books, store: str) -> Document:
        return evidence_report(_unchanged(books, match), store, match)

    return replace(_REPORT, make=make, title="Report with the match")


def lines_export(match: Match) -> Export:
    def make(books: Books, store: str) -> Table:
        lines = match.lines.assign(ip=match.lines["ip"].map(mask_address, na_action="ignore"))
        return query(
            _unchanged(books, match).snapshot,
            f"""
            SELECT result, click_id::VARCHAR AS click_id, time, ip::VARCHAR AS ip,
                status::VARCHAR AS status, amount, '{books.currency}' AS currency,
                matched_by::VARCHAR AS matched_by, list_line, list_time
            FROM lines
            """,
            lines=pa.Table.from_pandas(lines),
        )

    return replace(
        _REPORT,
        name="match",
        title="Matched lines",
        make=make,
        suffixes=TABLE_SUFFIXES,
        numbers_adjustments=False,
    )


def _unchanged(books: Books, match: Match) -> Books:
    """Or one report would hold two bills."""
    if books != match.books:
        raise BotsieveError(
            f"{books.month} has changed since the list was matched. Match it again."
        )
    return books
