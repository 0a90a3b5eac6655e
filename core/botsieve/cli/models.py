"""List, judge and choose models."""

from typing import TYPE_CHECKING, Annotated

import typer

from botsieve.cli.context import Month, open_workspace, progress_bar
from botsieve.cli.scoring import Subject

if TYPE_CHECKING:
    from botsieve.models.quality.comparison import Comparison

models = typer.Typer(help="List, judge and choose models.", no_args_is_help=True)
commands = typer.Typer()
commands.add_typer(models, name="models")

ModelId = Annotated[str, typer.Argument(metavar="MODEL")]


@models.command("list")
def list_models(context: typer.Context) -> None:
    """Show every model. A star marks the active ones."""
    from botsieve.models.registry import active_card, model_cards

    workspace = open_workspace(context)
    for subject in "clicks", "users":
        active = active_card(workspace, subject).model_id
        for card in model_cards(workspace, subject):
            typer.echo(
                f"{'*' if card.model_id == active else ' '} {card.model_id:18} {subject:7}"
                f"{card.algorithm:9}{card.labels} labels until {card.last_time:%Y-%m-%d}"
            )


@models.command()
def card(context: typer.Context, model_id: ModelId) -> None:
    """Print a model's card as JSON."""
    from botsieve.models.registry import find_card

    typer.echo(find_card(open_workspace(context), model_id).model_dump_json(indent=2))


@models.command()
def activate(context: typer.Context, model_id: ModelId) -> None:
    """Score with this model from now on. An earlier one's id rolls back."""
    from botsieve.models.registry import activate_model

    activate_model(open_workspace(context), model_id)
    typer.echo(f"{model_id} is active. `botsieve score` brings the scores up to date.")


@models.command()
def threshold(context: typer.Context, model_id: ModelId, score: float) -> None:
    """Set the score from which a model flags."""
    from botsieve.models.registry import set_threshold

    set_threshold(open_workspace(context), model_id, score)
    typer.echo(f"{model_id} flags from {score:g}. `botsieve score` brings the flags up to date.")


@models.command()
def compare(
    context: typer.Context,
    model_ids: Annotated[list[str], typer.Argument(metavar="MODEL...")],
    declared: Annotated[
        bool,
        typer.Option("--declared", help="Judge by declared crawlers, whatever they learned from."),
    ] = False,
    random_split: Annotated[
        bool, typer.Option(help="Fit each once more, for the flattering figure.")
    ] = True,
) -> None:
    """Measure models on the labelled days that none of them has seen."""
    from botsieve.models.quality.comparison import compare_models

    with progress_bar() as progress:
        comparison = compare_models(
            open_workspace(context),
            model_ids,
            labels="declared" if declared else None,
            with_random_split=random_split,
            progress=progress,
        )
    _print(comparison)


@models.command()
def retrain(context: typer.Context, subject: Subject) -> None:
    """Train again on today's labels, and compare with the active model. Activates nothing."""
    from botsieve.models.quality import comparison

    with progress_bar() as progress:
        compared = comparison.retrain(open_workspace(context), subject, progress=progress)
    _print(compared)


@models.command()
def drift(context: typer.Context, subject: Subject, month: Month) -> None:
    """Say what has moved since the active model was trained."""
    from botsieve.models.quality.drift import feature_drift, reference_month, verdict_drift

    workspace = open_workspace(context)
    warnings = verdict_drift(workspace, subject, month) + feature_drift(workspace, subject, month)
    reference = reference_month(workspace, subject, month)
    calm = (
        f"Nothing has moved much since {reference}." if reference else "There is no earlier month."
    )
    typer.echo("\n".join(warnings) or calm)


def _print(comparison: "Comparison") -> None:
    typer.echo(f"{comparison} In brackets: 95% intervals, from resampling sources.")
    typer.echo(comparison.table().to_string(index=False))
