"""Who passed and who failed comes back from the gateway as a file."""

from datetime import date
from pathlib import Path

import pandas as pd

from botsieve.columns.values import flag
from botsieve.errors import BotsieveError
from botsieve.ingest.fields.column_names import Fields
from botsieve.ingest.fields.tables import read_table
from botsieve.ingest.options import ImportOptions
from botsieve.review.challenges.rounds import find_round
from botsieve.wording import counted
from botsieve.workspace import Snapshot, Workspace

RESULT_FIELDS = Fields(
    {
        "challenge_id": "challenge",
        "user_id": "user uid visitor_id username ip ip_address",
        "result": "outcome captcha_result captcha",
        "passed": "solved success",
        "failed": "",
    },
    required=[("challenge_id", "user_id"), ("result", "passed", "failed")],
)
_RESULTS = {
    **dict.fromkeys(("passed", "pass", "solved", "success"), "passed"),
    **dict.fromkeys(("failed", "fail", "failure", "unsolved"), "failed"),
    "unknown": "unknown",
}
# People mistype, so of several attempts the best one counts.
_BEST_FIRST = ["passed", "failed", "unknown"]


def import_results(
    workspace: Workspace,
    file: Path,
    round_id: int | None = None,
    options: ImportOptions | None = None,
) -> str:
    """Record who passed and who failed, all or none, and say what was done.

    A row names its challenge, in any round, or else a user: then it is for their challenge in
    `round_id`, or for their newest. An empty result changes nothing, and `unknown` withdraws an
    earlier one.
    """
    workspace.require("import challenge results")
    if round_id is not None:
        find_round(workspace, round_id)
    rows = read_table(file, RESULT_FIELDS, options)
    cells = zip(rows.index, rows["result"], rows["passed"], rows["failed"], strict=True)
    rows["result"] = [_result(f"{file.name}, line {line:,}", *said) for line, *said in cells]
    answered = rows.dropna(subset="result")
    if answered.empty:
        raise BotsieveError(f"{file.name} holds no results. Write passed or failed for each user.")
    known = workspace.read().frame(
        "SELECT challenge_id, user_id, round_id FROM challenges ORDER BY round_id"
    )
    matched = answered.assign(challenge_id=_challenge_ids(known, answered, file, round_id))
    matched = matched.dropna(subset="challenge_id")
    best = matched.sort_values("result", key=lambda results: results.map(_BEST_FIRST.index))
    best = best.drop_duplicates("challenge_id")[["challenge_id", "result"]].astype("str")
    tally = best["result"].value_counts().reindex(_BEST_FIRST, fill_value=0)
    rounds = known.loc[known["challenge_id"].isin(best["challenge_id"]), "round_id"].unique()
    with workspace.write("import challenge results") as change:
        change.execute(
            """
            INSERT INTO challenge_results
            SELECT $entry, challenge_id, nullif(result, 'unknown') = 'failed' FROM best
            """,
            best=best,
            entry=change.next_id("challenge_results", "entry_id"),
        )
        recorded = ", ".join(f"{count:,} {result}" for result, count in tally.items() if count)
        change.summary = (
            f"Recorded {counted(len(best), 'result')} from {file.name} in "
            f"{' and '.join(f'round {number}' for number in rounds)}: {recorded}."
        )
    left_out = {
        "with no result": len(rows) - len(answered),
        "for users who were not challenged": len(answered) - len(matched),
        "for further attempts": len(matched) - len(best),
    }
    remarks = [
        f"Skipped {counted(count, 'row')} {why}." for why, count in left_out.items() if count
    ]
    return " ".join([change.summary, *remarks])


def user_challenges(snapshot: Snapshot, user_id: str) -> list[tuple[int, date, bool | None]]:
    """The round, its week and whether the user failed, newest first. None is no result."""
    return snapshot.rows(
        """
        SELECT round_id, period_start, failed FROM challenge_outcomes
        WHERE user_id = $user_id ORDER BY round_id DESC
        """,
        user_id=user_id,
    )


def _result(where: str, result: str | None, passed: str | None, failed: str | None) -> str | None:
    if result and result.lower() not in _RESULTS:
        raise BotsieveError(
            f"{where}: {result!r} is no result. Write passed, failed or unknown, or "
            "put yes and no in a column named passed. Nothing was recorded."
        )
    said = {_RESULTS[result.lower()]} if result else set()
    for cell, if_so, if_not in (passed, "passed", "failed"), (failed, "failed", "passed"):
        if cell and flag(cell) is None:
            raise BotsieveError(f"{where}: {cell!r} is neither yes nor no. Nothing was recorded.")
        if cell:
            said.add(if_so if flag(cell) else if_not)
    if len(said) > 1:
        raise BotsieveError(f"{where}: its columns give different results. Nothing was recorded.")
    return next(iter(said), None)


def _challenge_ids(
    known: pd.DataFrame, rows: pd.DataFrame, file: Path, round_id: int | None
) -> "pd.Series[str]":
    """Empty for a user who was not challenged: a gateway's log holds others too."""
    named = rows["challenge_id"].dropna()
    for line, stranger in named[~named.isin(known["challenge_id"])].items():
        raise BotsieveError(
            f"{file.name}, line {line:,}: there is no challenge {stranger!r} in this workspace. "
            "Nothing was recorded."
        )
    scope = "this workspace"
    if round_id is not None:
        known, scope = known[known["round_id"] == round_id], f"round {round_id}"
    newest = dict(zip(known["user_id"], known["challenge_id"], strict=True))
    ids = rows["challenge_id"].fillna(rows["user_id"].map(newest))
    if ids.isna().all():
        raise BotsieveError(
            f"None of the users in {file.name} was challenged in {scope}. "
            "Keep the challenge_id column of the exported list."
        )
    return ids
