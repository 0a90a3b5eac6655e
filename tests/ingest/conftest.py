from pathlib import Path
from tempfile import mkdtemp

import pytest

from botsieve.ingest.load import ImportOptions, import_files, read_files
from botsieve.workspace import Workspace


@pytest.fixture(scope="session")
def save(tmp_path_factory):
    """Write text, as UTF-8 with its own line breaks, or bytes to a new file."""
    folder = tmp_path_factory.mktemp("files")

    def write(content, name="log.csv"):
        path = Path(mkdtemp(dir=folder)) / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture(scope="session")
def untouched(tmp_path_factory):
    return Workspace(tmp_path_factory.mktemp("untouched"), actor="analyst-1")


@pytest.fixture(scope="session")
def read(untouched, save):
    """`read(content)` is what an import would make of it. Nothing is stored."""

    def run(content, table="clicks", workspace=untouched, **options):
        reading = read_files(workspace, table, [save(content)], ImportOptions(**options))
        report = reading.report
        assert report.read == report.loaded + report.duplicates + report.rejected + report.skipped
        assert (report.loaded, report.rejected) == (len(reading.rows), len(reading.rejected))
        return reading

    return run


@pytest.fixture
def load(workspace, save):
    """`load(content, ...)` imports one file for each into `workspace`, and gives the report."""

    def run(*contents, table="clicks", **options):
        files = list(map(save, contents))
        report = import_files(workspace, table, files, ImportOptions(**options))
        assert report.read == report.loaded + report.duplicates + report.rejected + report.skipped
        return report

    return run
