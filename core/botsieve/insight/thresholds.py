"""What a model would put before the analysts at another threshold."""

import pyarrow as pa

from botsieve.causes import model
from botsieve.review.cases import Stake
from botsieve.review.grouping import with_cases
from botsieve.review.queue import with_status
from botsieve.users.weeks import weeks_touching
from botsieve.workspace import Workspace


def clicks_at(workspace: Workspace, month: str, threshold: float) -> tuple[Stake, int]:
    """The month's clicks with at least this score, and how many cases they make."""
    snapshot = workspace.read()
    period = snapshot.period(month)
    high = "time >= $start AND time < $end AND score >= $threshold"
    flags = f"SELECT DISTINCT ON (click_id) * FROM click_flags WHERE {high}"
    count = f"SELECT count(*) FROM click_scores WHERE {high}"
    [scored] = snapshot.scan("click_scores", period, count, threshold=threshold)[0].to_pylist()

    def described(rows: str) -> pa.Table:
        return snapshot.arrow(
            f"""
            SELECT click_id, time, ip, user_id, user_agent, asn, store_id, category_id, price,
                label, $cause AS cause, NULL::VARCHAR AS finding_id, NULL::VARCHAR AS evidence
            FROM ({rows})
            """,
            cause=model.CAUSE.name,
            threshold=threshold,
            **period.bounds,
        )

    if len(flagged := described(flags)) < scored:  # below the threshold that the flags were made at
        flagged = described(
            f"""
            FROM clicks SEMI JOIN (FROM click_scores WHERE {high}) USING (click_id)
            WHERE time >= $start AND time < $end
            """
        )
    clicks = with_status(snapshot, with_cases(snapshot, period, flagged))
    return Stake.of(clicks), clicks["case_id"].nunique()


def users_at(workspace: Workspace, month: str, threshold: float) -> tuple[int, int]:
    """The users, and their weeks, with at least this score in the weeks that touch the month."""
    [(users, weeks)] = workspace.read().rows(
        f"""
        SELECT count(DISTINCT user_id), count(*) FROM user_scores
        WHERE {weeks_touching(month)} AND score >= $threshold
        """,
        threshold=threshold,
    )
    return users, weeks
