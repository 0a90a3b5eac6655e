"""From what the user typed to files, and from a file to blocks of whole lines."""

import codecs
import glob
import hashlib
import itertools
import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import BinaryIO

import chardetng_py
import numpy as np
import pyarrow as pa
import webencodings

from botsieve.connections import buckets
from botsieve.connections.locations import in_bucket
from botsieve.errors import BotsieveError
from botsieve.ingest import limits

BLOCK_BYTES = 30_000_000
_HEAD_BYTES = 16_000_000
_LINES_JUDGED = 200
_CODECS = {b"\x1f\x8b": "gzip", b"\x28\xb5\x2f\xfd": "zstd", b"BZh": "bz2"}
_CLUTTER = (".", "~$", "Thumbs.db", "desktop.ini")

Paths = str | Path | Sequence[str | Path]
"""One file, folder or glob pattern, or several."""


@dataclass(frozen=True)
class Block:
    """Whole lines of valid UTF-8, each ending in a line feed."""

    content: bytes
    first_line: int
    share_read: float

    @cached_property
    def line_count(self) -> int:
        return int(np.count_nonzero(np.frombuffer(self.content, np.uint8) == ord("\n")))

    def lines(self) -> list[str]:
        # Not splitlines(), which also breaks at form feeds and Unicode separators.
        return self.content.decode().split("\n")[:-1]


def find_files(paths: Paths) -> list[Path]:
    """Expand folders and glob patterns, leaving out hidden files and repeats."""
    found: dict[Path, Path] = {}
    for given in [paths] if isinstance(paths, str | Path) else paths:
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


def find_in_buckets_too(paths: Paths) -> list[Path | buckets.Stored]:
    """As `find_files`."""
    given = [paths] if isinstance(paths, str | Path) else paths
    local = [path for path in given if not in_bucket(path)]
    found: list[Path | buckets.Stored] = [*find_files(local)] if local or not given else []
    for url in (str(path) for path in given if path not in local):
        if not (files := [file for file in buckets.listed(url) if not _is_clutter(file.below)]):
            raise BotsieveError(f"Found no file at {url}. Check the path.")
        found += files
    return list(dict.fromkeys(found))


def entry_of(path: Path) -> tuple[int, ...]:
    """What the directory says of a file. It differs once the file has been written to."""
    if not path.is_file():
        raise BotsieveError(f"{path.name} is not a regular file. Save its content to one first.")
    about = path.stat()
    return about.st_ino, about.st_size, about.st_mtime_ns, about.st_ctime_ns


def checksum_of(path: Path) -> str:
    return _checksum(path, *entry_of(path))


@lru_cache(maxsize=4096)
def _checksum(path: Path, *_: int) -> str:
    """An import asks twice: to see whether the file is new, and for its report."""
    try:
        with path.open("rb") as content:
            return hashlib.file_digest(content, "sha256").hexdigest()
    except OSError as error:
        raise BotsieveError(f"Cannot open {path.name}: {error}") from error


def _is_clutter(below: Sequence[str]) -> bool:
    return any(part.startswith(_CLUTTER) for part in below)


def _files_at(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    return [
        file
        for file in sorted(path.rglob("*"))
        if file.is_file() and not _is_clutter(file.relative_to(path).parts)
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
            yield pa.CompressedInputStream(raw, codec) if codec else raw, raw
        except OSError as error:
            if error.errno:  # the system's own trouble, such as a full disk
                raise
            raise BotsieveError(
                f"{path.name} is cut short or damaged ({error}). Copy or download it again."
            ) from error


def read_magic(path: Path) -> bytes:
    """The first bytes of the file's content."""
    with _unpacked(path) as (stream, _):
        return stream.read(4)


@contextmanager
def open_whole(path: Path) -> Iterator[BinaryIO]:
    """The file's content for a reader that jumps about in it, unpacked first if need be."""
    with _unpacked(path) as (stream, raw), tempfile.TemporaryFile() as copy, path.open("rb") as own:
        if stream is not raw:
            copy.writelines(_chunks(path, stream, BLOCK_BYTES))
            copy.seek(0)
        yield own if stream is raw else copy


def detect_encoding(path: Path) -> str:
    """The codec that a web browser would choose: by a byte-order mark, or else by the letters."""
    with _unpacked(path) as (stream, _):
        head = stream.read(_HEAD_BYTES)
    lines = head.splitlines(keepends=True)
    whole = lines[:-1] if len(head) == _HEAD_BYTES else lines  # the last may end within a letter
    # The detector is slow, and learns nothing from a line of ASCII.
    with_letters = (line for line in whole if not line.isascii())
    telling = b"".join(itertools.islice(with_letters, _LINES_JUDGED))
    _, encoding = webencodings.decode(telling, chardetng_py.detect(telling, allow_utf8=True))
    return encoding.codec_info.name.replace("-", "_")


def read_blocks(path: Path, encoding: str, size: int | None = None) -> Iterator[Block]:
    """The file's text in blocks of about `size` bytes. Bad bytes become U+FFFD."""
    line, rest = 1, b""
    with _unpacked(path) as (stream, raw):
        chunks = _as_utf8(_chunks(path, stream, size or BLOCK_BYTES), encoding, path)
        for chunk in itertools.chain(chunks, [None]):
            content = rest + (b"\n" if chunk is None else chunk)
            # A carriage return at the very end may be the first half of a line break.
            end = max(content.rfind(b"\n"), content.rfind(b"\r", 0, -1)) + 1
            content, rest = content[:end], content[end:]
            block = Block(_normalised(content), line, min(raw.tell() / max(raw.size(), 1), 1))
            _refuse_long_lines(block, len(rest), path)
            if content and (chunk is not None or content != b"\n"):
                yield block
                line += block.line_count


def _chunks(path: Path, stream: BinaryIO, size: int) -> Iterator[bytes]:
    allowed = min(
        limits.MAX_UNPACKED_BYTES,
        limits.COMPRESSION_ALLOWANCE_BYTES + limits.MAX_COMPRESSION_RATIO * path.stat().st_size,
    )
    total = 0
    while chunk := stream.read(size):
        total += len(chunk)
        if total > allowed:
            raise BotsieveError(
                f"{path.name} unpacks to more than {allowed // 10**6:,} MB, the limit for "
                "a file of its size. Unpack it or split it, and import the result."
            )
        yield chunk


def _as_utf8(chunks: Iterator[bytes], encoding: str, path: Path) -> Iterator[bytes]:
    try:
        "".encode(encoding)  # refuses the codecs that are not for text, such as hex
        if codecs.lookup(encoding).name == "utf-8":
            yield from chunks
        else:
            yield from map(str.encode, codecs.iterdecode(chunks, encoding, "replace"))
    except (LookupError, ValueError) as error:
        raise BotsieveError(
            f"Cannot read {path.name} as {encoding} ({error}). "
            "Usual encodings are utf-8, windows-1252 and utf-16."
        ) from error


def _normalised(content: bytes) -> bytes:
    """Each step first looks for one byte, which is many times faster than replacing nothing."""
    if b"\r" in content:
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if codecs.BOM_UTF8[:1] in content:  # joining files leaves such marks in the middle too
        content = content.replace(codecs.BOM_UTF8, b"")
    if b"\0" in content:  # what is left of a log that was emptied while its server wrote
        content = re.sub(rb"(?m)^\0{4,}", b"", content)
    try:
        ends = pa.py_buffer(np.array([0, len(content)], np.int32))
        pa.StringArray.from_buffers(1, ends, pa.py_buffer(content)).validate(full=True)
    except pa.ArrowInvalid:
        return content.decode(errors="replace").encode()
    return content


def _refuse_long_lines(block: Block, unfinished: int, path: Path) -> None:
    start = 0
    while (end := block.content.rfind(b"\n", start, start + limits.MAX_LINE_BYTES + 1)) >= 0:
        start = end + 1
    if start < len(block.content) or unfinished > limits.MAX_LINE_BYTES:
        line = block.first_line + block.content.count(b"\n", 0, start)
        raise BotsieveError(
            f"Line {line:,} of {path.name} is longer than {limits.MAX_LINE_BYTES:,} bytes. "
            "Check that this is a log or a table with one row a line."
        )
