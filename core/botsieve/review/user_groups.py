"""A group of ids as one suspect: its members, and what ties them together."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, timedelta

import duckdb
import pandas as pd

from botsieve.errors import BotsieveError, NotFound
from botsieve.review.user_queue import queued_weeks
from botsieve.users.weeks import week_period
from botsieve.wording import counted
from botsieve.workspace import Snapshot

_MOST_NAMED = 5


@dataclass(frozen=True, eq=False)
class Group:
    group_id: str
    week: date
    members: pd.DataFrame
    """Their rows of `queued_weeks`, in order of id. All have the group's score and reason."""

    @property
    def user_ids(self) -> list[str]:
        return list(self.members["user_id"])

    @property
    def settled(self) -> list[str]:
        """While some members wait for review, the others: those allowed or decided."""
        waiting = self.members["status"] == "open"
        return list(self.members["user_id"][~waiting]) if waiting.any() else []

    def require_members(self, user_ids: Collection[str]) -> None:
        if strangers := sorted(set(user_ids) - set(self.user_ids)):
            named = ", ".join(map(repr, strangers[:_MOST_NAMED]))
            raise BotsieveError(
                f"Group {self.group_id} lacks {counted(len(strangers), 'id')} of these: {named}. "
                "List its members again: a new scoring can change them."
            )

    def without(self, left_out: Collection[str]) -> list[str]:
        self.require_members(left_out)
        return [user_id for user_id in self.user_ids if user_id not in left_out]


def load_group(snapshot: Snapshot, group_id: str) -> Group:
    """A flagged group by its id, with its members as they are now."""
    week = snapshot.value(
        "SELECT min(period_start) FROM user_scores WHERE group_id = $group", group=group_id
    )
    if week is None:
        raise NotFound(
            f"There is no group {group_id!r}. Check the id against the queue: a new scoring can "
            "change the groups, though not what was decided about their members."
        )
    weeks = queued_weeks(snapshot, f"{week + timedelta(days=3):%Y-%m}")
    members = weeks[weeks["group_id"] == group_id].sort_values("user_id", ignore_index=True)
    return Group(group_id, week, members)


def group_of(snapshot: Snapshot, user_id: str, week: date) -> str | None:
    query = "SELECT min(group_id) FROM user_scores WHERE period_start = $week AND user_id = $user"
    group_id: str | None = snapshot.value(query, week=week, user=user_id)
    return group_id


def month_groups(snapshot: Snapshot, month: str) -> pd.DataFrame:
    """The groups of the weeks that touch the month, the highest score first.

    Has `group_id`, `week`, `score`, `pattern`, `top_reason`, `requests`, `user_ids`, and how many
    of those are `open`.
    """
    weeks = queued_weeks(snapshot, month).dropna(subset="group_id")
    by_group = weeks.assign(open=weeks["status"] == "open").groupby("group_id", sort=False)
    shared = by_group[["week", "score", "pattern", "top_reason"]].first()
    sums = by_group[["requests", "open"]].sum()
    return shared.join(sums).assign(user_ids=by_group["user_id"].agg(sorted)).reset_index()


def group_ties(snapshot: Snapshot, week: date, user_ids: Collection[str]) -> list[str]:
    """In sentences, why these ids are taken for one crawler."""
    from botsieve.users.linking.joined import shared_habits, ties  # slow to load
    from botsieve.users.linking.pieces import as_joined, one_piece

    period = week_period(week, snapshot.site.time_zone)
    requests = snapshot.arrow(
        "FROM requests SEMI JOIN members USING (user_id) WHERE time >= $start AND time < $end",
        members=pd.DataFrame({"user_id": list(user_ids)}, dtype="str"),
        **period.bounds,
    )
    with duckdb.connect() as database:
        joined = as_joined(one_piece(database.register("requests", requests), period))
    return [*ties(joined), *shared_habits(joined)] if len(joined) else []
