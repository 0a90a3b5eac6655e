"""Machine code for the loops over a trail, kept on disk for as long as their sources stand."""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import njit

F = TypeVar("F", bound=Callable[..., Any])

_SOURCES = (file.read_bytes() for file in sorted(Path(__file__).parent.rglob("*.py")))
_EDITION = zlib.crc32(b"".join(each for each in _SOURCES if b"@compiled" in each))


def compiled(function: F) -> F:
    """Numba's cache misses a change to a callee in another file, so the name carries them all."""
    function.__qualname__ += f"_{_EDITION:08x}"
    return cast(F, njit(cache=True, nogil=True, no_cfunc_wrapper=True)(function))
