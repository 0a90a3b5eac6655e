"""Make the small simulated workspace that every later release must go on opening.

Run it once for each format, before the release: `PYTHONPATH=tests python -m upkeep.released`.
The archives of formats that have been released are never made again.
"""

import tempfile
import zipfile
from pathlib import Path

from botsieve import ImportOptions, add_rule, import_clicks, import_orders
from botsieve.exports.export import export
from botsieve.models.clicks.training import train_clicks
from botsieve.nightly.plan import Source, save_step
from botsieve.settings import change_settings
from botsieve.upkeep.backup import backup
from botsieve.upkeep.erasure import erase
from botsieve.workspace import Workspace
from botsieve.workspace.storage.migrations import present_format
from upkeep import shop

FOLDER = Path(__file__).with_name("released_workspaces")
EXPORTS = {
    "spam": shop.NOVEMBER,
    "stores": shop.NOVEMBER,
    "click-scores": shop.NOVEMBER,
    "user-scores": shop.NOVEMBER,
    "crawlers": shop.NOVEMBER,
    "adjustments": None,
}


def exports_of(workspace, folder):
    for what, month in EXPORTS.items():
        export(workspace, what, folder / f"{what}.csv", month)
    return {what: (folder / f"{what}.csv").read_bytes() for what in EXPORTS}


def as_wide_as(released, export):
    """A CSV export without the columns that have joined at the end of its lines since a release."""
    lines = export.splitlines(keepends=True)
    added = lines[0].count(b",") - released.splitlines()[0].count(b",")
    return b"".join(
        line.rstrip().rsplit(b",", added)[0] + line[len(line.rstrip()) :] for line in lines
    )


def make(folder):
    """A backup, with the exports as they were added to it under `exports/`."""
    workspace = Workspace(folder / "workspace", actor="analyst-1")
    change_settings(workspace, "site", {"neighbours": "FI"})
    shop.import_logs(workspace, folder)
    october = shop.click_log(shop.OCTOBER).assign(shelf="top")
    import_clicks(workspace, october, ImportOptions(keep=("shelf",)))
    import_orders(workspace, october.loc[::20, ["click_id", "time", "simulated"]])
    add_rule(workspace, "Top shelf at night", "shelf = top and hour = 23")
    save_step(workspace, "shop", Source(rows="clicks", location="s3://shop/clicks"))
    train_clicks(workspace, activate=True)
    shop.review(workspace, folder)
    erase(workspace, user_ids=[shop.shopper(5)[0]])
    exports = exports_of(workspace, folder)
    backup(workspace, folder / "backup.zip")

    FOLDER.mkdir(exist_ok=True)
    archive = FOLDER / f"format-{present_format()}.zip"
    with (
        zipfile.ZipFile(folder / "backup.zip") as made,
        zipfile.ZipFile(archive, "w", zipfile.ZIP_LZMA) as smaller,
    ):
        for name in made.namelist():
            smaller.writestr(name, made.read(name))
        for what, content in exports.items():
            smaller.writestr(f"exports/{what}.csv", content)
    return archive


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        written = make(Path(scratch))
    print(f"Wrote {written} ({written.stat().st_size:,} bytes).")
