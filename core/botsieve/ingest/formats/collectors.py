"""Take off what syslog, Docker and Kubernetes put around a server's lines."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from botsieve.ingest.sources.files import Block

_ISO = r"\d{4}-\d\d-\d\dT\S+"
_PREFIXES = (
    rf"(<\d+>)?(\w{{3}} +\d+ [\d:.]+|{_ISO}) ([\w.-]+ )?[\w./\[\]-]+: +",  # syslog and journalctl
    r"<\d+>1 \S+ \S+ \S+ \S+ \S+ (-|(\[[^\]]*\])+) ",  # syslog by RFC 5424
    r"[\w.-]+ +\| ",  # docker compose
    r"\[pod/\S+\] ",  # kubectl logs --prefix
    rf"{_ISO} (std(out|err) [FP] )?",  # containerd and CRI-O, and --timestamps
)
_WRAPPING = f"^({'|'.join(_PREFIXES)})+"
_DOCKER_FILE = '{"log":'


def unwrapped(lines: list[str]) -> list[str]:
    inner = pa.array(map(_from_docker_file, lines), pa.string())
    return list(pc.replace_substring_regex(inner, _WRAPPING, "").to_pylist())


def unwrapped_blocks(blocks: Iterable[Block]) -> Iterator[Block]:
    """Each line keeps its number."""
    for block in blocks:
        yield replace(block, content="\n".join([*unwrapped(block.lines()), ""]).encode())


def _from_docker_file(line: str) -> str:
    if line.startswith(_DOCKER_FILE):
        with suppress(ValueError, AttributeError, RecursionError):  # it is then rejected as it is
            inner: str = json.loads(line)["log"].strip().replace("\n", " ")
            return inner.encode(errors="replace").decode()
    return line
