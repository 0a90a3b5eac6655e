"""The actions and parameter keys that a network has a place for."""

from dataclasses import dataclass

from botsieve.models.aanet.presets import Shape
from botsieve.workspace import Period, Snapshot

PAD, CLS, SEP, MASK, UNKNOWN = range(5)
FIRST_ACTION = UNKNOWN + 1

# Rarer words share one place, which teaches the network what to make of unseen ones.
_FEWEST_USERS = 3


@dataclass(frozen=True)
class Vocabulary:
    actions: tuple[str, ...]
    """In the order of their tokens, from `FIRST_ACTION`."""
    keys: tuple[str, ...]
    """In the order of their slots. One more slot, the last, pools all other keys."""

    @property
    def tokens(self) -> int:
        return FIRST_ACTION + len(self.actions)

    @property
    def slots(self) -> int:
        return len(self.keys) + 1


def learn_vocabulary(snapshot: Snapshot, period: Period, shape: Shape) -> Vocabulary:
    """The words that most users share. A log without URLs has its topics as actions."""

    def commonest(word: str, limit: int) -> tuple[str, ...]:
        ranked = snapshot.rows(
            f"""
            WITH used AS (
                SELECT DISTINCT user_id, {word} AS word FROM requests
                WHERE time >= $start AND time < $end
            )
            SELECT word FROM used WHERE word IS NOT NULL
            GROUP BY word HAVING count(*) >= $fewest ORDER BY count(*) DESC, word LIMIT $limit
            """,
            fewest=_FEWEST_USERS,
            limit=limit,
            **period.bounds,
        )
        return tuple(word for (word,) in ranked)

    return Vocabulary(
        actions=commonest("coalesce(action, topic)", shape.most_tokens - FIRST_ACTION),
        keys=commonest("unnest(params).key", shape.most_keys - 1),
    )
