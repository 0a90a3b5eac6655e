"""A round of challenges, as the list that goes out to the gateway."""

from pathlib import Path

from botsieve.errors import BotsieveError
from botsieve.exports.contents import query
from botsieve.exports.destinations import aside
from botsieve.exports.export import enter_download
from botsieve.exports.tables import WRITERS, Caption, ending_of
from botsieve.review.challenges.rounds import find_round
from botsieve.wording import counted
from botsieve.workspace import Workspace
from botsieve.workspace.storage.swap import scratch_folder


def check_output(output: Path) -> None:
    if output.is_dir() or ending_of(output) not in WRITERS:
        raise BotsieveError(f"Name a file that ends in {' or '.join(WRITERS)}.")


def export_challenges(workspace: Workspace, output: Path, round_id: int | None = None) -> str:
    """Write a round's users, by default the newest's, with a `result` column to fill in."""
    check_output(output)
    found, snapshot = find_round(workspace, round_id), workspace.read()
    table = query(
        snapshot,
        f"""
        SELECT challenge_id, user_id, period_start, chosen_as, model_id, score,
            CASE failed WHEN true THEN 'failed' WHEN false THEN 'passed' END AS result
        FROM challenge_outcomes JOIN challenge_cells USING (round_id, cell)
        WHERE round_id = {found.round_id} ORDER BY challenge_id
        """,
    )
    about = "Simulated data. " * snapshot.simulated + str(found)
    with aside(output) as file:
        caption = Caption("challenges", about, snapshot.simulated)
        WRITERS[ending_of(output)](table, file, caption)
    users = counted(table.rows, "user")
    enter_download(workspace, f"Users to challenge in round {found.round_id}: {users}.")
    return f"Wrote {users} to {output}. {about}"


def challenges_bytes(workspace: Workspace, round_id: int, suffix: str) -> bytes:
    """The same, for a download."""
    with scratch_folder(workspace.path) as folder:
        export_challenges(workspace, file := folder / f"challenges{suffix}", round_id)
        return file.read_bytes()
