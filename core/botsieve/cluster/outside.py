"""Score logs that stay outside the workspace, and store an extract of them.

A month of clicks or a week of requests is one piece. Each piece takes the place of its earlier
extract in one transaction, so a stopped run keeps the pieces that it finished.
"""

from dataclasses import dataclass
from datetime import date
from pathlib import Path

import pyarrow as pa

from botsieve.cluster.adoption import adopt_model
from botsieve.cluster.cleaning import Cleaned, clean
from botsieve.cluster.click_extract import extract_clicks, with_decided
from botsieve.cluster.extract import Extract
from botsieve.cluster.user_extract import extract_users
from botsieve.cluster.workers import connect
from botsieve.errors import BotsieveError
from botsieve.ingest.options import ImportOptions, TableName
from botsieve.ingest.sources.files import Paths, find_in_buckets_too
from botsieve.models.cards import ModelCard, Subject
from botsieve.models.registry import active_card
from botsieve.progress import Progress, portion, silent
from botsieve.review.standing import apply_standing
from botsieve.users.weeks import monday_of, week_period
from botsieve.workspace import Part, Period, Snapshot, Workspace
from botsieve.workspace.extracts import daily_totals, extract_note, holds_extract
from botsieve.workspace.period import midnight


@dataclass(frozen=True)
class _Piece:
    table: TableName
    first_day: date
    zone: str

    @classmethod
    def around(cls, table: TableName, day: date, zone: str) -> "_Piece":
        return cls(table, day.replace(day=1) if table == "clicks" else monday_of(day), zone)

    @property
    def month(self) -> str:
        return f"{self.first_day:%Y-%m}"

    @property
    def name(self) -> str:
        """Also the tag of its files."""
        return self.month if self.table == "clicks" else f"Week of {self.first_day}"

    @property
    def period(self) -> Period:
        if self.table == "clicks":
            return Period.of_month(self.month, self.zone)
        return week_period(self.first_day, self.zone)

    def holds(self, day: date) -> bool:
        return self == self.around(self.table, day, self.zone)


def score_logs(
    workspace: Workspace,
    subject: Subject,
    scheduler: str,
    paths: Paths,
    month: str | None = None,
    *,
    options: ImportOptions | None = None,
    model_from: Path | None = None,
    scratch: Path | None = None,
    progress: Progress = silent,
) -> str:
    """Score files, folders or glob patterns that the workers see, and say what came back.

    With a month, the rest of the logs serve only as its margins. `model_from` is a workspace
    whose active model is copied to this one first.
    """
    workspace.require("score logs")
    table: TableName = "clicks" if subject == "clicks" else "requests"
    files = _partitions(paths)
    progress(0, "Waiting for imports")
    with workspace.turn("import"):
        snapshot = workspace.read()
        scope = snapshot.period(month)
        _refuse_whole_logs(snapshot)
        if model_from:
            adopt_model(workspace, model_from, subject)
        card = active_card(workspace, subject)
        with connect(scheduler, workspace.path, scratch) as cluster:
            reading = portion(progress, 0, 0.5)
            cleaned = clean(cluster, snapshot, table, files, options or ImportOptions(), reading)
            pieces, lines = _pieces(snapshot, cleaned, table, scope), [str(cleaned)]
            if not pieces:
                raise BotsieveError(f"These logs have no {table}{f' in {month}' * bool(month)}.")
            for done, piece in enumerate(pieces):
                progress(0.5 + done / len(pieces) / 2, f"Scoring: {piece.name}")
                inputs = cluster, workspace.read(), cleaned.log, card
                if table == "clicks":
                    extract = extract_clicks(*inputs, piece.month)
                else:
                    extract = extract_users(*inputs, piece.first_day)
                _store(workspace, piece, extract, cleaned, card)
                lines.append(f"{piece.name}: {extract.outcome}.")
    if table == "clicks":
        apply_standing(workspace, month)
    if card.starter:
        lines.append("The starter model has seen only simulated data: check its flags with care.")
    return "\n".join([*lines, f"{extract_note(workspace.read())}."])


def _partitions(paths: Paths) -> list[Path | str]:
    """Spark, Hive and Dask leave markers such as _SUCCESS and _metadata beside the data."""
    found = (f.resolve() if isinstance(f, Path) else f.url for f in find_in_buckets_too(paths))
    if files := [file for file in found if not Path(file).name.startswith("_")]:
        return files
    raise BotsieveError("Found only files whose names begin with _, which hold no rows.")


def _refuse_whole_logs(snapshot: Snapshot) -> None:
    if snapshot.holds_traffic() and not holds_extract(snapshot):
        raise BotsieveError(
            "This workspace holds imported logs, and an extract never mixes with those. Use "
            f"another workspace, with --model-from {snapshot.root} to score with this one's model."
        )


def _pieces(snapshot: Snapshot, cleaned: Cleaned, table: TableName, scope: Period) -> list[_Piece]:
    """Those that touch the scope, once it is certain that each may replace what is stored."""
    zone, earlier_days = snapshot.site.time_zone, set[date]()
    if cleaned.days and holds_extract(snapshot):
        earlier_days = set(daily_totals(snapshot, table)["day"].dt.date)
        if cleaned.simulated != snapshot.simulated:
            raise BotsieveError("Simulated logs and your own never share a workspace. Use another.")
    found = dict.fromkeys(_Piece.around(table, day, zone) for day in sorted(cleaned.days))
    pieces = [p for p in found if p.period.start < scope.end and p.period.end > scope.start]
    for day in sorted(earlier_days - set(cleaned.days)):
        if (piece := _Piece.around(table, day, zone)) in pieces:
            raise BotsieveError(
                f"{piece.name} was scored before with {table} of {day}, which these logs lack. "
                "Give its other files too, or choose a month with --month."
            )
    return pieces


def _store(
    workspace: Workspace, piece: _Piece, extract: Extract, cleaned: Cleaned, card: ModelCard
) -> None:
    days = sorted(filter(piece.holds, cleaned.days))
    totals = {
        "table_name": [piece.table] * len(days),
        "time": [midnight(day, piece.zone) for day in days],
        "rows": [cleaned.days[day] for day in days],
    }
    tables = extract.scores | {"log_totals": pa.table(totals)}
    parts = [workspace.stage(name, piece.month, rows, piece.name) for name, rows in tables.items()]
    with workspace.turn("decisions"):  # none may be made on a click that is about to go
        parts += _staged_events(workspace, piece, extract.events)
        with workspace.write("score logs") as change:
            stored = [part for name in (piece.table, *tables) for part in change.parts(name)]
            change.list_parts(parts, replacing=[part for part in stored if part.tag == piece.name])
            import_id = cleaned.reports[0].import_id
            if change.next_id("imports", "import_id") == import_id:
                change.insert(
                    "imports",
                    import_id=import_id,
                    table_name=piece.table,
                    imported_at=change.at,
                    imported_by=change.actor,
                    simulated=cleaned.simulated,
                )
            change.summary = f"{piece.name}, on a cluster with {card.model_id}: {extract.outcome}"


def _staged_events(workspace: Workspace, piece: _Piece, events: pa.Table) -> list[Part]:
    """A week may lie in two months."""
    snapshot, parts = workspace.read(), []
    if piece.table == "clicks":
        events = with_decided(snapshot, events, piece.period)
    for (month,) in snapshot.rows("SELECT DISTINCT month_of(time) FROM events", events=events):
        rows = snapshot.arrow("FROM events WHERE month_of(time) = $m", events=events, m=month)
        parts.append(workspace.stage(piece.table, month, rows, piece.name))
    return parts
