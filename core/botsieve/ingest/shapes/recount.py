"""Judge the stored lines of servers' logs again, under other settings, with no need of the files.

A click keeps its id, and its line stays in `requests`, so any count can be taken back by another.
"""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

from botsieve.columns.tags import tagged_url, tags_in
from botsieve.errors import BotsieveError
from botsieve.ingest.fields.log_lines import judge_lines
from botsieve.ingest.fields.urls import Urls
from botsieve.ingest.history import scores_of
from botsieve.ingest.settings import ImportSettings
from botsieve.ingest.vectors import plain, tally
from botsieve.progress import Progress, silent
from botsieve.wording import counted
from botsieve.workspace import Part, Period, Snapshot, Workspace
from botsieve.workspace.jobs import job

LOG_LINES = """(
    FROM requests WHERE click_import_id IN (SELECT import_id FROM live_imports) AND ip IS NOT NULL
)"""
_LINES_AT_ONCE = 1_000_000
_NAMED = ("store", "product", "category", "top_category")
_TARGETS = ("offer_id", *(f"{target}_{part}" for target in _NAMED for part in ("id", "name")))
# What a recount rests on, besides the files that it replaces.
_STANDING = """
    SELECT (SELECT max(decision_id) FROM decisions), (SELECT list(month) FROM live_closings),
        (SELECT value FROM settings WHERE section = 'import'),
        (SELECT list(path ORDER BY path) FROM parts WHERE table_name IN ('clicks', 'requests'))
"""


@dataclass
class Effect:
    """On the months that are open and have lines of a log."""

    before: int = 0
    added: int = 0
    removed: Counter[str] = field(default_factory=Counter)
    """By the cause for which they are no clicks."""
    moved: int = 0
    """Clicks that get another store, product or category."""
    held: int = 0
    """No clicks any more, but decided or imported as spam, and so left in place."""
    stores: Counter[str] = field(default_factory=Counter)
    """The clicks that each store gains or loses."""
    months: list[str] = field(default_factory=list)
    """Those that change."""
    closed_months: list[str] = field(default_factory=list)

    @property
    def after(self) -> int:
        return self.before + self.added - self.removed.total()

    @property
    def notes(self) -> list[str]:
        notes = [f"Now clicks: {self.added:,}."] * bool(self.added)
        notes += [f"No longer clicks, {n:,}: {cause}." for cause, n in self.removed.most_common()]
        if self.moved:
            notes.append(f"Filed under another name: {counted(self.moved, 'click')}.")
        if self.held:
            notes.append(
                f"Left in place, since they are decided or were imported as spam: {self.held:,}."
            )
        if self.closed_months:
            notes.append(f"Closed, and left as billed: {', '.join(self.closed_months)}.")
        return notes

    def __str__(self) -> str:
        counts = f"Clicks: {self.before:,} before, {self.after:,} after."
        return "\n".join([counts if self.months else "No stored click changes.", *self.notes])


def preview_recount(workspace: Workspace, settings: ImportSettings) -> Effect:
    """What `recount` would do."""
    snapshot, effect = workspace.read(), Effect()
    for month in _open_months(snapshot, effect):
        _changes(snapshot, month, settings, effect)
    return effect


@job("count clicks again")
def recount(
    workspace: Workspace, settings: ImportSettings, *, progress: Progress = silent
) -> Effect:
    """Save the settings for later imports, and bring the open months' clicks in line with them.

    The months that change lose their scores. No decision is touched.
    """
    workspace.require("count clicks again")
    progress(0, "Waiting for imports")
    with workspace.turn("import"):
        snapshot, effect = workspace.read(), Effect()
        months, new, old = _open_months(snapshot, effect), list[Part](), list[Part]()
        for number, month in enumerate(months):
            progress(number / len(months), f"Counting {month}")
            changes = _changes(snapshot, month, settings, effect)
            for part in snapshot.parts("clicks", snapshot.period(month)):
                if (rows := _changed_rows(snapshot, part, changes)) is not None:
                    old.append(part)
                    new += [workspace.stage("clicks", month, rows, part.tag)] if len(rows) else []
            for import_id, rows in _added_rows(snapshot, month, changes):
                new.append(workspace.stage("clicks", month, rows, str(import_id)))
        with workspace.write("count clicks again") as change:
            if change.rows(_STANDING) != snapshot.rows(_STANDING):
                raise BotsieveError("Someone changed or decided something meanwhile. Try again.")
            scores = scores_of(change, snapshot, "clicks", effect.months)
            change.list_parts(new, replacing={*old, *scores})
            change.save_settings(settings)
            change.summary = " ".join([*_choice(settings), *str(effect).splitlines()])
    return effect


def _choice(settings: ImportSettings) -> list[str]:
    shapes = {"Clicks": settings.click_shapes, "No clicks": settings.skipped_shapes}
    others = "Other pages count." if settings.other_pages_count else "Other pages do not count."
    return [*(f"{title}: {', '.join(them)}." for title, them in shapes.items() if them), others]


def _open_months(snapshot: Snapshot, effect: Effect) -> list[str]:
    closed = {month for (month,) in snapshot.rows("SELECT month FROM live_closings")}
    months = [
        month
        for month in snapshot.months("requests")
        if snapshot.value(
            f"SELECT EXISTS (FROM {LOG_LINES} WHERE time >= $start AND time < $end)",
            **snapshot.period(month).bounds,
        )
    ]
    effect.closed_months = [month for month in months if month in closed]
    return [month for month in months if month not in closed]


def _changes(snapshot: Snapshot, month: str, settings: ImportSettings, effect: Effect) -> pa.Table:
    """The month's clicks to add, remove, hold or move, which are also entered in `effect`."""
    period = snapshot.period(month)
    lines = sum(part.rows for part in snapshot.parts("requests", period))
    count = math.ceil(lines / _LINES_AT_ONCE)
    edges = [period.start + (period.end - period.start) * n / count for n in range(count + 1)]
    stretches = (_changes_in(snapshot, Period(*edges[n : n + 2]), settings) for n in range(count))
    changes = pa.concat_tables(stretch for stretch in stretches if stretch is not None)

    kinds = tally(changes["change"])
    effect.before += sum(part.rows for part in snapshot.parts("clicks") if part.month == month)
    effect.added += kinds["add"]
    effect.moved += kinds["move"]
    effect.held += kinds["hold"]
    effect.removed += tally(changes.filter(pc.field("change") == "remove")["skipped"])
    gaining, losing = (pc.field("change").isin(["move", kind]) for kind in ("add", "remove"))
    effect.stores.update(tally(changes.filter(gaining)["store_id"]))
    effect.stores.subtract(tally(changes.filter(losing)["old_store_id"]))
    effect.months += [month] * (len(changes) > kinds["hold"])
    return changes


def _changes_in(snapshot: Snapshot, period: Period, settings: ImportSettings) -> pa.Table | None:
    lines = snapshot.arrow(
        f"""
        SELECT request_id, click_id, time, url, method, status, request_type FROM {LOG_LINES}
        WHERE time >= $start AND time < $end
        """,
        **period.bounds,
    )
    if not len(lines):
        return None
    columns = {name: lines[name].combine_chunks() for name in lines.column_names}
    judged = judge_lines(Urls(columns["url"]), columns, settings)
    verdicts = {name: columns[name] for name in ("request_id", "click_id", "time")}
    verdicts |= {name: plain(judged.targets[name]) for name in _TARGETS}
    differs = " OR ".join(f"line.{name} IS DISTINCT FROM click.{name}" for name in _TARGETS)
    return snapshot.arrow(
        f"""
        -- Lines of two files can share an id: a HEAD in one, and its GET in the next.
        WITH line AS (
            FROM verdicts
            QUALIFY row_number() OVER (PARTITION BY click_id ORDER BY skipped NULLS FIRST) = 1
        ),
        click AS (FROM clicks WHERE time >= $start AND time < $end),
        decided AS (SELECT click_id FROM click_verdicts WHERE time >= $start AND time < $end)
        SELECT line.*, click.store_id AS old_store_id,
            CASE
                WHEN click.click_id IS NULL THEN if(skipped IS NULL, 'add', NULL)
                WHEN skipped IS NULL THEN if({differs}, 'move', NULL)
                WHEN label = 1 OR decided.click_id IS NOT NULL THEN 'hold'
                ELSE 'remove'
            END AS change
        FROM line
            LEFT JOIN click ON click.click_id = line.click_id
            LEFT JOIN decided ON decided.click_id = line.click_id
        WHERE change IS NOT NULL
        """,
        verdicts=pa.table(verdicts | {"skipped": judged.skipped}),
        **period.bounds,
    )


def _changed_rows(snapshot: Snapshot, part: Part, changes: pa.Table) -> pa.Table | None:
    """A stored file's rows as they are to be, or None if it stays as it is."""
    rows = """
        read_parquet($file, hive_partitioning = false) AS old
        LEFT JOIN (FROM changes WHERE change IN ('move', 'remove')) AS new USING (click_id)
    """
    given = {"file": str(snapshot.root / part.path), "changes": changes}
    if not snapshot.value(f"SELECT count(change) FROM {rows}", **given):
        return None
    targets = ", ".join(f"if(change = 'move', new.{n}, old.{n}) AS {n}" for n in _TARGETS)
    return snapshot.arrow(
        f"""
        SELECT old.* REPLACE ({targets}) FROM {rows}
        WHERE change IS DISTINCT FROM 'remove' ORDER BY old.time, click_id
        """,
        **given,
    )


def _added_rows(
    snapshot: Snapshot, month: str, changes: pa.Table
) -> Iterator[tuple[int, pa.Table]]:
    """By the import that read them, so that they go if it is taken back."""
    own = {
        "user_id": "nullif(user_id, ip)",  # a request with no user has its address there
        "status": "if(status < 600, status, NULL)",
        "import_id": "click_import_id",
        "price": "NULL",
        "own": "NULL",
    }
    own |= {name: f"new.{name}" for name in _TARGETS}
    own |= tags_in(tagged_url("line.url", "line.referrer"))
    columns = ", ".join(
        f'{own.get(name, f"line.{name}")} AS "{name}"' for name in snapshot.columns("clicks")
    )
    rows = snapshot.arrow(
        f"""
        SELECT {columns} FROM {LOG_LINES} AS line JOIN changes AS new USING (request_id)
        WHERE change = 'add' AND line.time >= $start AND line.time < $end
        ORDER BY line.time, line.click_id
        """,
        changes=changes,
        **snapshot.period(month).bounds,
    )
    for import_id in rows["import_id"].unique().to_pylist():
        yield import_id, rows.filter(pc.field("import_id") == import_id)
