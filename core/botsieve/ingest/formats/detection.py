"""Tell a file's format from its content, and read it."""

import itertools
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from botsieve.errors import BotsieveError
from botsieve.ingest.formats import access_logs, collectors, w3c
from botsieve.ingest.formats.batches import Batch, Recogniser
from botsieve.ingest.formats.delimited import read_delimited
from botsieve.ingest.formats.json_lines import read_json_lines
from botsieve.ingest.formats.log_formats import LOG_FORMATS, pattern_of
from botsieve.ingest.formats.parquet import read_parquet
from botsieve.ingest.formats.workbooks import read_workbook
from botsieve.ingest.sources.files import Block, detect_encoding, read_blocks, read_magic

_SAMPLE_BYTES = 100_000
_SAMPLE_LINES = 50
_WORKBOOK_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_BINARY = re.compile(r"[\x00-\x08\x0e-\x1a]")
_JSON_LOG = r'^\{"(?:[^l]|l[^o]|lo[^g]|log[^"])'  # but not Docker's own wrapping, {"log":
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
            raise BotsieveError(
                f"Cannot read {self.path.name}. {error}", option=error.option
            ) from error


def open_source(
    path: Path, recognises: Recogniser, encoding: str | None = None, log_format: str | None = None
) -> Source:
    head = read_magic(path)
    if head.startswith(b"PAR1"):
        return Source(path, "Parquet", None, partial(read_parquet, path))
    if head.startswith(_WORKBOOK_MAGIC):
        return Source(path, "workbook", None, partial(read_workbook, path, recognises))

    codec = encoding or detect_encoding(path)
    filled = (block for block in read_blocks(path, codec, _SAMPLE_BYTES) if block.content.strip())
    every_line = (line for block in filled for line in block.lines())
    lines = list(itertools.islice(filter(str.strip, every_line), _SAMPLE_LINES))
    if not lines:
        # Log rotation leaves empty files, which must not stop a folder's import.
        return Source(path, "empty", None, lambda: iter(()))
    patterns = {"log in the given format": pattern_of(log_format)} if log_format else LOG_FORMATS
    inner = collectors.unwrapped(lines)
    # A collector's prefix can pass for a log's first fields, so on a tie it is taken off.
    if inner != lines and _log_lines(inner, patterns) >= max(_log_lines(lines, patterns), 1):
        name, reader = _text_format(path, inner, recognises, patterns)
        return Source(
            path, name, codec, lambda: reader(collectors.unwrapped_blocks(read_blocks(path, codec)))
        )
    name, reader = _text_format(path, lines, recognises, patterns)
    return Source(path, name, codec, lambda: reader(read_blocks(path, codec)))


def _log_lines(lines: list[str], patterns: Mapping[str, str]) -> int:
    return max(access_logs.lines_fitting(each, lines) for each in (_JSON_LOG, *patterns.values()))


def _text_format(
    path: Path, lines: list[str], recognises: Recogniser, patterns: Mapping[str, str]
) -> tuple[str, _TextReader]:
    first = lines[0].strip()
    if first in ("[", "{") or first.startswith("[{"):
        raise BotsieveError(
            f"{path.name} is one JSON document. Save it as JSON Lines, with one object a line."
        )
    if 2 * sum(line.lstrip().startswith("{") for line in lines) >= len(lines):
        return "JSON Lines", partial(read_json_lines, recognises=recognises)
    if w3c.is_w3c(lines):
        return "W3C log", w3c.read_w3c
    fitting = {name: access_logs.lines_fitting(each, lines) for name, each in patterns.items()}
    if fitting[best := max(fitting, key=fitting.__getitem__)]:
        return best, partial(access_logs.read_log, pattern=patterns[best])
    if patterns is not LOG_FORMATS:
        raise BotsieveError(f"No line of {path.name} fits the log format. One is: {first[:300]}")
    if re.search(r' "(GET|POST) /\S* HTTP/', first):
        raise BotsieveError(
            f"{path.name} is a server's log in a layout that Botsieve does not know. Give the log "
            "format from your server's configuration.",
            option="log_format",
        )
    if "\0" in first or 2 * sum(bool(_BINARY.search(line)) for line in lines) > len(lines):
        raise BotsieveError(
            f"{path.name} is not a table or a log. If it is text, name its encoding.",
            option="encoding",
        )
    return "delimited text", partial(read_delimited, recognises=recognises)
