"""Tell a file's format from its content, and read it."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from botsieve.errors import BotsieveError
from botsieve.ingest.formats import access_logs
from botsieve.ingest.formats.batches import Batch, Recogniser
from botsieve.ingest.formats.delimited import read_delimited
from botsieve.ingest.formats.json_lines import read_json_lines
from botsieve.ingest.formats.parquet import read_parquet
from botsieve.ingest.formats.workbooks import read_workbook
from botsieve.ingest.sources.files import Block, detect_encoding, read_blocks, read_magic

_SAMPLE_BYTES = 100_000
_SAMPLE_LINES = 50
_WORKBOOK_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_TextReader = Callable[[Iterator[Block]], Iterator[Batch]]


@dataclass(frozen=True)
class Source:
    """A file whose format is known. It can be read any number of times."""

    path: Path
    format: str
    encoding: str | None
    read: Callable[[], Iterator[Batch]]

    def batches(self) -> Iterator[Batch]:
        """Read from the start. Whatever goes wrong, the message names the file."""
        try:
            yield from self.read()
        except BotsieveError as error:
            if self.path.name in str(error):
                raise
            raise BotsieveError(f"Cannot read {self.path.name}. {error}") from error


def open_source(path: Path, recognises: Recogniser, encoding: str | None = None) -> Source:
    head = read_magic(path)
    if head.startswith(b"PAR1"):
        return Source(path, "Parquet", None, partial(read_parquet, path))
    if head.startswith(_WORKBOOK_MAGIC):
        return Source(path, "workbook", None, partial(read_workbook, path, recognises))

    codec = encoding or detect_encoding(path)
    every_line = (line for b in read_blocks(path, codec, _SAMPLE_BYTES) for line in b.lines())
    lines = list(itertools.islice(filter(str.strip, every_line), _SAMPLE_LINES))
    if not lines:
        # Log rotation leaves empty files, which must not stop a folder's import.
        return Source(path, "empty", None, lambda: iter(()))
    name, reader = _text_format(path, lines, recognises)
    return Source(path, name, codec, lambda: reader(read_blocks(path, codec)))


def _text_format(path: Path, lines: list[str], recognises: Recogniser) -> tuple[str, _TextReader]:
    first = lines[0].strip()
    if first in ("[", "{") or first.startswith("[{"):
        raise BotsieveError(
            f"{path.name} is one JSON document. Save it as JSON Lines, with one object a line."
        )
    if 2 * sum(line.lstrip().startswith("{") for line in lines) >= len(lines):
        return "JSON Lines", partial(read_json_lines, recognises=recognises)
    if access_logs.is_w3c(lines):
        return "W3C log", access_logs.read_w3c
    if access_logs.fits(access_logs.LOAD_BALANCER, lines):
        return "load balancer log", partial(access_logs.read_log, pattern=access_logs.LOAD_BALANCER)
    if access_logs.fits(access_logs.COMBINED, lines):
        return "access log", partial(access_logs.read_log, pattern=access_logs.COMBINED)
    if "\0" in first:
        raise BotsieveError(
            f"{path.name} is not a table or a log. If it is text, name its encoding (--encoding)."
        )
    return "delimited text", partial(read_delimited, recognises=recognises)
