"""Past imports, their rejected rows, and taking one back."""

from dataclasses import dataclass
from datetime import datetime, timedelta

import pandas as pd

from botsieve.columns.tables import TABLES
from botsieve.errors import BotsieveError
from botsieve.ingest.report import ImportReport
from botsieve.ingest.storing.scratch import Scratch, open_scratch
from botsieve.ingest.storing.writing import rewrite
from botsieve.progress import Progress, silent
from botsieve.workspace import Part, Period, Snapshot, Workspace
from botsieve.workspace.jobs import job
from botsieve.workspace.queries import Queries

_RECORDS = ("rejected_rows", "label_changes")
_SCORES = {
    "clicks": ("click_scores", "click_flags", "click_values"),
    "requests": ("user_scores",),
    "orders": (),  # the flags that rest on them go stale by themselves
}


@dataclass(frozen=True)
class PastImport:
    report: ImportReport
    imported_at: datetime
    imported_by: str
    taken_back_at: datetime | None


def past_imports(snapshot: Snapshot) -> list[PastImport]:
    """Newest first."""
    rows = snapshot.rows(
        """
        SELECT report, imported_at, imported_by, taken_back_at FROM imports
        WHERE report IS NOT NULL ORDER BY import_id DESC
        """
    )
    return [PastImport(ImportReport.model_validate_json(report), *rest) for report, *rest in rows]


def find_import(snapshot: Snapshot, import_id: int) -> PastImport:
    for past in past_imports(snapshot):
        if past.report.import_id == import_id:
            return past
    raise BotsieveError(f"There is no import {import_id}. `botsieve import list` shows them all.")


def rejected_rows(snapshot: Snapshot, import_id: int, limit: int | None = None) -> pd.DataFrame:
    """The file, line, cause and text of each row that the import rejected."""
    find_import(snapshot, import_id)
    return snapshot.frame(
        """
        SELECT file, line, cause, text FROM rejected_rows WHERE import_id = $import_id
        ORDER BY file, line LIMIT $limit
        """,
        import_id=import_id,
        limit=limit,
    )


def users_scored_since(snapshot: Snapshot, past: PastImport) -> bool:
    query = "SELECT count(*) FROM audit WHERE action = 'score users' AND time > $at"
    return bool(snapshot.value(query, at=past.imported_at))


@job("take back import")
def take_back(workspace: Workspace, import_id: int, *, progress: Progress = silent) -> str:
    """Remove an import's rows and restore the labels that it changed. Returns what was done.

    The scores of its months go too, since they were reckoned with its rows.
    """
    workspace.require("take back import")
    progress(0, "Waiting for other imports")
    with open_scratch(workspace, find_import(workspace.read(), import_id).report.table) as scratch:
        snapshot = scratch.snapshot
        past = find_import(snapshot, import_id)
        if past.taken_back_at:
            raise BotsieveError(f"Import {import_id} has already been taken back.")
        report = past.report
        last_decision = "SELECT max(decision_id) FROM decisions"
        tables = [each.table for each in report.by_table]
        own = [
            part
            for table in {*tables, "orders", *_RECORDS}
            for part in snapshot.parts(table)
            if part.tag == str(import_id)
        ]
        months = sorted({*report.months, *(p.month for p in own if p.table_name in tables)})
        if report.table == "orders":  # no bill rests on them, and a decision keeps its evidence
            months = []
        _refuse_if_closed(snapshot, import_id, months)
        for each in report.by_table if report.table != "orders" else ():
            _refuse_if_decided(snapshot, each)
        progress(0.3, "Removing its rows")
        _restore_labels(scratch, import_id)
        changes = ["relabelled", *_drop_kept_columns(scratch, report)]
        restored, relabelled = rewrite(scratch, *changes)
        with workspace.write("take back import") as transaction:
            if transaction.value(last_decision) != snapshot.value(last_decision):
                raise BotsieveError("Someone made a decision meanwhile. Try again.")
            _refuse_if_closed(transaction, import_id, months)
            scores = [
                part for table in tables for part in scores_of(transaction, snapshot, table, months)
            ]
            transaction.list_parts(restored, replacing={*own, *relabelled, *scores})
            transaction.execute(
                "UPDATE imports SET taken_back_at = $at WHERE import_id = $import_id",
                at=transaction.at,
                import_id=import_id,
            )
            removed = "".join(
                f" {table.capitalize()} removed: "
                f"{sum(part.rows for part in own if part.table_name == table):,}."
                for table in [*tables, *["orders"] * bool(report.conversions)]
            )
            transaction.summary = f"Took back import {import_id}.{removed}"
            if report.labels_taken:
                transaction.summary += f" Labels restored: {report.labels_taken:,}."
    advice = [f"Score {', '.join(months)} again."] * bool(scores)
    return " ".join([transaction.summary, *advice, *_overlaps(snapshot, report)])


def scores_of(catalogue: Queries, snapshot: Snapshot, table: str, months: list[str]) -> list[Part]:
    """The files of scores that were reckoned with these months' clicks or requests."""
    return [
        part
        for scores in _SCORES[table]
        for month in months
        for part in catalogue.parts(scores, _with_margin(snapshot.period(month), scores))
        if part.rows or part.month == month
    ]


def _with_margin(period: Period, table: str) -> Period:
    """A week is filed under its Monday, which may be in the month before."""
    return period.widened(timedelta(days=7 if table == "user_scores" else 0), timedelta())


def _refuse_if_closed(catalogue: Queries, import_id: int, months: list[str]) -> None:
    for (month,) in catalogue.rows("SELECT month FROM live_closings"):
        if month in months:
            raise BotsieveError(
                f"Import {import_id} cannot be taken back, because {month} is closed. "
                "Reopen the month first."
            )


def _refuse_if_decided(snapshot: Snapshot, report: ImportReport) -> None:
    decided = {
        "clicks": "clicks JOIN click_verdicts USING (click_id)",
        "requests": """requests JOIN user_verdicts ON requests.user_id = user_verdicts.user_id
            AND date_trunc('week', local(time)) = period_start""",
    }
    decisions = snapshot.value(
        f"SELECT count(DISTINCT decision_id) FROM {decided[report.table]} WHERE import_id = $id",
        id=report.import_id,
    )
    if decisions:
        raise BotsieveError(
            f"Import {report.import_id} cannot be taken back, because decisions rest on its "
            f"{report.table} ({decisions:,} in all). Undo them first."
        )


def _restore_labels(scratch: Scratch, import_id: int) -> None:
    """Make the table `relabelled`, for `rewrite`."""
    changes = scratch.snapshot.arrow(
        """
        WITH mine AS (FROM label_changes WHERE import_id = $id),
        later AS (
            SELECT id, max(import_id) AS changed_by
            FROM label_changes JOIN imports USING (import_id)
            WHERE import_id > $id AND table_name = $table GROUP BY id
        )
        SELECT id, previous_label, changed_by FROM mine LEFT JOIN later USING (id)
        """,
        id=import_id,
        table=scratch.table,
    )
    if later := changes["changed_by"].drop_null():
        raise BotsieveError(f"Import {later[0]} changed the same labels again. Take it back first.")
    scratch.database.register("changes", changes)
    scratch.database.execute(
        f"""
        CREATE TABLE relabelled AS
        SELECT id, part, previous_label AS label
        FROM changes JOIN stored ON id = {TABLES[scratch.table].id_column} WHERE import_id < $id
        """,
        {"id": import_id},
    )


def _drop_kept_columns(scratch: Scratch, report: ImportReport) -> list[str]:
    """The table for `rewrite`, if the import alone gave earlier clicks a kept column."""
    names = scratch.snapshot.value(
        """
        SELECT list(name) FROM (
            SELECT name FROM own_columns SEMI JOIN live_imports USING (import_id)
            GROUP BY name HAVING bool_and(import_id = $id)
        )
        """,
        id=report.import_id,
    )
    if not (names and report.completed):
        return []
    scratch.database.execute(
        """
        CREATE TABLE unkept AS
        SELECT click_id AS id, part, nullif(
            map_from_entries([e FOR e IN map_entries(own) IF NOT list_contains($names, e.key)]),
            MAP {}
        ) AS own
        FROM stored WHERE import_id <> $id AND list_has_any(map_keys(own), $names)
        """,
        {"names": names, "id": report.import_id},
    )
    return ["unkept"]


def _overlaps(snapshot: Snapshot, report: ImportReport) -> list[str]:
    loaded = {each.table for each in report.by_table if each.loaded}
    overlapping = [
        str(past.report.import_id)
        for past in reversed(past_imports(snapshot))
        if past.report.import_id > report.import_id
        and any(each.duplicates and each.table in loaded for each in past.report.by_table)
        and not past.taken_back_at
    ]
    return [
        "Later imports left out rows that were here already. To get those rows back, "
        f"import their files again: import {', '.join(overlapping)}."
    ] * bool(overlapping)
