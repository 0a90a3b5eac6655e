"""An import's new rows as they will be stored: in order of time, with ids and settled labels."""

import itertools
from datetime import datetime

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from botsieve.columns.tables import TABLES
from botsieve.ingest.lookups.crawlers import name_crawlers
from botsieve.ingest.report import ImportReport
from botsieve.ingest.storing.scratch import Scratch
from botsieve.ingest.storing.staging import Staged, StagedBatch
from botsieve.ingest.vectors import Column, coded, first_of, only, recode
from botsieve.workspace import Period

# Small enough to sort in memory, and to rewrite quickly when a label arrives.
_ROWS_PER_PART = 1_000_000
_BYTES_PER_PART = 200 * 10**6


class NewRows:
    """The staged rows, with what `merge` found out about the few that are not simply new."""

    def __init__(self, scratch: Scratch, staged: Staged, report: ImportReport) -> None:
        self.scratch, self._batches, self.report = scratch, staged.batches, report
        self.layout = scratch.snapshot.arrow(f"FROM layout.{scratch.table}").schema

        def by_position(query: str, kind: type) -> np.ndarray:
            values: np.ndarray = np.zeros(staged.kept, kind)
            positions, found = scratch.database.sql(query).to_arrow_table().columns
            values[positions.to_numpy()] = found.to_numpy()
            return values

        self._is_repeat = by_position("SELECT position, true FROM repeats", bool)
        self._click_occurrence = by_position("FROM click_occurrences", np.int32)
        self._occurrence = by_position("FROM occurrences", np.int32)
        self._label_plus_one = by_position(
            "SELECT first_position, label + 1 FROM relabelled WHERE part IS NULL AND label >= 0",
            np.int8,
        )
        size = sum(batch.path.stat().st_size for batch in staged.batches)
        self._most_rows = min(_ROWS_PER_PART, 1 + _BYTES_PER_PART * staged.kept // size)

    def periods(self) -> list[tuple[str, Period]]:
        """Each month with new rows, cut into equal parts of whole quarters of an hour."""
        periods = []
        for month in self.report.months:
            period = self.scratch.snapshot.period(month)
            starts = self.scratch.database.execute(
                """
                WITH running AS (
                    SELECT start, sum(new_rows) OVER (ORDER BY start) - new_rows AS rows_before,
                        sum(new_rows) OVER () AS total
                    FROM quarters WHERE start >= $start AND start < $end AND new_rows > 0
                )
                SELECT min(start) AS start FROM running
                GROUP BY floor(rows_before / total * ceil(total / $rows)) ORDER BY start
                """,
                period.bounds | {"rows": self._most_rows},
            ).fetchall()
            edges: list[datetime] = [*(start for (start,) in starts), period.end]
            periods += [(month, Period(*ends)) for ends in itertools.pairwise(edges)]
        return periods

    def whole(self) -> pa.Table:
        parts = [self.of(*period).cast(self.layout) for period in self.periods()]
        return pa.concat_tables(parts or [self.layout.empty_table()])

    def of(self, month: str, period: Period) -> pa.Table:
        """One period in the table's `layout`, but with text still coded. Safe in threads."""
        rows = pa.concat_tables(
            self._read(batch, period)
            for batch in self._batches
            if batch.first_time and batch.last_time
            if batch.first_time < period.end and batch.last_time >= period.start
        ).combine_chunks()
        if (np.diff(rows["time"].cast(pa.int64()).to_numpy()) < 0).any():
            rows = rows.sort_by("time")
        positions = rows["position"].to_numpy()

        relabelled = pa.array(self._label_plus_one[positions] - 1)
        label = pc.coalesce(only(pc.greater_equal(relabelled, 0), relabelled), rows["label"])
        if month in self.report.unreviewed_months:
            label = only(pc.equal(label, 1), label)
        import_id = pa.repeat(pa.scalar(self.report.import_id, pa.int32()), len(rows))
        added = {
            TABLES[self.scratch.table].id_column: first_of(
                rows["given_id"], lambda: _numbered(rows["digest"], self._occurrence[positions])
            ),
            "label": label,
            "crawler": recode(rows["user_agent"], name_crawlers),
            "import_id": import_id,
        }
        if self.scratch.table == "requests":
            added["click_id"] = _numbered(rows["click_digest"], self._click_occurrence[positions])
            added["click_import_id"] = only(rows["click_digest"].is_valid(), import_id)
        columns = dict(zip(rows.column_names, rows.columns, strict=True)) | added
        return pa.table({field.name: _typed(columns[field.name], field) for field in self.layout})

    def _read(self, batch: StagedBatch, period: Period) -> pa.Table:
        with pa.memory_map(str(batch.path)) as file:
            rows = pa.ipc.open_file(file).read_all()
        times = rows["time"].to_numpy()
        wanted = (times >= np.datetime64(period.start)) & (times < np.datetime64(period.end))
        wanted &= ~self._is_repeat[rows["position"].to_numpy()]
        wanted &= np.asarray(rows["skipped"].is_null())
        return rows if wanted.all() else rows.filter(wanted)


def _typed(column: Column, field: pa.Field) -> Column:
    if not pa.types.is_dictionary(column.type):
        return column.cast(field.type)
    # Parquet keeps a dictionary whole, with the text of rows that have been left out.
    column = coded(column)
    used = column.indices.dictionary_encode()
    return pa.DictionaryArray.from_arrays(used.indices, column.dictionary.take(used.dictionary))


def _numbered(digests: pa.ChunkedArray, occurrences: np.ndarray) -> pa.ChunkedArray:
    """As the view `numbered` has them."""
    suffixes = pa.array(occurrences, mask=occurrences == 0).cast(pa.string())
    return pc.coalesce(pc.binary_join_element_wise(digests, suffixes, "-"), digests)
