"""A round of challenges: a model's hits in one week, and a random sample of everyone else."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from botsieve.errors import BotsieveError
from botsieve.models.cards import ModelCard
from botsieve.models.registry import active_card, find_card, load_model
from botsieve.models.users.scoring import week_scores
from botsieve.progress import Progress, silent
from botsieve.review.lists import allow_list
from botsieve.users.weeks import monday_of, week_period, weeks_with_requests
from botsieve.wording import counted
from botsieve.workspace import Snapshot, Workspace
from botsieve.workspace.jobs import job

CELL_DEGREES = 0.01
"""About a kilometre from south to north."""
_MOST_CELLS = 1000


@dataclass(frozen=True)
class Round:
    round_id: int
    week: date
    model_id: str
    rival_id: str | None
    hits: int
    random: int
    answered: int

    def __str__(self) -> str:
        models = " and its rival ".join(filter(None, [self.model_id, self.rival_id]))
        return (
            f"Round {self.round_id}, week of {self.week}: {counted(self.hits, 'hit')} of {models}, "
            f"and {self.random:,} at random. {self.answered:,} with a result."
        )


@job("draw challenges")
def draw_challenges(
    workspace: Workspace,
    *,
    week: date | None = None,
    random: int = 100,
    most_hits: int | None = None,
    rival_id: str | None = None,
    seed: int | None = None,
    progress: Progress = silent,
) -> Round:
    """Choose whom to challenge, by the week that holds that day, or else by the newest.

    With a rival, the map's cells are dealt at random between it and the active model, and each
    finds the hits in its own, up to half of `most_hits`. Allowed users are never challenged.
    """
    workspace.require("draw challenges")
    snapshot, rng = workspace.read(), np.random.default_rng(seed)
    monday, cards = _monday(snapshot, week), _models(workspace, rival_id)
    if random < 0 or (most_hits is not None and most_hits < 0):
        raise BotsieveError("The number of users to challenge cannot be below zero.")
    # Those already dealt with were found by one of the models, so a comparison needs them.
    users = _candidates(snapshot, monday, with_known=len(cards) > 1)
    users["cell"] = _cells(users.pop("square"), rng)
    cells = _dealt(users["cell"].value_counts(), [card.model_id for card in cards], rng)
    chosen_by = users["cell"].map(cells["model_id"])
    users["score"], users["chosen_as"] = np.nan, ""
    period = week_period(monday, snapshot.site.time_zone)
    for done, card in enumerate(cards):
        progress(done / len(cards), f"Scoring the week with {card.model_id}")
        scores = week_scores(snapshot, load_model(workspace, card.model_id), period)
        scores = scores[users.index[chosen_by == card.model_id]]
        hits = scores[scores >= card.threshold]
        room = len(hits) if most_hits is None else most_hits // len(cards)
        users.loc[scores.index, "score"] = scores
        # A hit that has no room is not challenged: among the others it would count as missed.
        users.loc[hits.index, "chosen_as"] = "over the limit"
        users.loc[hits.nlargest(room).index, "chosen_as"] = "hit"
    others = users.index[users["chosen_as"] == ""]
    users.loc[others[rng.permutation(len(others))[:random]], "chosen_as"] = "random"
    chosen = users[users["chosen_as"].isin(["hit", "random"])].reset_index()
    if chosen.empty:
        raise BotsieveError(
            f"Nobody is left to challenge in the week of {monday}: each user is allowed, decided, "
            "already challenged, or neither a hit nor drawn at random."
        )
    return find_round(workspace, _record(workspace, monday, cards, cells, chosen))


def list_rounds(snapshot: Snapshot) -> list[Round]:
    """Newest first."""
    rounds = snapshot.rows(
        """
        SELECT round_id, challenge_rounds.period_start, model_id, rival_id,
            count(*) FILTER (chosen_as = 'hit'), count(*) FILTER (chosen_as = 'random'),
            count(failed)
        FROM challenge_rounds LEFT JOIN challenge_outcomes USING (round_id)
        GROUP BY ALL ORDER BY round_id DESC
        """
    )
    return [Round(*row) for row in rounds]


def find_round(workspace: Workspace, round_id: int | None = None) -> Round:
    """That round, or else the newest."""
    rounds = list_rounds(workspace.read())
    if not rounds:
        raise BotsieveError("Nobody has been challenged yet. Draw a round first.")
    for found in rounds:
        if round_id in (None, found.round_id):
            return found
    raise BotsieveError(f"There is no round {round_id}. The newest is {rounds[0].round_id}.")


def _monday(snapshot: Snapshot, day: date | None) -> date:
    mondays = weeks_with_requests(snapshot)
    if not mondays:
        raise BotsieveError("There are no requests in this workspace. Import some first.")
    monday = monday_of(day) if day else mondays[-1]
    if monday not in mondays:
        raise BotsieveError(
            f"There are no requests in the week of {monday}. The newest begins on {mondays[-1]}."
        )
    return monday


def _models(workspace: Workspace, rival_id: str | None) -> list[ModelCard]:
    active = active_card(workspace, "users")
    if rival_id is None:
        return [active]
    rival = find_card(workspace, rival_id)
    if rival.subject != "users" or rival.model_id == active.model_id:
        raise BotsieveError(
            f"The rival must be a model of users other than the active one, {active.model_id}."
        )
    return [active, rival]


def _candidates(snapshot: Snapshot, monday: date, *, with_known: bool) -> pd.DataFrame:
    """By `user_id`: the `square` of the map in the middle of their week, or one of their own."""
    users = snapshot.frame(
        """
        WITH known AS (
            SELECT user_id FROM user_verdicts WHERE period_start = $monday
            UNION SELECT user_id FROM challenge_outcomes WHERE period_start = $monday
        ), week AS (
            SELECT user_id, min(time) AS time,
                mode(ip ORDER BY ip) AS ip, mode(asn ORDER BY asn) AS asn,
                floor(median(coalesce(lat, place_lat)) / $degrees) AS north,
                floor(median(coalesce(lon, place_lon)) / $degrees) AS east
            FROM requests WHERE time >= $start AND time < $end GROUP BY user_id
        )
        SELECT user_id, time, ip, asn,
            if(north IS NULL, hash(user_id), hash(north, east)) AS square
        FROM week WHERE $with_known OR user_id NOT IN (FROM known) ORDER BY user_id
        """,
        monday=monday,
        degrees=CELL_DEGREES,
        with_known=with_known,
        **week_period(monday, snapshot.site.time_zone).bounds,
    )
    return users[allow_list(snapshot).match(users) == 0].set_index("user_id")[["square"]]


def _cells(squares: "pd.Series[int]", rng: np.random.Generator) -> np.ndarray:
    """Number the squares at random. Where there are very many, several make one cell."""
    numbers, distinct = pd.factorize(squares)
    return rng.permutation(len(distinct))[numbers] % _MOST_CELLS


def _dealt(users: "pd.Series[int]", model_ids: list[str], rng: np.random.Generator) -> pd.DataFrame:
    """Cells of like size go one to each model, by lot, so that the arms come out of like size."""
    turns = np.tile(np.arange(len(model_ids)), (len(users), 1))
    lots = rng.permuted(turns, axis=1).ravel()[: len(users)]
    largest_first = users.sort_index().sort_values(ascending=False, kind="stable")
    return largest_first.to_frame("users").assign(model_id=np.array(model_ids)[lots])


def _record(
    workspace: Workspace,
    monday: date,
    cards: list[ModelCard],
    cells: pd.DataFrame,
    chosen: pd.DataFrame,
) -> int:
    with workspace.write("draw challenges") as change:
        number = change.next_id("challenge_rounds", "round_id")
        change.insert(
            "challenge_rounds",
            round_id=number,
            made_at=change.at,
            made_by=change.actor,
            period_start=monday,
            model_id=cards[0].model_id,
            rival_id=cards[1].model_id if cards[1:] else None,
        )
        change.execute(
            "INSERT INTO challenge_cells BY NAME SELECT *, $round AS round_id FROM cells",
            cells=cells.reset_index(),
            round=number,
        )
        # No spreadsheet takes such an id for a number, and no other workspace has the same.
        change.execute(
            """
            INSERT INTO challenges BY NAME
            SELECT *, $round AS round_id, format('r{}-{}', $round, right(uuid()::VARCHAR, 12))
                AS challenge_id
            FROM chosen
            """,
            chosen=chosen,
            round=number,
        )
        change.summary = f"Drew {counted(len(chosen), 'user')} to challenge in round {number}"
    return number
