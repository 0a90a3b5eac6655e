import os
import subprocess
import sys

import pytest
from fastapi.testclient import TestClient

from billing.bills import NOVEMBER, november
from botsieve.api.server import create_api
from botsieve.exports import definitions
from botsieve.exports.definition import TABLE_SUFFIXES
from botsieve.exports.registry import EXPORTS, find_exports
from botsieve.exports.tables import WRITERS

NEW_FILE = """
from botsieve.exports.contents import query
from botsieve.exports.definition import Export, Option

COLUMNS = {"store_id": "Store", "ip": "Address"}


def counts(books, each):
    assert each in COLUMNS
    sql = f"SELECT {each}, count(*) AS clicks FROM ({books.statuses}) GROUP BY ALL ORDER BY ALL"
    return query(books.snapshot, sql)


EXPORT = Export(
    name="counts",
    title="Click counts",
    description="The clicks of each store or address.",
    make=counts,
    group="Counting",
    options=(Option("each", "Column", "What to count by.", lambda books: COLUMNS),),
)
"""
COUNTS = 'store_id,clicks\n"007",3\n"20",3\n'
SLOW_TO_LOAD = {"numpy", "pandas", "pyarrow", "duckdb", "jinja2", "xgboost", "numba", "torch"}


@pytest.fixture
def added(tmp_path, monkeypatch):
    """A folder with one more definition, which counts as a part of `definitions/`."""
    (folder := tmp_path / "added").mkdir()
    (folder / "counts.py").write_text(NEW_FILE)
    monkeypatch.setattr(definitions, "__path__", [*definitions.__path__, os.fspath(folder)])
    monkeypatch.setitem(EXPORTS, "counts", find_exports()["counts"])
    yield folder
    del sys.modules[f"{definitions.__name__}.counts"]


def command(added, *arguments):
    """What it prints, and the packages that it loaded, in a process that starts with the file."""
    start = (
        "import atexit, sys; from botsieve.exports import definitions; "
        "definitions.__path__.append(sys.argv.pop(1)); "
        "atexit.register(lambda: print(*sys.modules, file=sys.stderr)); "
        "from botsieve.cli import main; main()"
    )
    done = subprocess.run(
        [sys.executable, "-c", start, added, *arguments], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout, set(done.stderr.split())


def test_one_file_adds_an_export_to_the_help_which_loads_nothing_slow(added):
    said, loaded = command(added, "export", "--help")
    assert "counts" in said and "What to count by." in said
    assert "typer" in loaded and not loaded & SLOW_TO_LOAD


def test_one_file_adds_an_export_to_the_command(added, workspace):
    november(workspace)
    output = added / "counts.csv"
    command(
        added, "--workspace", workspace.path, "export", "counts", "--each=store_id", "-o", output
    )
    assert output.read_text() == COUNTS


def test_one_file_adds_an_export_to_the_api(added, workspace):
    november(workspace)
    api = TestClient(create_api(lambda: workspace, None))
    assert api.get("/exports").json()["items"][-1] == {
        "name": "counts",
        "description": "The clicks of each store or address.",
        "formats": ["csv", "xlsx", "parquet", "excel.csv"],
    }
    download = api.get("/exports/counts", params={"each": "store_id", "month": NOVEMBER})
    assert download.text == COUNTS
    assert "counts-store_id-2025-11.csv" in download.headers["content-disposition"]
    assert "is for one column. Name it." in api.get("/exports/counts").text
    assert "Only the click counts" in api.get("/exports/spam", params={"each": "ip"}).text


def test_one_file_adds_an_export_to_the_console(added, workspace, open_page):
    november(workspace)
    page = open_page(workspace, "exports")
    assert page.subheader.values == ["Billing", "For one store", "Blocking", "Analysis", "Counting"]
    assert page.selectbox(key="each of counts").options == ["Store", "Address"]
    offered = [button.label for button in page.get("download_button") if not button.disabled]
    assert offered == [each.title for each in EXPORTS.values() if each.group]


def test_two_exports_cannot_share_a_name(added):
    (added / "twin.py").write_text(NEW_FILE)
    with pytest.raises(ValueError, match="a second export named 'counts'"):
        find_exports()


def test_a_table_is_offered_in_every_format_that_can_be_written():
    assert tuple(WRITERS) == TABLE_SUFFIXES
