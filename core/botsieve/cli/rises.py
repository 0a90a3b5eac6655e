"""Rises on one store, and the campaigns that explain them."""

from datetime import datetime
from typing import Annotated

import typer

from botsieve.cli.context import open_workspace

commands = typer.Typer()
campaigns = typer.Typer(help="Enter the days of stores' mailings.", no_args_is_help=True)
commands.add_typer(campaigns, name="campaigns")

Store = Annotated[str, typer.Argument(help="The store's id.")]
FirstDay = Annotated[datetime, typer.Argument(formats=["%Y-%m-%d"], metavar="FIRST_DAY")]
LastDay = Annotated[
    datetime | None,
    typer.Argument(formats=["%Y-%m-%d"], metavar="[LAST_DAY]", help="Default: the first day."),
]


@commands.command()
def rises(context: typer.Context, month: Annotated[str, typer.Option(metavar="YYYY-MM")]) -> None:
    """List a scored month's unexplained rises, to ask the stores about."""
    from botsieve.causes.rises.unexplained import unexplained_rises
    from botsieve.errors import BotsieveError

    snapshot = open_workspace(context).read()
    found = unexplained_rises(snapshot, month)
    if month not in snapshot.months("click_scores"):
        raise BotsieveError(f"{month} has no scores. Run `botsieve score clicks` first.")
    lines = [f"{rise.store_name} ({rise.store_id}): {rise.text}" for rise in found]
    typer.echo("\n".join(lines) or f"{month} has no unexplained rise.")


@campaigns.command()
def add(context: typer.Context, store: Store, first: FirstDay, last: LastDay = None) -> None:
    """Enter a campaign. Flags that it lifts go with the next scoring."""
    from botsieve.causes.rises.campaigns import add_campaign

    added = add_campaign(open_workspace(context), store, first.date(), (last or first).date())
    typer.echo(f"Entered: {added}.")


@campaigns.command()
def remove(context: typer.Context, store: Store, first: FirstDay, last: LastDay = None) -> None:
    """Remove a campaign."""
    from botsieve.causes.rises.campaigns import remove_campaign

    gone = remove_campaign(open_workspace(context), store, first.date(), (last or first).date())
    typer.echo(f"Removed: {gone}.")


@campaigns.command("list")
def show(context: typer.Context) -> None:
    """List the campaigns."""
    from botsieve.causes.rises.campaigns import CampaignSettings

    days = open_workspace(context).read().settings(CampaignSettings).days
    typer.echo("\n".join(map(str, days)) or "No campaign is entered.")
