"""Train and score."""

from datetime import datetime
from typing import Annotated, Literal

import typer

from botsieve.cli.context import AnyMonth, open_workspace, progress_bar

commands = typer.Typer()

Subject = Annotated[Literal["clicks", "users"], typer.Argument(metavar="clicks|users")]
Labels = Annotated[
    Literal["stored", "declared"],
    typer.Option(
        help="stored: imported labels and analysts' decisions. declared: visitors whose user "
        "agent names a crawler, to find those that do not."
    ),
]


@commands.command()
def train(
    context: typer.Context,
    subject: Subject,
    until: Annotated[
        datetime | None,
        typer.Option(formats=["%Y-%m-%d"], metavar="DATE", help="Use the rows before this day."),
    ] = None,
    model: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="default, xgboost, bagging, logistic or network; for users also aanet or blend.",
        ),
    ] = "default",
    features: Annotated[
        Literal["paper", "all", "top65"] | None,
        typer.Option(help="Default: all for the default model, paper for the others."),
    ] = None,
    labels: Labels = "stored",
    preset: Annotated[Literal["compact", "paper"], typer.Option(help="AANet's size.")] = "compact",
    activate: Annotated[
        bool, typer.Option("--activate", help="Score with it from now on, as with the first one.")
    ] = False,
) -> None:
    """Train a model on the workspace's labels."""
    from botsieve.models.training import Plan, train

    plan = Plan(subject=subject, model=model, features=features, labels=labels, preset=preset)
    with progress_bar() as progress:
        result = train(
            open_workspace(context),
            plan,
            until=until.date() if until else None,
            activate=activate,
            progress=progress,
        )
    typer.echo(result)


@commands.command()
def score(context: typer.Context, subject: Subject, month: AnyMonth = None) -> None:
    """Score a month, or by default all that the active model has not scored yet."""
    from botsieve.monthly import queue_clicks, queue_users

    run = queue_clicks if subject == "clicks" else queue_users
    with progress_bar() as progress:
        result = run(open_workspace(context), month, progress=progress)
    typer.echo(result)
