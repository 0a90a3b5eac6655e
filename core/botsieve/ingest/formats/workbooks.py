"""Excel and OpenDocument workbooks."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import BinaryIO

import numpy as np
from python_calamine import CalamineError, CalamineWorkbook

from botsieve.errors import BotsieveError
from botsieve.ingest import limits
from botsieve.ingest.formats.batches import Batch, Recogniser, text_table
from botsieve.ingest.formats.headers import ROWS_SEARCHED, find_header
from botsieve.ingest.sources.files import open_whole

# Excel keeps 15 digits, so a longer number is no longer the id that was typed.
_EXACT_BELOW = 1e15
_DAMAGE = (zlib.error, EOFError, OSError, RuntimeError, ValueError)
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]{1,3})(\d{1,7})"[^>/]*>')


def read_workbook(path: Path, recognises: Recogniser) -> Iterator[Batch]:
    """Read the sheet with the most known columns, and every sheet that has the same ones."""
    sheets = {name: rows for name, rows in _read_sheets(path) if any(map(any, rows))}
    headers = {name: find_header(rows[:ROWS_SEARCHED], recognises) for name, rows in sheets.items()}
    if not headers:
        return
    best = max(headers, key=lambda name: (headers[name].recognised, len(sheets[name])))
    wanted = set(filter(recognises, headers[best].names))
    chosen = [n for n in sheets if n == best or (wanted and wanted <= set(headers[n].names))]
    others = ", ".join(name for name in sheets if name not in chosen)
    for done, name in enumerate(chosen, 1):
        header = headers[name]
        rows = sheets[name][header.rows_before_data :]
        yield Batch(
            text_table(header.names, rows),
            header.rows_before_data + 1 + np.arange(len(rows)),
            done / len(chosen),
            sheet=name if len(chosen) > 1 else "",
            remark=f"sheets with other columns were not read: {others}" if others else "",
        )


def _read_sheets(path: Path) -> Iterator[tuple[str, list[list[str]]]]:
    try:
        with open_whole(path) as file:
            _refuse_if_too_large(file)
            with CalamineWorkbook.from_filelike(file) as workbook:
                for name in workbook.sheet_names:
                    rows = workbook.get_sheet_by_name(name).to_python(skip_empty_area=False)
                    yield name, [[_as_text(cell) for cell in row] for row in rows]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise BotsieveError(
            f"It cannot be opened as a workbook ({error}). If it is a zip archive, unpack it; "
            "if it has a password, save a copy without one."
        ) from error


def _refuse_if_too_large(file: BinaryIO) -> None:
    if zipfile.is_zipfile(file):
        with zipfile.ZipFile(file) as archive:
            if sum(part.file_size for part in archive.infolist()) > limits.MAX_WORKBOOK_BYTES:
                raise BotsieveError(
                    f"It unpacks to more than {limits.MAX_WORKBOOK_BYTES // 10**6:,} MB, "
                    "the limit for a workbook. Save it as CSV."
                )
            for part in archive.infolist():
                # A larger sheet is slow to search, and has the cells to show for its size.
                if "worksheets/" in part.filename and part.file_size < limits.MAX_WORKBOOK_CELLS:
                    with suppress(*_DAMAGE):  # which the reader will name
                        _refuse_stray_cell(archive.read(part))
    file.seek(0)


def _refuse_stray_cell(sheet: bytes) -> None:
    cells = _FILLED_CELL.findall(sheet) or [(b"A", b"1")]
    column = max((letters for letters, _ in cells), key=lambda letters: (len(letters), letters))
    row = max(int(number) for _, number in cells)
    width = sum((letter - ord("@")) * 26**place for place, letter in enumerate(column[::-1]))
    if width * row > limits.MAX_WORKBOOK_CELLS:
        raise BotsieveError(
            f"A sheet reaches to column {column.decode()} and row {row:,}, with few cells filled. "
            "Delete the stray cells far from the table, or save it as CSV."
        )


def _as_text(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.15g}" if abs(cell) < _EXACT_BELOW else f"{cell:.14E}"
    if isinstance(cell, timedelta):
        return str(cell).zfill(8)
    return str(cell)
