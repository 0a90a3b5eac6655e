"""Staff say "valid" and "weight". Drawn pages are held to that in test_every_page.py.

This reads the source, for the texts that only a press, a fault or another model brings out.
"""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
JARGON = re.compile(r"\bham\b|log[- ]odds", re.IGNORECASE)
SQL = re.compile(r"\b(SELECT|WHERE|FILTER)\b")
FOR_PROGRAMMERS = {"A verdict is spam or ham, not "}


def texts_in(file):
    tree = ast.parse(file.read_text(encoding="utf-8"))
    docstrings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    for node in ast.walk(tree):
        if (
            isinstance(node, ast.Constant)
            and isinstance(node.value, str)
            and node not in docstrings
        ):
            yield node.value


def test_no_text_in_the_console_or_the_library_has_jargon():
    files = [ROOT / "app.py", *ROOT.glob("pages/**/*.py"), *ROOT.glob("core/**/*.py")]
    found = {
        text
        for file in files
        if JARGON.search(file.read_text(encoding="utf-8"))
        for text in texts_in(file)
        if JARGON.search(text) and text != "ham" and not SQL.search(text)  # the stored value
    }
    assert found == FOR_PROGRAMMERS


def test_no_report_has_jargon():
    templates = list(ROOT.glob("core/**/*.html"))
    assert templates
    assert [file.name for file in templates if JARGON.search(file.read_text("utf-8"))] == []
