"""Trails on the command line."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from botsieve.cli.context import open_workspace
from botsieve.errors import BotsieveError

commands = typer.Typer()


@commands.command()
def trail(
    context: typer.Context,
    user: Annotated[
        str, typer.Option(metavar="ID", help="The user id, or the address if the log has none.")
    ],
    output: Annotated[Path, typer.Option(metavar="FILE", help="The GeoJSON file to write.")],
    week: Annotated[
        datetime | None,
        typer.Option(
            formats=["%Y-%m-%d"],
            metavar="DATE",
            help="Any day of the week. Default: the user's newest week.",
        ),
    ] = None,
) -> None:
    """Write a user's week as GeoJSON: the path, stops, impossible jumps and every request."""
    from botsieve.users.finding import user_weeks
    from botsieve.users.geojson import trail_geojson
    from botsieve.users.trail import load_trail
    from botsieve.users.weeks import monday_of

    snapshot = open_workspace(context).read()
    weeks = user_weeks(snapshot, user).index
    if weeks.empty:
        raise BotsieveError(f"There are no requests from the user {user!r}. Check the id.")
    monday = monday_of(week.date()) if week else weeks[0]
    if monday not in weeks:
        raise BotsieveError(
            f"{user!r} made no requests in the week of {monday}. "
            f"Their newest weeks begin on {', '.join(map(str, weeks[:5]))}."
        )
    found = load_trail(snapshot, user, monday)
    output.write_text(trail_geojson(found, simulated=snapshot.simulated), encoding="utf-8")
    kind = "simulated requests" if snapshot.simulated else "requests"
    typer.echo(f"Wrote {len(found.requests):,} {kind} from the week of {monday} to {output}.")
