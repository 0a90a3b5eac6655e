"""Every feature of each click, worked out as it is written."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain
from typing import TYPE_CHECKING

from botsieve.exports.contents import Table
from botsieve.exports.definition import Export

if TYPE_CHECKING:
    import pandas as pd

    from botsieve.billing.ledger import Books


def click_features(books: Books) -> Table:
    import numpy as np
    import pyarrow as pa

    from botsieve.clicks.features import features_of
    from botsieve.clicks.log import blank_log

    batches = (
        pa.RecordBatch.from_pandas(features, preserve_index=False)
        .add_column(0, "time", pa.array(clicks["time"]))
        .add_column(0, "click_id", pa.array(clicks["click_id"].to_numpy(), pa.string()))
        .replace_schema_metadata()
        for clicks, features in _feature_blocks(books)
    )
    if (first := next(batches, None)) is None:
        [(_, features)] = features_of(blank_log(), np.arange(1))
        names = ["click_id", "time", *features]
        return Table(pa.schema((name, pa.null()) for name in names), iter(()), 0)
    return Table(first.schema, chain(iter([first]), batches), books.clicks)


def _feature_blocks(books: Books) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
    """Features are too many to store, so a closed month's come from the imports that it had."""
    from botsieve.clicks.features import feature_blocks, features_of, with_context
    from botsieve.clicks.log import load_log

    snapshot, period = books.snapshot, books.snapshot.period(books.month)
    if not books.closing:
        yield from feature_blocks(snapshot, period)
        return
    last_import = snapshot.value(
        "SELECT max(import_id) FROM imports WHERE imported_at <= $at", at=books.closing.closed_at
    )
    log = load_log(snapshot, with_context(period), last_import)
    for rows, features in features_of(log, log.rows_in(period)):
        yield log.clicks(rows).to_pandas(), features


EXPORT = Export(
    name="click-features",
    title="Click features",
    description="What the model sees of each click. Large.",
    make=click_features,
    group="Analysis",
    position=120,
    needs_whole_logs=True,
    most_clicks_in_browser=100_000,
)
