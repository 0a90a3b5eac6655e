"""Where each click came from, and its kept columns, at the end of an export of clicks."""

from botsieve.billing.ledger import Books
from botsieve.billing.standings import within
from botsieve.columns.tables import TAGS
from botsieve.exports.contents import Table, query
from botsieve.filters.columns import columns_of
from botsieve.workspace.own_columns import own_columns

_TAGS = [tag.name for tag in TAGS]


def with_sources(books: Books, rows: str) -> Table:
    """The query's rows in order of time. It may read `queued`, and gives `click_id` and `time`.

    Only the columns that the workspace fills are added, so an export without any stays as it was.
    """
    snapshot = books.snapshot
    counts = f"SELECT {', '.join(f'count({tag})' for tag in _TAGS)} FROM clicks"
    [filled] = snapshot.rows(counts)
    names = [tag for tag, count in zip(_TAGS, filled, strict=True) if count] + own_columns(snapshot)
    if names:
        own = snapshot.arrow(f"FROM ({rows}) LIMIT 0", queued=books.queued).column_names
        values = ", ".join(
            f"{columns_of(snapshot)[name].sql} AS {_heading(name, own)}" for name in names
        )
        sources = f"SELECT click_id, {values} FROM clicks WHERE {within(snapshot, books.month)}"
        rows = f"FROM ({rows}) LEFT JOIN ({sources}) USING (click_id)"
    return query(snapshot, f"FROM ({rows}) ORDER BY time, click_id", queued=books.queued)


def _heading(name: str, taken: list[str]) -> str:
    free = f"own_{name}" if name.lower() in taken else name
    return '"' + free.replace('"', '""') + '"'
