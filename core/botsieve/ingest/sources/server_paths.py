"""Import by a path on the server, for callers who are not at its command line."""

from pathlib import Path

from botsieve.ingest.sources.files import find_files
from botsieve.workspace import Workspace
from botsieve.workspace.access.people import AccessSettings
from botsieve.workspace.access.roles import NotAllowed


def server_files(workspace: Workspace, path: str) -> list[Path]:
    """The files that a file's name, a folder or a glob pattern stands for in the import folder.

    For admins only. Whatever leads out of the folder, by `..` or by a link, is refused.
    """
    workspace.require("import by server path")
    if not (setting := workspace.read().settings(AccessSettings).import_folder):
        raise NotAllowed(
            "To import by path, first name a folder to import from: on the Settings page under "
            "Access, or by `botsieve settings set access.import_folder DIR`."
        )
    folder = Path(setting).expanduser().resolve()

    def inside(file: Path) -> Path:
        if "\0" in str(file) or not file.resolve().is_relative_to(folder):
            raise NotAllowed(f"{path} leads out of the import folder, {setting}.")
        return file.resolve()

    # The path is checked before it is looked for, so that the answer tells nothing of the outside.
    return [inside(file) for file in find_files([inside(folder / path)])]
