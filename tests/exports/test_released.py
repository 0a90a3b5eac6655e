"""Version 0.1.0 wrote format-1-exports.zip from format-1.zip, as MONTH/EXPORT.ENDING."""

import io
import zipfile
from pathlib import Path

import pandas as pd
import pytest

from botsieve.exports.export import export
from botsieve.upkeep.backup import restore
from upkeep.released import FOLDER, as_wide_as


@pytest.mark.slow
def test_the_stored_workspace_gives_every_export_as_the_release_did(workspace, tmp_path):
    restore(workspace, FOLDER / "format-1.zip")
    with zipfile.ZipFile(FOLDER / "format-1-exports.zip") as archive:
        released = {Path(name): archive.read(name) for name in archive.namelist()}
    assert len({file.stem for file in released}) == 14

    for file, then in released.items():
        what, month = file.stem, None if file.parent.name == "all" else file.parent.name
        export(workspace, what, tmp_path / file, month, store="1" if what == "evidence" else None)
        now = (tmp_path / file).read_bytes()
        if what == "click-features":  # new features may join, and processors round differently
            old, new = (pd.read_csv(io.BytesIO(content)) for content in (then, now))
            pd.testing.assert_frame_equal(new[old.columns], old)
        elif what in ("spam-ids", "crawlers", "user-scores"):  # columns have joined at the end
            assert as_wide_as(then, now) == then, file
        elif what == "evidence":  # it now tells of the billed clicks, and explains each adjustment
            kept = then.split(b"<h2>")[1 : 3 if b"<h2>Adjustment" in now else None]
            assert [part for part in kept if part.strip() not in now] == [], file
        elif what == "audit":  # from the restoring on, its entries are today's
            earlier = then.splitlines()[:-1]
            assert now.splitlines()[: len(earlier)] == earlier, file
        else:
            assert now == then, file
