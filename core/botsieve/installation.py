"""Where the console's files are: inside the installed package, or at the top of the checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parent

CONSOLE_FOLDER = _PACKAGE / "console" if (_PACKAGE / "console").is_dir() else _PACKAGE.parents[1]
"""Holds app.py, pages/ and sample_data/."""
