"""Train and score."""

from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal

import typer

from botsieve.cli.context import AnyMonth, mapping_of, open_workspace, progress_bar
from botsieve.errors import BotsieveError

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
        Literal["all", "paper", "top65"] | None,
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
def score(
    context: typer.Context,
    subject: Subject,
    files: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FILE...]", help="With --logs: files, folders or glob patterns."),
    ] = None,
    month: AnyMonth = None,
    scheduler: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Score on the workers of this Dask scheduler."),
    ] = None,
    scratch: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="A shared folder for the workers' files. Default: the workspace."
        ),
    ] = None,
    logs: Annotated[
        bool,
        typer.Option(
            "--logs", help="Have the workers score FILE..., and store only the flagged sources."
        ),
    ] = False,
    model_from: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="With --logs: take that workspace's active model."),
    ] = None,
    zone: Annotated[
        str | None, typer.Option(metavar="NAME", help="With --logs: as in an import.")
    ] = None,
    mapping: Annotated[
        list[str] | None,
        typer.Option("--map", metavar="FIELD=COLUMN", help="With --logs: as in an import."),
    ] = None,
) -> None:
    """Score a month, or by default all that the active model has not scored yet."""
    if scheduler is None and (logs or scratch):
        raise BotsieveError("--logs and --scratch are for a cluster. Name its --scheduler.")
    if logs != bool(files) or (not logs and (model_from or zone or mapping)):
        raise BotsieveError("Files, --model-from, --zone and --map go with --logs FILE...")

    workspace = open_workspace(context)
    with progress_bar() as progress:
        if scheduler is None:
            from botsieve.scoring import queue_clicks, queue_users

            run = queue_clicks if subject == "clicks" else queue_users
            result = run(workspace, month, progress=progress)
        elif not files:
            from botsieve.cluster.scoring import score_on_cluster

            result = score_on_cluster(
                workspace, subject, scheduler, month, scratch=scratch, progress=progress
            )
        else:
            from botsieve.cluster.outside import score_logs
            from botsieve.ingest.options import ImportOptions

            options = ImportOptions(zone=zone, mapping=mapping_of(mapping))
            result = score_logs(
                workspace,
                subject,
                scheduler,
                files,
                month,
                options=options,
                model_from=model_from,
                scratch=scratch,
                progress=progress,
            )
    typer.echo(result)
