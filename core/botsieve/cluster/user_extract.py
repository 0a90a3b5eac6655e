"""Score a week of outside requests, and bring back its flagged users and a few ordinary ones."""

import math
from datetime import date

import pyarrow as pa

from botsieve.cluster.extract import Extract
from botsieve.cluster.logs import Log
from botsieve.cluster.users import Hand, dealt
from botsieve.cluster.workers import Cluster
from botsieve.models.cards import ModelCard
from botsieve.models.users.explaining import FEWEST_REQUESTS_OF_A_PEER
from botsieve.review.lists import deny_list
from botsieve.wording import counted
from botsieve.workspace import Snapshot

ORDINARY_USERS = 500
"""About so many come back each week, for explanations and trails to be compared with."""


def extract_users(
    cluster: Cluster, snapshot: Snapshot, log: Log, card: ModelCard, monday: date
) -> Extract:
    decided = snapshot.rows("SELECT user_id FROM decided_users WHERE period_start = $w", w=monday)
    denied = [e.value for e in deny_list(snapshot).entries if e.scope in ("user", "address")]
    named = [*(user_id for (user_id,) in decided), *denied]
    with dealt(cluster, log, monday, snapshot.site.time_zone, card) as hands:
        ordinary = math.ceil(ORDINARY_USERS / len(hands))
        kept = list(cluster.run(_keep, [(hand, card, named, ordinary) for hand in hands]))
    requests = pa.concat_tables(requests for requests, *_ in kept)
    scores = pa.concat_tables(scores for _, scores, _ in kept)
    users, flagged = sum(users for *_, users in kept), sum(scores["flagged"].to_pylist())
    return Extract(
        requests.sort_by("time"),
        {"user_scores": scores},
        f"{counted(users, 'user')} scored, {flagged:,} flagged",
    )


def _keep(
    hand: Hand, card: ModelCard, named: list[str], ordinary: int
) -> tuple[pa.Table, pa.Table, int]:
    """The requests and the scores of the users to keep, and how many users the hand has."""
    snapshot, everyone = hand.open(), pa.concat_tables(hand.scores(card))
    scores = snapshot.arrow(
        """
        WITH named AS (SELECT unnest($named::VARCHAR[])),
        drawn AS (
            SELECT user_id FROM everyone WHERE NOT flagged
            ORDER BY requests < $fewest, md5(user_id) LIMIT $ordinary
        )
        FROM everyone
        WHERE flagged OR user_id IN (FROM drawn) OR user_id IN (FROM named) OR ip IN (FROM named)
        ORDER BY user_id
        """,
        everyone=everyone,
        named=named,
        fewest=FEWEST_REQUESTS_OF_A_PEER,
        ordinary=ordinary,
    )
    requests = snapshot.arrow("FROM requests SEMI JOIN kept USING (user_id)", kept=scores)
    return requests, scores, len(everyone)
