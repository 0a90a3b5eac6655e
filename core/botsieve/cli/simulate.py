"""`botsieve simulate`: write a simulated world to files."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from botsieve.cli.context import progress_bar


def simulate(
    folder: Annotated[Path, typer.Argument(help="Where to write. Made if it is missing.")],
    seed: Annotated[int, typer.Option(help="Another seed gives another world.")] = 0,
    months: Annotated[int, typer.Option(help="How many months, from September 2025.")] = 3,
    clicks_per_month: Annotated[int, typer.Option(help="In an ordinary month.")] = 40_000,
    unreviewed_months: Annotated[
        int, typer.Option(help="How many of the last months have no labels.")
    ] = 1,
    app_users: Annotated[
        int | None,
        typer.Option(
            help="How many visitors also make app requests. This holds all clicks in memory. "
            "Default: as in the sample, or none above a million clicks."
        ),
    ] = None,
    mailing_share: Annotated[
        float, typer.Option(help="Add stores' mailings to new visitors, as a share of the clicks.")
    ] = 0.0,
    fleet_share: Annotated[
        float, typer.Option(help="Add fleets of home addresses, as a share of the clicks.")
    ] = 0.0,
    partners: Annotated[
        bool,
        typer.Option(
            help="Add referrers, publishers, orders and a partner that sends paid clicks."
        ),
    ] = True,
    format: Annotated[Literal["parquet", "csv"], typer.Option(help="The file format.")] = "parquet",
    truth: Annotated[
        bool, typer.Option("--truth", help="Also write who really made each click.")
    ] = False,
) -> None:
    """Write simulated logs, one file a month. The defaults remake the sample."""
    from botsieve.simulate.files import write_world
    from botsieve.simulate.world import SAMPLE, World

    if app_users is None:
        app_users = SAMPLE.app_users if months * clicks_per_month <= 1_000_000 else 0
    world = World(
        seed=seed,
        months=months,
        clicks_per_month=clicks_per_month,
        unreviewed_months=unreviewed_months,
        app_users=app_users,
        mailing_share=mailing_share,
        fleet_share=fleet_share,
        partners=partners,
    )
    with progress_bar() as progress:
        paths = write_world(world, folder, truth=truth, format=format, progress=progress)
    for path in paths:
        typer.echo(path)
