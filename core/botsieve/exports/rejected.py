"""The rows that an import could not use, as a file to mend them from."""

from botsieve.errors import BotsieveError
from botsieve.exports.contents import Table, query
from botsieve.exports.tables import WRITERS, Caption
from botsieve.ingest.history import find_import
from botsieve.orders.unmatched import matching
from botsieve.workspace import Workspace
from botsieve.workspace.storage.swap import scratch_folder


def rejected_file(workspace: Workspace, import_id: int, suffix: str) -> bytes:
    """Each rejected row's file, line, cause and text, in the format that the suffix names."""
    snapshot = workspace.read()
    report = find_import(snapshot, import_id).report
    rows = query(
        snapshot,
        f"""
        SELECT file, line, cause, text FROM rejected_rows
        WHERE import_id = {report.import_id} ORDER BY file, line
        """,
    )
    caption = Caption("rejected", f"Rows rejected by import {import_id}", report.simulated)
    return _as_file(workspace, rows, caption, suffix)


def unmatched_file(workspace: Workspace, import_id: int | None, suffix: str) -> bytes:
    """The orders that have no click, of one import or of all."""
    snapshot = workspace.read()
    rows = query(snapshot, "FROM given", given=matching(snapshot, import_id).unmatched)
    caption = Caption("unmatched", "Orders with no click", snapshot.simulated)
    return _as_file(workspace, rows, caption, suffix)


def _as_file(workspace: Workspace, rows: Table, caption: Caption, suffix: str) -> bytes:
    if suffix.lower() not in WRITERS:
        raise BotsieveError(f"The file's name sets the format: end it in {' or '.join(WRITERS)}.")
    with scratch_folder(workspace.path) as folder:
        file = folder / f"rows{suffix}"
        WRITERS[suffix.lower()](rows, file, caption)
        return file.read_bytes()
