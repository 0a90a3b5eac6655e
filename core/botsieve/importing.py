"""An import as the console and the API start it: of any table, from paths or from an upload."""

import uuid

from botsieve.ingest.load import import_files
from botsieve.ingest.options import ImportOptions, TableName
from botsieve.ingest.report import ImportReport
from botsieve.ingest.sources.files import Paths
from botsieve.ingest.sources.uploads import uploaded_files
from botsieve.orders.importing import import_orders
from botsieve.progress import Progress, silent
from botsieve.workspace import Workspace
from botsieve.workspace.jobs import job


@job("import clicks")
def import_paths(
    workspace: Workspace,
    table: TableName,
    paths: Paths,
    options: ImportOptions,
    *,
    progress: Progress = silent,
) -> ImportReport:
    if table == "orders":
        return import_orders(workspace, paths, options, progress=progress)
    return import_files(workspace, table, paths, options, progress=progress)


@job("import clicks")
def import_upload(
    workspace: Workspace,
    table: TableName,
    upload: uuid.UUID,
    options: ImportOptions,
    *,
    progress: Progress = silent,
) -> ImportReport:
    with uploaded_files(workspace, upload) as paths:
        return import_paths(workspace, table, paths, options, progress=progress)
