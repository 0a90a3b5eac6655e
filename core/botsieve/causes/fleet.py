"""Many flagged addresses across the whole site that have something in common are one case."""

import pyarrow as pa
from pydantic import Field

from botsieve.causes.cause import NO_FLAGS, Cause, Limits, OwnCases, Traffic


class FleetLimits(Limits):
    section = "spikes"

    fleets: bool = Field(
        default=True,
        title="Gather fleets",
        description="Addresses that the model flags become one case where many share a network, "
        "a browser or a habit. This flags no further click.",
    )


def _find(traffic: Traffic, _: FleetLimits) -> pa.Table:
    from botsieve.behaviour.facts import VISITOR
    from botsieve.behaviour.fleets import fleets
    from botsieve.behaviour.visitors import visitors_of_clicks

    visitors = visitors_of_clicks(traffic.snapshot, traffic.period, None, None)
    if visitors is None:
        return NO_FLAGS
    clicks = traffic.snapshot.frame(
        f"""
        SELECT click_id, {VISITOR} AS visitor, host
        FROM clicks SEMI JOIN (FROM scores WHERE score >= $threshold) USING (click_id, time)
        WHERE time >= $start AND time < $end AND crawler IS NULL
        """,
        scores=traffic.scores,
        threshold=traffic.threshold,
        **traffic.period.bounds,
    )
    flagged = clicks.groupby("visitor").agg(clicks=("click_id", "size"), host=("host", "first"))
    members = fleets(flagged, visitors)
    found = clicks.join(members, on="visitor", how="inner")[["click_id", "finding_id", "evidence"]]
    return pa.Table.from_pandas(found, preserve_index=False)


CAUSE = Cause(
    name="fleet",
    title="Fleet",
    place=45,
    cases=OwnCases(kind="fleet", title="Fleet: {source}"),
    limits=FleetLimits,
    find=_find,
    after_scoring=True,
)
