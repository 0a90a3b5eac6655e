"""Erase people, by name or by age, from every table and file, as one step.

Clicks keep their ids, stores and amounts, so no bill changes. Requests and trails are deleted.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from botsieve.errors import BotsieveError
from botsieve.filters.addresses import address_of
from botsieve.ingest.fields.addresses import canonical_address
from botsieve.progress import Progress, portion, silent
from botsieve.upkeep.digests import names_behind, unknown_among
from botsieve.upkeep.exclusive_access import exclusive_access
from botsieve.upkeep.inventory import SEARCHED_FILES, Table, tables, temporary_files, unknown_files
from botsieve.upkeep.redaction import Redacted, Redaction
from botsieve.wording import counted
from botsieve.workspace import Part, Snapshot, Transaction, Workspace
from botsieve.workspace.jobs import job
from botsieve.workspace.keys import workspace_key
from botsieve.workspace.period import local_time, midnight, now
from botsieve.workspace.privacy import (
    ERASURES,
    ERASURES_FILE,
    Erasure,
    PrivacySettings,
    past_erasures,
)
from botsieve.workspace.storage import catalogue
from botsieve.workspace.storage.checksums import update_checksums
from botsieve.workspace.storage.copies import SAFETY_COPIES
from botsieve.workspace.storage.disk import needing_room
from botsieve.workspace.storage.parts import unlisted_files
from botsieve.workspace.storage.swap import Swap, swapping

NOBODY_FOUND = "Nothing was erased: no row has that address or user id."
"""How the result begins of an erasure that changed nothing."""
_SPELLING = "Check the spelling: capitals count in a user id."
_REWORDED = "reworded"


@dataclass(frozen=True)
class Erased:
    what: str
    rows: Counter[str]
    """How many of the person's own were changed or deleted in each table."""
    remarks: Sequence[str] = ()
    reworded: int = 0
    """Other people's rows, notes and the like, from which the name was struck."""
    carried_out: bool = True

    @property
    def summary(self) -> str:
        clicks, requests = self.rows["clicks"], self.rows["requests"]
        if not self.carried_out:
            return NOBODY_FOUND
        if not self.rows.total() + self.reworded:
            return f"Erased {self.what}: no row was found."
        return (
            f"Erased {self.what}: {counted(clicks, 'click')}, {counted(requests, 'request')} and "
            f"{counted(self.rows.total() - clicks - requests, 'other row')}."
            + f" Reworded {counted(self.reworded, 'row')} that only named them."
            * bool(self.reworded)
        )

    def __str__(self) -> str:
        return "\n".join([self.summary, *self.remarks])


def erase(
    workspace: Workspace,
    *,
    ips: Iterable[str] = (),
    user_ids: Iterable[str] = (),
    even_if_unknown: bool = False,
    progress: Progress = silent,
) -> Erased:
    """Remove these addresses and users. It outranks a closed month, and cannot be undone.

    Where the workspace has none of them, nothing changes. `even_if_unknown` records the erasure
    all the same, so that imports and restores leave them out.
    """
    workspace.require("erase")
    names = typed_names(ips, user_ids)
    key = workspace_key(workspace.path)
    erasure = Erasure(digests=sorted(map(key.digest, names)))
    names |= set(map(key.pseudonym, names))
    return _erase(workspace, [erasure], names, progress, only_known=not even_if_unknown)


def digests_of(workspace: Workspace, ips: Iterable[str], user_ids: Iterable[str]) -> list[str]:
    return sorted(map(workspace_key(workspace.path).digest, typed_names(ips, user_ids)))


@job("erase")
def erase_digests(
    workspace: Workspace, digests: list[str], *, progress: Progress = silent
) -> Erased:
    """`erase` as a job, whose arguments are written to a file and so must name nobody."""
    workspace.require("erase")
    return apply_erasures(workspace, [Erasure(digests=digests)], progress, only_known=True)


@job("erase")
def apply_retention(workspace: Workspace, *, progress: Progress = silent) -> str:
    """Erase everyone from the months that are older than the setting allows."""
    workspace.require("erase")
    snapshot = workspace.read()
    if not (before := retention_limit(snapshot)):
        return "Personal data is kept for good. To limit that, set privacy.keep_months."
    if not Redaction(snapshot, (), before).finds_rows:
        return f"Nothing personal is left from before {_day(snapshot, before)}."
    return str(_erase(workspace, [Erasure(before=before)], set(), progress))


def retention_limit(snapshot: Snapshot) -> datetime | None:
    """The start of the oldest month that is kept. None where all are."""
    if not (months := snapshot.settings(PrivacySettings).keep_months):
        return None
    today = local_time(now(), snapshot.site.time_zone).date()
    year, month = divmod(today.year * 12 + today.month - 1 - months, 12)
    return midnight(today.replace(year, month + 1, 1), snapshot.site.time_zone)


def apply_erasures(
    workspace: Workspace, erasures: Sequence[Erasure], progress: Progress, only_known: bool = False
) -> Erased:
    """Erase whom the records' digests stand for."""
    return _erase(workspace, erasures, None, progress, only_known=only_known)


def typed_names(ips: Iterable[str], user_ids: Iterable[str]) -> set[str]:
    """As logs are stored. A log that names no users has addresses for them."""
    users = {user.strip() for user in user_ids}
    as_addresses = {canonical_address(user) or user for user in users if set(user) & set(".:")}
    names = {*map(address_of, ips), *users, *as_addresses}
    if not names or "" in names:
        raise BotsieveError("Name whom to erase, by an address or a user id.")
    return names


@dataclass(frozen=True)
class _Rewritten:
    new: Part
    redacted: Redacted


def _erase(
    workspace: Workspace,
    erasures: Sequence[Erasure],
    names: Collection[str] | None,
    progress: Progress,
    *,
    only_known: bool = False,
) -> Erased:
    """Without `names`, they are looked for by their digests."""
    root = workspace.path
    digests = {digest for erasure in erasures for digest in erasure.digests}
    before = max((erasure.before for erasure in erasures if erasure.before), default=None)
    progress(0, "Waiting for imports and scoring to end")
    with needing_room(root), exclusive_access(workspace), swapping(root) as swap:
        snapshot = workspace.read()
        progress(0, "Looking for those who are to be erased")
        if names is None:
            names = names_behind(snapshot, digests) if digests else set()
        unknown = unknown_among(snapshot, digests, names) if only_known else 0
        if only_known and unknown == len(digests):
            return Erased("nobody", Counter(), [_SPELLING], carried_out=False)
        redaction = Redaction(snapshot, names, before)
        searched = _redact_parts(workspace, redaction, {}, portion(progress, 0, 0.95))
        what, remarks = _what(snapshot, erasures, before), _remarks(snapshot, redaction)
        if unknown:
            remarks.insert(0, f"{unknown:,} of the {len(digests):,} matched no row. {_SPELLING}")
        outdated = _redact_files(swap, redaction)
        record = ERASURES.dump_json([*past_erasures(root), *erasures], indent=1)
        swap.replacement(root / ERASURES_FILE).write_bytes(record)

        progress(0.95, "Rewriting decisions and the audit trail")
        with workspace.turn("decisions"):  # analysts have gone on deciding until now
            searched = _redact_parts(workspace, redaction, searched, silent)
            with workspace.turn("catalogue"), catalogue.copy_to_memory(root) as database:
                change = Transaction(root, database, workspace.actor)
                rows = _redact_catalogue(change, redaction) + _relist(change, searched)
                erased = Erased(what, rows, remarks, reworded=rows.pop(_REWORDED, 0))
                change.summary = erased.summary
                change.record("erase")
                update_checksums(database, root, swap.new)
                unlisted = unlisted_files(root, change.listed_paths())
                catalogue.replace(swap, database, [*unlisted, *temporary_files(root), *outdated])
    return erased


def _redact_parts(
    workspace: Workspace,
    redaction: Redaction,
    known: Mapping[Part, _Rewritten | None],
    progress: Progress,
) -> dict[Part, _Rewritten | None]:
    """Every listed part, with its replacement if it needs one. The `known` are not read again."""
    snapshot = workspace.read()

    def rewritten(table: Table, part: Part) -> _Rewritten | None:
        file = catalogue.literal(workspace.path / part.path)
        with snapshot.cursor() as cursor:
            source = f"read_parquet({file}, hive_partitioning = false)"
            if not (redacted := redaction.apply(cursor, table, source)).changed:
                return None
            new = workspace.stage(table.name, part.month, cursor.sql(redacted.query), part.tag)
            return _Rewritten(new, redacted)

    parts = [(table, part) for table in tables(snapshot) for part in snapshot.parts(table.name)]
    searched = {}
    for done, (table, part) in enumerate(parts):
        progress(done / len(parts), f"Searching {table.name.replace('_', ' ')}")
        searched[part] = known[part] if part in known else rewritten(table, part)
    return searched


def _relist(change: Transaction, searched: Mapping[Part, _Rewritten | None]) -> Counter[str]:
    rewritten = {old: result for old, result in searched.items() if result}
    change.list_parts([r.new for r in rewritten.values() if r.new.rows], replacing=rewritten)
    rows = Counter[str]()
    for old, result in rewritten.items():
        rows += _counts(old.table_name, result.redacted)
    return rows


def _redact_catalogue(change: Transaction, redaction: Redaction) -> Counter[str]:
    rows = Counter[str]()
    with change.cursor() as database:
        for table in (table for table in tables(change) if not table.bulk):
            if (redacted := redaction.apply(database, table, table.name)).changed:
                database.execute(
                    f"""
                    CREATE OR REPLACE TEMP TABLE redacted AS {redacted.query};
                    DELETE FROM {table.name};
                    INSERT INTO {table.name} FROM redacted
                    """
                )
                rows += _counts(table.name, redacted)
    return rows


def _counts(table: str, redacted: Redacted) -> Counter[str]:
    return Counter({table: redacted.changed - redacted.reworded, _REWORDED: redacted.reworded})


def _redact_files(swap: Swap, redaction: Redaction) -> list[Path]:
    """Reword models' vocabularies and jobs' reports. Returns the jobs' files that are too old."""
    outdated = []
    for file in (file for pattern in SEARCHED_FILES for file in swap.root.glob(pattern)):
        written = datetime.fromtimestamp(file.stat().st_mtime, UTC).replace(tzinfo=None)
        if file.parent.name == "jobs" and redaction.before and written < redaction.before:
            outdated.append(file)
            continue
        text = file.read_bytes().decode(errors="replace")
        mentions = redaction.mentions
        redacted = mentions.redact_json(text) if file.suffix == ".json" else mentions.redact(text)
        if redacted != text:
            swap.replacement(file).write_bytes(redacted.encode())
    return outdated


def _what(snapshot: Snapshot, erasures: Sequence[Erasure], before: datetime | None) -> str:
    names = len({digest for erasure in erasures for digest in erasure.digests})
    by_name = "1 address or user id" if names == 1 else f"{names:,} addresses and user ids"
    by_age = [f"personal data from before {_day(snapshot, before)}"] if before else []
    return " and ".join([by_name] * bool(names) + by_age)


def _remarks(snapshot: Snapshot, redaction: Redaction) -> list[str]:
    """What the person who erases should know of, or must see to."""
    remarks = [
        f"The settings of {section} still name them: change those yourself."
        for section, value in snapshot.rows("FROM settings")
        if redaction.mentions.redact_json(value) != value
    ]
    if any(snapshot.root.glob(f"{SAFETY_COPIES}/*")):
        remarks.append("The safety copies from earlier upgrades and restores were deleted.")
    if unknown := unknown_files(snapshot.root):
        remarks.append(f"Not Botsieve's own files, so not searched: {', '.join(unknown[:10])}.")
    return remarks


def _day(snapshot: Snapshot, instant: datetime) -> str:
    return f"{local_time(instant, snapshot.site.time_zone):%Y-%m-%d}"
