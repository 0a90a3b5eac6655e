"""Requests are shared out by user, a week at a time.

Workers read each file once and deal its rows into hands. A hand is some of the very batches that
one machine would score in turn, so even the wording of the reasons comes out the same.
"""

import math
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date
from itertools import chain
from pathlib import Path

import duckdb
import pandas as pd
import pyarrow as pa

from botsieve.behaviour.users import signals_of_users
from botsieve.cluster.logs import Borrowed, Log
from botsieve.cluster.workers import Cluster, Result
from botsieve.models.cards import Model, ModelCard
from botsieve.models.registry import model_of
from botsieve.models.users.judging import Groups
from botsieve.models.users.scoring import score_week
from botsieve.users import batches
from botsieve.users.linking import pieces
from botsieve.users.measures import visits
from botsieve.users.measures.visits import Norms
from botsieve.users.weeks import week_period
from botsieve.workspace import Period, Snapshot
from botsieve.workspace.storage.catalogue import literal
from botsieve.workspace.storage.swap import scratch_folder

_MOST_BATCHES_A_HAND = 20
_MOST_ROWS_A_DEALER = 10_000_000
_WEEK = "FROM requests WHERE time >= $start AND time < $end"


@dataclass(frozen=True)
class Hand:
    """All that some users requested in a week, and what scoring them needs to know of the rest."""

    root: Path
    files: list[str]
    monday: date
    zone: str
    norms: Norms
    batches: int
    """In the whole week."""
    groups: Groups | None = None

    def open(self) -> Snapshot:
        return Borrowed(self.root, "requests", self.files)

    def scores(self, card: ModelCard) -> list[pa.Table]:
        model = model_of(self.root, card)
        with self.open().cursor() as cursor:
            rest = self.norms, self.batches, self.groups
            return list(score_week(cursor, model, self.monday, self.zone, *rest))

    def read(self, step: Callable[..., Result], *arguments: object) -> Result:
        """`step(cursor, week, *arguments)` on the hand's requests."""
        with self.open().cursor() as cursor:
            return step(cursor, week_period(self.monday, self.zone), *arguments)


def score_week_on(
    cluster: Cluster, snapshot: Snapshot, model: Model, monday: date
) -> Iterator[pa.Table]:
    """`score_stored_week`, on the workers."""
    log = Log.stored(snapshot, "requests")
    with dealt(cluster, log, monday, snapshot.site.time_zone, model.card) as hands:
        for scores in cluster.run(Hand.scores, [(hand, model.card) for hand in hands]):
            yield from scores


@contextmanager
def dealt(
    cluster: Cluster, log: Log, monday: date, zone: str, card: ModelCard
) -> Iterator[list[Hand]]:
    """The hands of a week with requests. Their files are deleted afterwards."""
    week = week_period(monday, zone)
    log = log.during(week)
    dealers = min(len(log.parts), max(cluster.width, math.ceil(log.rows / _MOST_ROWS_A_DEALER)))
    piles = [(log.only(log.parts[n::dealers]), week) for n in range(dealers)]
    requests = sum(cluster.run(_count, piles))
    in_all = math.ceil(requests / batches.BATCH_REQUESTS)
    hands = max(cluster.width, math.ceil(in_all / _MOST_BATCHES_A_HAND))
    sampled = visits.NORM_REQUESTS / requests

    with scratch_folder(cluster.scratch) as folder:
        files, samples = defaultdict[str, list[str]](list), []
        tasks = [(*pile, f"hash(user_id) % {in_all} % {hands}", sampled, folder) for pile in piles]
        for written, sample in cluster.run(_deal, tasks):
            samples.append(sample)
            for file in written:
                files[file.parent.name].append(str(file))
        # These are the users whom `Norms.of` would pick from the whole week, so it keeps them all.
        with duckdb.connect() as database:
            norms = Norms.of(database.register("requests", pa.concat_tables(samples)), week)
        if norms.signals is not None:  # crowds show only in the whole week
            [signals] = cluster.run(_signals, [(log, week)])
            norms = replace(norms, signals=signals)
        held = [Hand(log.root, files[hand], monday, zone, norms, in_all) for hand in sorted(files)]
        groups = _groups(cluster, held, week, card, folder)
        yield [replace(hand, groups=groups) for hand in held]


def _groups(
    cluster: Cluster, hands: list[Hand], week: Period, card: ModelCard, folder: Path
) -> Groups:
    """`Groups.of_week`: the light users are dealt out once more, by when and where they start."""
    plan = pieces.packed(cluster.run(Hand.read, [(hand, pieces.starts) for hand in hands]))
    written = cluster.run(_write_pieces, [(hand, plan, folder) for hand in hands if len(plan)])
    searches = [(files,) for files in pieces.by_piece(chain.from_iterable(written))]
    members = pieces.named_groups(cluster.run(_members, searches), week)
    tasks = [(hand, batches.joined_batch, members) for hand in hands if len(members)]
    joined = pa.concat_tables(cluster.run(Hand.read, tasks)) if tasks else None
    [groups] = cluster.run(_flagged, [(members, joined, hands[0], card)])
    return groups


def _write_pieces(hand: Hand, plan: pd.DataFrame, folder: Path) -> list[Path]:
    return hand.read(pieces.write_pieces, plan, folder / uuid.uuid4().hex)


def _members(files: list[str]) -> pd.DataFrame:
    return pieces.members_in(pieces.read_piece(files))


def _flagged(members: pd.DataFrame, joined: pa.Table | None, hand: Hand, card: ModelCard) -> Groups:
    return Groups.flagged(members, joined, model_of(hand.root, card), hand.norms)


def _count(log: Log, week: Period) -> int:
    with log.open().cursor() as cursor:
        return batches.request_count(cursor, week)


def _signals(log: Log, week: Period) -> pd.DataFrame | None:
    with log.open().cursor() as cursor:
        return signals_of_users(cursor, week)


def _deal(
    log: Log, week: Period, hand: str, sampled: float, folder: Path
) -> tuple[list[Path], pa.Table]:
    """A file or more for each hand, and the requests of the users who set the week's norms."""
    snapshot, own = log.open(), folder / uuid.uuid4().hex
    snapshot.rows(
        f"""
        COPY (SELECT *, {hand} AS hand {_WEEK})
        TO {literal(own)} (FORMAT parquet, PARTITION_BY hand)
        """,
        **week.bounds,
    )
    sample = snapshot.arrow(f"{_WEEK} AND hash(user_id) / 2 ** 64 <= {sampled}", **week.bounds)
    return sorted(own.glob("*/*.parquet")), sample
