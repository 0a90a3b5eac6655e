"""Attacks on one store, found without labels: swarms and patient sources."""

from datetime import timedelta
from typing import NamedTuple

import pandas as pd
import pyarrow as pa

from botsieve.causes.cause import FLAG_COLUMNS, Cause, Traffic
from botsieve.causes.patient_source import PatientLimits
from botsieve.causes.rises.rise import Rise
from botsieve.causes.spike import SwarmLimits
from botsieve.causes.spikes.findings import Finding, reconciled
from botsieve.causes.spikes.patient import patient_sources
from botsieve.causes.spikes.swarms import swarms
from botsieve.causes.spikes.visits import VisitLog, without
from botsieve.workspace import Period, Snapshot

HISTORY = timedelta(days=35)
LOOKAHEAD = timedelta(days=7)
"""How far on either side of a month the search reads, for norms and for attacks across its ends."""


class _Found(NamedTuple):
    flags: pd.DataFrame
    rises: list[Rise]


def attacks(traffic: Traffic, cause: Cause) -> pa.Table:
    """The flags of one of the two causes. One search finds both, since a click has only one."""
    flags = traffic.once(_found).flags
    return pa.Table.from_pandas(flags[flags["cause"] == cause.name], preserve_index=False)


def rises_in(traffic: Traffic) -> list[Rise]:
    """The month's rises, flagged or not."""
    return traffic.once(_found).rises if traffic.snapshot.settings(SwarmLimits).on else []


def spike_flags(snapshot: Snapshot, month: str, *, agents: bool = True) -> pd.DataFrame:
    """One row for each click of the month that is in a swarm or comes from a patient source.

    Without `agents` the user agent is left unread, as it must be where the labels come from it.
    """
    return _found(Traffic(snapshot, month, agents)).flags


def _found(traffic: Traffic) -> _Found:
    snapshot, period = traffic.snapshot, traffic.period
    log = VisitLog.of(snapshot, period.widened(HISTORY, LOOKAHEAD), agents=traffic.agents)
    findings, rises = _search(
        log, period, snapshot.settings(SwarmLimits), snapshot.settings(PatientLimits)
    )
    if not findings:
        return _Found(pd.DataFrame(columns=FLAG_COLUMNS, dtype="str"), rises)
    visits = pd.concat(found.visits.assign(finding=n) for n, found in enumerate(findings))
    described = pd.DataFrame(
        [(found.cause, found.finding_id, found.evidence) for found in findings],
        columns=FLAG_COLUMNS[1:],
    )
    flags = log.clicks_of(visits, period).join(described, on="finding")
    return _Found(flags[FLAG_COLUMNS].astype("str"), rises)


def _search(
    log: VisitLog, period: Period, swarm: SwarmLimits, limits: PatientLimits
) -> tuple[list[Finding], list[Rise]]:
    if log.stores.empty or not (limits.on or swarm.on):
        return [], []
    visits = log.visits()
    patient = list(patient_sources(log, visits, limits)) if limits.on else []
    if not swarm.on:
        return patient, []
    # Their slighter aliases stay in: they may turn out to be a swarm's busiest addresses.
    sure = [one.visits.index[one.visits["all_clicks"] >= limits.patient_clicks] for one in patient]
    found, rises = swarms(log, without(visits, sure), log.hours_in(period), swarm.certainty)
    return reconciled(patient, found), rises
