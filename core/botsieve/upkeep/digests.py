"""Find again, among all that a workspace holds, the names that keyed digests were made from."""

from collections.abc import Collection

import pyarrow as pa

from botsieve.columns.definition import Holds
from botsieve.ingest.fields.identities import BETWEEN_WORDS, possible_identities
from botsieve.upkeep.inventory import Table, tables
from botsieve.workspace import Snapshot
from botsieve.workspace.keys import workspace_key


def names_behind(snapshot: Snapshot, digests: Collection[str]) -> set[str]:
    key, wanted, names = workspace_key(snapshot.root), set(digests), set[str]()
    words = " UNION ALL ".join(query for table in tables(snapshot) for query in _words(table))
    with snapshot.cursor() as cursor:
        found = cursor.execute(
            f"SELECT DISTINCT word FROM ({words}) WHERE word <> ''", {"between": BETWEEN_WORDS}
        )
        while batch := found.fetchmany(10_000):
            names |= {
                n for (word,) in batch for n in possible_identities(word) if key.digest(n) in wanted
            }
    return names


def unknown_among(snapshot: Snapshot, digests: Collection[str], names: Collection[str]) -> int:
    """How many of the digests stand for a name that no row or text has, letter for letter.

    `names` are those that they may stand for. Looking these up spares the search of every text.
    """
    key = workspace_key(snapshot.root)
    identities = " UNION ALL ".join(
        f"SELECT DISTINCT {name} FROM {table.name} WHERE {name} IN (FROM names)"
        for table in tables(snapshot)
        for name in table.identities
    )
    stored = snapshot.rows(identities, names=pa.table({"name": pa.array([*names], pa.string())}))
    if unknown := set(digests) - {key.digest(name) for (name,) in stored}:
        unknown -= set(map(key.digest, names_behind(snapshot, unknown)))
    return len(unknown)


def _words(table: Table) -> list[str]:
    """Queries for the identities, and for each word of any text that could name one."""
    return [f"SELECT DISTINCT {name} AS word FROM {table.name}" for name in table.identities] + [
        f"""
        SELECT rtrim(unnest(regexp_split_to_array(text, $between)), '.:!') AS word
        FROM (SELECT DISTINCT "{column}"::VARCHAR AS text FROM {table.name})
        """
        for column, holds in table.texts.items()
        if holds in (Holds.PROSE, Holds.DOCUMENT, Holds.URL, Holds.DETAIL)
    ]
