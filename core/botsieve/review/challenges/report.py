"""What a round showed: crawlers found and precision for each model, and what both missed."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from botsieve.review.challenges.intervals import Estimate, share
from botsieve.review.challenges.rounds import Round, find_round
from botsieve.workspace import Workspace


@dataclass(frozen=True)
class Arm:
    """One model, in the cells that were dealt to it. A crawler is a user who failed."""

    model_id: str
    cells: int
    users: int
    hits: int
    answered: int
    found: int
    precision: Estimate | None
    """Among the hits with a result."""
    found_per_1000: Estimate | None
    """Of all the arm's users."""


@dataclass(frozen=True)
class Report:
    round: Round
    arms: list[Arm]
    """The model that was active, then any rival."""
    missed: Estimate | None
    """The share of crawlers among the users who were no hit, from the random sample."""
    simulated: bool

    @property
    def table(self) -> pd.DataFrame:
        """The figures as text, a column for each arm. Intervals are 95%."""
        columns = {
            arm.model_id: {
                "Map cells": f"{arm.cells:,}",
                "Users": f"{arm.users:,}",
                "Hits challenged": f"{arm.hits:,}",
                "With a result": f"{arm.answered:,}",
                "Crawlers found": f"{arm.found:,}",
                "Found per 1,000 users": _text(arm.found_per_1000, ".1f"),
                "Precision": _text(arm.precision, ".0%"),
            }
            for arm in self.arms
        }
        return pd.DataFrame(columns)

    @property
    def findings(self) -> list[str]:
        lines = []
        if len(self.arms) == 2:
            active, rival = self.arms
            lines += _compared(
                rival, "crawlers found per 1,000 users", rival.found_per_1000, active.found_per_1000
            )
            points = [arm.precision and arm.precision * 100 for arm in (rival, active)]
            lines += _compared(rival, "points of precision", *points)
        if self.missed:
            lines.append(f"Crawlers among the users who were no hit: {self.missed:.1%}.")
        if waiting := sum(arm.hits - arm.answered for arm in self.arms):
            lines.append(f"Hits with no result, which count as not found: {waiting:,}.")
        return lines

    def __str__(self) -> str:
        heading = "Simulated data. " * self.simulated + str(self.round)
        if not self.round.answered:
            return heading
        return "\n".join([heading, self.table.to_string(), *self.findings, "Intervals are 95%."])


def round_report(workspace: Workspace, round_id: int | None = None) -> Report:
    """Of that round, or else of the newest."""
    chosen, snapshot = find_round(workspace, round_id), workspace.read()
    cells = snapshot.frame(
        """
        SELECT model_id, users,
            count(*) FILTER (chosen_as = 'hit') AS hits,
            count(failed) FILTER (chosen_as = 'hit') AS answered,
            count(*) FILTER (chosen_as = 'hit' AND failed) AS found,
            count(failed) FILTER (chosen_as = 'random') AS sampled,
            count(*) FILTER (chosen_as = 'random' AND failed) AS missed
        FROM challenge_cells LEFT JOIN challenge_outcomes USING (round_id, cell)
        WHERE round_id = $round GROUP BY cell, model_id, users
        """,
        round=chosen.round_id,
    )
    model_ids = filter(None, [chosen.model_id, chosen.rival_id])
    arms = [_arm(model_id, cells[cells["model_id"] == model_id]) for model_id in model_ids]
    # The sample was drawn user by user, so each user is a cell of their own.
    sampled = np.arange(cells["sampled"].sum())
    missed = share(sampled < cells["missed"].sum(), np.ones(len(sampled)))
    return Report(chosen, arms, missed, snapshot.simulated)


def _arm(model_id: str, cells: pd.DataFrame) -> Arm:
    found = share(cells["found"], cells["users"])
    return Arm(
        model_id=model_id,
        cells=len(cells),
        users=int(cells["users"].sum()),
        hits=int(cells["hits"].sum()),
        answered=int(cells["answered"].sum()),
        found=int(cells["found"].sum()),
        precision=share(cells["found"], cells["answered"]),
        found_per_1000=found and found * 1000,
    )


def _compared(rival: Arm, what: str, own: Estimate | None, other: Estimate | None) -> list[str]:
    if not (own and other):
        return []
    gain = own - other
    verdict = "is better" if gain.low > 0 else "is worse" if gain.high < 0 else None
    relative = f", or {gain.value / other.value:+.0%} in relative terms" if other.value else ""
    ending = f"{rival.model_id} {verdict}" if verdict else "That is within chance"
    return [f"The rival's gain in {what}: {gain:+.1f}{relative}. {ending}."]


def _text(estimate: Estimate | None, spec: str) -> str:
    return format(estimate, spec) if estimate else "not known"
