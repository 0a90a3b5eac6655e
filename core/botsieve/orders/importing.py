"""Import orders as any other rows, and say how many of them found their click."""

from botsieve.ingest.load import import_files
from botsieve.ingest.options import ImportOptions
from botsieve.ingest.report import ImportReport
from botsieve.ingest.sources.gathering import Rows
from botsieve.orders.unmatched import matching
from botsieve.progress import Progress, portion, silent
from botsieve.workspace import Workspace

_AS_RECOGNISED = ImportOptions()


def import_orders(
    workspace: Workspace,
    paths: Rows,
    options: ImportOptions = _AS_RECOGNISED,
    *,
    progress: Progress = silent,
) -> ImportReport:
    """Import orders or other conversions, each with a time and a click id or a user id.

    The unmatched are stored too, and find their click if it is imported later.
    """
    report = import_files(workspace, "orders", paths, options, progress=portion(progress, 0, 0.8))
    if not report.loaded:
        return report
    progress(0.8, "Finding the orders' clicks")
    notes = matching(workspace.read(), report.import_id).notes
    return report.model_copy(update={"remarks": report.remarks + notes})
