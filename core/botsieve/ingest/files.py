"""From what the user typed to files, and from a file to blocks of whole lines."""

import glob
import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import charset_normalizer
import pyarrow as pa

from botsieve.errors import BotsieveError
from botsieve.ingest import limits

BLOCK_CHARACTERS = 16_000_000
_HEAD_BYTES = 1_000_000
_CODECS = {b"\x1f\x8b": "gzip", b"\x28\xb5\x2f\xfd": "zstd", b"BZh9": "bz2"}
_CLUTTER = (".", "~$", "Thumbs.db", "desktop.ini")


@dataclass(frozen=True)
class Block:
    """Whole lines, each ending in a line feed."""

    text: str
    first_line: int
    share_read: float

    def lines(self) -> list[str]:
        # Not splitlines(), which also breaks at form feeds and Unicode separators.
        return self.text.split("\n")[:-1]


def find_files(paths: Iterable[str | Path]) -> list[Path]:
    """Expand folders and glob patterns, leaving out hidden files and repeats."""
    found: dict[Path, Path] = {}
    for given in paths:
        path = Path(given).expanduser()
        # Windows shells and the console hand patterns over unexpanded.
        matches = [path] if path.exists() else sorted(glob.glob(str(path), recursive=True))  # noqa: PTH207
        files = [file for match in matches for file in _files_at(Path(match))]
        if not files:
            raise BotsieveError(f"Found no file at {given}. Check the path.")
        for file in files:
            found.setdefault(file.resolve(), file)
    if not found:
        raise BotsieveError("Name at least one file to import.")
    return list(found.values())


def _files_at(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    return [
        file
        for file in sorted(path.rglob("*"))
        if file.is_file()
        and not any(part.startswith(_CLUTTER) for part in file.relative_to(path).parts)
    ]


@contextmanager
def _unpacked(path: Path) -> Iterator[tuple[BinaryIO, pa.NativeFile]]:
    """The file's content, decompressed, and the file beneath it for its position."""
    if not path.is_file():
        raise BotsieveError(f"{path.name} is not a regular file. Save its content to one first.")
    try:
        raw = pa.OSFile(str(path))
    except OSError as error:
        raise BotsieveError(f"Cannot open {path.name}: {error}") from error
    with raw:
        magic = raw.read(4)
        raw.seek(0)
        codec = next((name for start, name in _CODECS.items() if magic.startswith(start)), None)
        try:
            yield pa.input_stream(raw, compression=codec), raw
        except OSError as error:
            raise BotsieveError(
                f"{path.name} is cut short or damaged ({error}). Copy or download it again."
            ) from error


def read_head(path: Path, size: int = _HEAD_BYTES) -> bytes:
    """The first bytes of the file's content."""
    with _unpacked(path) as (stream, _):
        return stream.read(size)


def detect_encoding(head: bytes) -> str:
    """Tell UTF-8, UTF-16 and Windows-1252 apart from the start of a file."""
    # The sample must end on a whole character, in one-byte and two-byte encodings alike.
    while len(head) > _HEAD_BYTES // 2 and head[-1] >= 0x80:
        head = head[:-2]
    match = charset_normalizer.from_bytes(
        head,
        cp_isolation=["utf_8", "utf_16", "utf_16_le", "cp1252"],
        threshold=10,
        preemptive_behaviour=False,
    ).best()
    return match.encoding if match else "utf_8"


def read_blocks(path: Path, encoding: str, size: int | None = None) -> Iterator[Block]:
    """The file's text in blocks of about `size` characters. Bad bytes become U+FFFD."""
    packed_bytes = max(path.stat().st_size, 1)
    allowed = min(
        limits.MAX_UNPACKED_BYTES,
        limits.COMPRESSION_ALLOWANCE_BYTES + limits.MAX_COMPRESSION_RATIO * packed_bytes,
    )
    line, total = 1, 0
    with _unpacked(path) as (stream, raw):
        try:
            decoded = io.TextIOWrapper(stream, encoding=encoding, errors="replace")
            while text := decoded.read(size or BLOCK_CHARACTERS):
                text += decoded.readline(limits.MAX_LINE_CHARACTERS + 1)
                total += len(text)
                if total > allowed:
                    raise BotsieveError(
                        f"{path.name} unpacks to more than {allowed // 10**6:,} MB, the limit for "
                        "a file of its size. Unpack it or split it, and import the result."
                    )
                # Joining files leaves byte-order marks in the middle too.
                text = text.replace("\ufeff", "")
                block = Block(text + "\n" * (text[-1:] != "\n"), line, raw.tell() / packed_bytes)
                _refuse_long_lines(block, path)
                yield block
                line += block.text.count("\n")
        except (LookupError, UnicodeError) as error:
            raise BotsieveError(
                f"Cannot read {path.name} as {encoding} ({error}). "
                "Usual encodings are utf-8, windows-1252 and utf-16."
            ) from error


def _refuse_long_lines(block: Block, path: Path) -> None:
    start = 0
    while start < len(block.text):
        end = block.text.rfind("\n", start, start + limits.MAX_LINE_CHARACTERS + 1)
        if end < 0:
            line = block.first_line + block.text.count("\n", 0, start)
            raise BotsieveError(
                f"Line {line:,} of {path.name} is longer than {limits.MAX_LINE_CHARACTERS:,} "
                "characters. Check that this is a log or a table with one row a line."
            )
        start = end + 1
