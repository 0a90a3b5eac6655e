"""Trails on the command line."""

from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from botsieve.cli.context import open_workspace
from botsieve.errors import BotsieveError

if TYPE_CHECKING:
    from botsieve.workspace import Snapshot

commands = typer.Typer()


@commands.command()
def trail(
    context: typer.Context,
    output: Annotated[Path, typer.Option(metavar="FILE", help="The GeoJSON file to write.")],
    user: Annotated[
        str | None,
        typer.Option(metavar="ID", help="The user id, or the address if the log has none."),
    ] = None,
    group: Annotated[
        str | None, typer.Option(metavar="ID", help="A group, in place of a user.")
    ] = None,
    week: Annotated[
        datetime | None,
        typer.Option(
            formats=["%Y-%m-%d"],
            metavar="DATE",
            help="Any day of the week. Default: the user's newest week.",
        ),
    ] = None,
) -> None:
    """Write a user's or a group's week as GeoJSON: the path, stops, jumps and every request."""
    from botsieve.review.user_groups import load_group
    from botsieve.users.geojson import trail_geojson
    from botsieve.users.trail import load_group_trail, load_trail

    if (user is None) == (group is None):
        raise BotsieveError("Name either a user (--user) or a group (--group).")
    snapshot = open_workspace(context).read()
    if user is not None:
        found = load_trail(snapshot, user, _monday(snapshot, user, week))
    else:
        whole = load_group(snapshot, str(group))
        found = load_group_trail(snapshot, whole.group_id, whole.week, whole.user_ids)
    output.write_text(trail_geojson(found, simulated=snapshot.simulated), encoding="utf-8")
    kind = "simulated requests" if snapshot.simulated else "requests"
    typer.echo(f"Wrote {len(found.requests):,} {kind} from the week of {found.week} to {output}.")


def _monday(snapshot: "Snapshot", user: str, day: datetime | None) -> date:
    from botsieve.users.finding import user_weeks
    from botsieve.users.weeks import monday_of

    weeks = user_weeks(snapshot, user).index
    if weeks.empty:
        raise BotsieveError(f"There are no requests from the user {user!r}. Check the id.")
    monday: date = monday_of(day.date()) if day else weeks[0]
    if monday not in weeks:
        raise BotsieveError(
            f"{user!r} made no requests in the week of {monday}. "
            f"Their newest weeks begin on {', '.join(map(str, weeks[:5]))}."
        )
    return monday
