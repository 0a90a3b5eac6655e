"""Send users to a CAPTCHA, and learn from the results."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from botsieve.cli.context import Columns, mapping_of, open_workspace, progress_bar

challenges = typer.Typer(
    help="Send users to a CAPTCHA, and learn from the results.", no_args_is_help=True
)
commands = typer.Typer()
commands.add_typer(challenges, name="challenges")

Output = Annotated[Path, typer.Option(metavar="FILE", help="A .csv, .parquet or .xlsx file.")]
RoundId = Annotated[int | None, typer.Option("--round", metavar="N", help="Default: the newest.")]


@challenges.command()
def draw(
    context: typer.Context,
    output: Output,
    week: Annotated[
        datetime | None,
        typer.Option(
            formats=["%Y-%m-%d"], metavar="DATE", help="Any day of the week. Default: the newest."
        ),
    ] = None,
    random: Annotated[
        int, typer.Option(min=0, metavar="N", help="How many other users to draw at random.")
    ] = 100,
    most_hits: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="Take only the highest scores.")
    ] = None,
    rival: Annotated[
        str | None,
        typer.Option(metavar="MODEL", help="Give half of the map's cells to this model."),
    ] = None,
) -> None:
    """Start a round: list the active model's hits and a random sample of the other users."""
    from botsieve.exports.challenges import check_output, export_challenges
    from botsieve.review.challenges.rounds import draw_challenges

    check_output(output)
    workspace = open_workspace(context)
    with progress_bar() as progress:
        drawn = draw_challenges(
            workspace,
            week=week.date() if week else None,
            random=random,
            most_hits=most_hits,
            rival_id=rival,
            progress=progress,
        )
    typer.echo(export_challenges(workspace, output, drawn.round_id))


@challenges.command()
def export(context: typer.Context, output: Output, round_id: RoundId = None) -> None:
    """Write a round's list again, with the results so far."""
    from botsieve.exports.challenges import export_challenges

    typer.echo(export_challenges(open_workspace(context), output, round_id))


@challenges.command("import")
def import_(
    context: typer.Context,
    file: Annotated[
        Path, typer.Argument(help="A table of challenge_id or user_id, and passed or failed.")
    ],
    round_id: Annotated[
        int | None,
        typer.Option("--round", metavar="N", help="Default: each user's newest challenge."),
    ] = None,
    mapping: Columns = None,
) -> None:
    """Record who passed and who failed. The next training run takes them as labels."""
    from botsieve.ingest.options import ImportOptions
    from botsieve.review.challenges.results import import_results

    options = ImportOptions(mapping=mapping_of(mapping))
    typer.echo(import_results(open_workspace(context), file, round_id, options))


@challenges.command()
def report(context: typer.Context, round_id: RoundId = None) -> None:
    """Show the crawlers found and the precision of each model in a round."""
    from botsieve.review.challenges.report import round_report

    typer.echo(round_report(open_workspace(context), round_id))
