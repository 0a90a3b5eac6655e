"""What the search reports: some visits on one store, and why they are suspect."""

import hashlib
from dataclasses import dataclass, replace
from typing import Literal

import pandas as pd


@dataclass(frozen=True)
class Finding:
    cause: Literal["spike", "patient_source"]
    store_id: str
    mark: str
    """Tells it from the store's other findings, and as a rule outlasts a rescoring."""
    visits: pd.DataFrame
    evidence: str

    @property
    def finding_id(self) -> str:
        digest = hashlib.sha256(f"{self.store_id} {self.mark}".encode()).hexdigest()
        return f"{self.cause.partition('_')[0]}-{digest[:12]}"


def reconciled(patient: list[Finding], swarms: list[Finding]) -> list[Finding]:
    """Give each visit to one finding. A source that comes and goes with a swarm is part of it."""
    apart, swarms = [], list(swarms)
    for source in patient:
        for number, swarm in enumerate(swarms):
            if swarm.store_id != source.store_id:
                continue
            hours = swarm.visits["hour"]
            during = source.visits["hour"].between(hours.min() - 24, hours.max() + 24)
            others = swarm.visits.drop(source.visits.index, errors="ignore")
            if during.mean() >= 0.9 and len(others) > len(source.visits):
                swarms[number] = replace(swarm, visits=pd.concat([others, source.visits]))
                break
        else:
            apart.append(source)
    found, seen = [], pd.Index([], dtype=int)
    for finding in (*apart, *swarms):
        found.append(replace(finding, visits=finding.visits.drop(seen, errors="ignore")))
        seen = seen.append(finding.visits.index)
    return found
