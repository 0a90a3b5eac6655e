"""Where personal data can be: what each text column holds, and what each file is for.

The columns of clicks, requests and orders say so themselves, in `columns/tables.py`. Any other text
column that is not named here is treated as prose, and a test fails until it is.
"""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from botsieve.columns.definition import Holds
from botsieve.columns.tables import TABLES
from botsieve.workspace.queries import Queries
from botsieve.workspace.storage.copies import CHANGING, SAFETY_COPIES, UNCHANGING
from botsieve.workspace.storage.swap import SCRATCH

# A column's name holds for every table, unless it is also given as table.column.
_COLUMNS = {
    Holds.DETAIL: "case_id top_reason",
    Holds.LOGGED: "finding_id",
    Holds.PROSE: """
        reason reopen_reason note summary decisions.subject evidence header closed_tallies.source
        rejected_rows.file rejected_rows.cause rejected_rows.text own_rules.name own_rules.filter
    """,
    Holds.DOCUMENT: "decisions.evidence report mapping card comparison checklist work",
    Holds.NOTHING_PERSONAL: """
        label_changes.id challenge_id model_id rival_id nightly_steps.name nights.failed group_id
        actor decided_by added_by made_by imported_by closed_by reopened_by entered_by created_by
        people.email people.issuer people.subject sign_ins.email tokens.name digest role
        action cause causes chosen_as currency kind list pattern
        scope status subject verdict
        month carried_in settled table_name parts.path parts.tag section settings.value
        checksums.path list_entries.value click_values.features own_columns.name own_rules.category
    """,
}
_HOLDS = {name: holds for holds, names in _COLUMNS.items() for name in names.split()}

_DELETED = ("requests", "user_scores", "rejected_rows", "closed_blocks", "list_entries")
"""Tables whose rows mean nothing without the person, and that no bill rests on."""

_LISTED_SOURCE = r"""
    CASE
        WHEN scope IN ('address', 'user') THEN value
        WHEN regexp_matches(value, '(\.\d+/32|/128)$') THEN split_part(value, '/', 1)
    END
"""

_TEMPORARY_FILES = (
    "importing",
    "uploads",
    "checkpoints",
    SAFETY_COPIES,
    f"{SCRATCH}*",
    "spill-*/*",
)
SEARCHED_FILES = ("models/*/*.json", "jobs/*.json", "jobs/*.new", "jobs/*.log")
_OTHER_FILES = (*CHANGING, *UNCHANGING, "jobs", "locks", "revision*", "sample", "spill-*")


@dataclass(frozen=True)
class Table:
    name: str
    bulk: bool
    columns: dict[str, str]
    """Names and types."""

    @cached_property
    def texts(self) -> dict[str, Holds]:
        return {column: self.declared(column) or Holds.PROSE for column in self.text_columns}

    @property
    def text_columns(self) -> list[str]:
        kinds = ("VARCHAR", "JSON", "BLOB")
        return [name for name, kind in self.columns.items() if any(k in kind for k in kinds)]

    def declared(self, column: str) -> Holds | None:
        return (
            self._defined.get(column)
            or _HOLDS.get(f"{self.name}.{column}")
            or _HOLDS.get(column)
            # Scores and bills copy columns of clicks and requests, under the same names.
            or next((c.holds for t in TABLES.values() for c in t.columns if c.name == column), None)
        )

    @property
    def _defined(self) -> dict[str, Holds]:
        return {c.name: c.holds for c in TABLES[self.name].columns} if self.name in TABLES else {}

    @property
    def personal(self) -> dict[str, Holds]:
        """The texts, and the numbers that are details of a person, such as their position."""
        details = {name: holds for name, holds in self._defined.items() if holds is Holds.DETAIL}
        return details | self.texts

    @property
    def identities(self) -> list[str]:
        """SQL for each address or user id that says whose a row is."""
        if self.name == "list_entries":
            return [_LISTED_SOURCE]
        return [column for column, holds in self.texts.items() if holds is Holds.IDENTITY]

    @property
    def age(self) -> str | None:
        """SQL for the time from which a row's age is counted, if its age can make it go."""
        if self.name == "list_entries":
            return "removed_at"
        if not self.identities and not self.deletes:
            return None
        if "period_start" in self.columns:
            return "period_start + INTERVAL 6 DAY"
        return "time" if "time" in self.columns else None

    @property
    def deletes(self) -> bool:
        return self.name in _DELETED


def tables(catalogue: Queries) -> list[Table]:
    found = catalogue.rows(
        """
        SELECT table_name, schema_name = 'layout',
            list(column_name ORDER BY column_index), list(data_type ORDER BY column_index)
        FROM duckdb_columns() SEMI JOIN duckdb_tables() USING (table_oid)
        WHERE database_name = current_database() GROUP BY ALL ORDER BY table_name
        """
    )
    return [Table(name, bulk, dict(zip(*columns, strict=True))) for name, bulk, *columns in found]


def temporary_files(root: Path) -> list[Path]:
    """Working files and copies, which an erasure deletes unread."""
    return [path for pattern in _TEMPORARY_FILES for path in root.glob(pattern)]


def unknown_files(root: Path) -> list[str]:
    """What lies in the workspace's folder without being Botsieve's."""
    own = {path for pattern in (*_OTHER_FILES, *_TEMPORARY_FILES) for path in root.glob(pattern)}
    return sorted(path.name for path in root.iterdir() if path not in own)
