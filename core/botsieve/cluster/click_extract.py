"""Score a month of outside clicks, and bring back all that its flagged sources clicked in it."""

import pandas as pd
import pyarrow as pa

from botsieve.causes import spikes
from botsieve.clicks.features import MARGIN
from botsieve.cluster.clicks import shares
from botsieve.cluster.extract import Extract
from botsieve.cluster.logs import Log
from botsieve.cluster.workers import Cluster
from botsieve.errors import BotsieveError
from botsieve.models.cards import ModelCard
from botsieve.models.clicks.flagging import flags_of, found_before_scoring, traffic_of
from botsieve.models.clicks.predicting import predict
from botsieve.models.registry import model_of
from botsieve.review.lists import deny_list
from botsieve.wording import counted
from botsieve.workspace import Part, Period, Snapshot
from botsieve.workspace.overlay import OverlaySnapshot


def extract_clicks(
    cluster: Cluster, snapshot: Snapshot, log: Log, card: ModelCard, month: str
) -> Extract:
    period = snapshot.period(month)
    near = log.during(period.widened(spikes.HISTORY, spikes.LOOKAHEAD))
    [(found, suspects)] = cluster.run(_search, [(near, month, card)])

    cuts = shares(cluster, log, period)
    scored = list(cluster.run(_score, [(*cut, card, suspects) for cut in cuts]))
    values = pa.concat_tables(values for _, values, _ in scored)
    sources = snapshot.arrow(
        "SELECT DISTINCT * FROM found", found=pa.concat_tables(each for *_, each in scored)
    )
    tasks = [
        (log.during(stretch), scores, sources)
        for (_, stretch), (scores, *_) in zip(cuts, scored, strict=True)
    ]
    clicks = pa.concat_tables(cluster.run(_clicks_of, tasks))
    _refuse_reused_ids(snapshot, clicks, period)

    scores = snapshot.arrow(
        """
        SELECT click_id, time, score, $model AS model_id, time + $margin >= $newest AS provisional
        FROM given
        """,
        given=clicks,
        model=card.model_id,
        margin=MARGIN,
        newest=log.span.end,
    )
    clicks = clicks.drop_columns("score")
    only_these = OverlaySnapshot(log.only([]).open(), "clicks", "click_id, time", clicks)
    flags = flags_of(only_these, period, scores, found, card.threshold)
    count, flagged = sum(part.rows for part, *_ in scored), len(flags["click_id"].unique())
    return Extract(
        clicks,
        {"click_scores": scores, "click_flags": flags, "click_values": values},
        f"{counted(count, 'click')} scored, {flagged:,} flagged",
    )


def with_decided(snapshot: Snapshot, clicks: pa.Table, month: Period) -> pa.Table:
    """A decided click stays, even if it is no longer flagged or no longer in the logs."""
    return snapshot.arrow(
        """
        WITH decided AS (
            FROM clicks SEMI JOIN decided_clicks USING (click_id, time)
            WHERE time >= $start AND time < $end
        )
        FROM given UNION ALL BY NAME FROM decided ANTI JOIN given USING (click_id, time)
        ORDER BY time, click_id
        """,
        given=clicks,
        **month.bounds,
    )


def _search(log: Log, month: str, card: ModelCard) -> tuple[pd.DataFrame, "pd.Series[str]"]:
    """What rules and spikes find; and those clicks' ids, with the ones on the deny list."""
    snapshot = log.open()
    found = found_before_scoring(traffic_of(snapshot, month, card))
    columns = "click_id, time, ip, asn, user_id"
    denied = deny_list(snapshot).clicks(snapshot, snapshot.period(month), columns)
    return found, pd.concat([found["click_id"], denied["click_id"].astype("str")])


def _score(
    log: Log, stretch: Period, card: ModelCard, suspects: "pd.Series[str]"
) -> tuple[Part, pa.Table, pa.Table]:
    """A scratch file of all scores, the flagged clicks' values, and who made those clicks."""
    snapshot = log.open()
    model = model_of(log.root, card)
    prediction = predict(snapshot, model, stretch, lambda: suspects, all_values=True)
    sources = snapshot.arrow(
        "SELECT DISTINCT ip, user_id FROM clicks SEMI JOIN flagged USING (click_id, time)",
        flagged=prediction.values,
    )
    scores = log.write("click_scores", "FROM given", given=prediction.scores)
    return scores, prediction.values, sources


def _clicks_of(log: Log, scores: Part, sources: pa.Table) -> pa.Table:
    return log.open().arrow(
        """
        WITH theirs AS (
            FROM clicks
            WHERE ip IN (SELECT ip FROM sources) OR user_id IN (SELECT user_id FROM sources)
        )
        SELECT theirs.*, score
        FROM theirs JOIN read_parquet($scores, hive_partitioning = false) USING (click_id, time)
        ORDER BY time, click_id
        """,
        sources=sources,
        scores=str(log.folder / scores.path),
    )


def _refuse_reused_ids(snapshot: Snapshot, clicks: pa.Table, month: Period) -> None:
    """A decision binds to an id, and no worker has seen all of them."""
    reused = snapshot.value(
        """
        WITH ids AS (
            SELECT click_id FROM given
            UNION ALL
            SELECT click_id FROM clicks WHERE time < $start OR time >= $end
        )
        SELECT click_id FROM ids GROUP BY click_id HAVING count(*) > 1 ORDER BY click_id LIMIT 1
        """,
        given=clicks,
        **month.bounds,
    )
    if reused is not None:
        raise BotsieveError(
            f"Several clicks have the id {reused!r}. If each file numbers its clicks anew, leave "
            "the ids out with --map click_id= and Botsieve makes its own."
        )
