"""Groups of ids that together make one crawl, on the command line."""

from typing import Annotated, Literal

import typer

from botsieve.cli.context import Month, open_workspace
from botsieve.cli.deciding import Overrule

commands = typer.Typer()
groups = typer.Typer(help="Groups of ids that together make one crawl.", no_args_is_help=True)
commands.add_typer(groups, name="groups")

GroupId = Annotated[str, typer.Argument(metavar="GROUP", help="As `groups list` names it.")]


@groups.command("list")
def list_groups(context: typer.Context, month: Month) -> None:
    """List the month's groups, the highest score first."""
    from botsieve.review.user_groups import month_groups

    found = month_groups(open_workspace(context).read(), month).fillna("")
    for group in found.to_dict("records"):
        typer.echo(
            f"{group['group_id']}  score {group['score']:.2f} {len(group['user_ids']):>5,} ids "
            f"{group['open']:>5,} open {group['requests']:>7,} requests  {group['pattern']}".strip()
        )
    if found.empty:
        typer.echo(f"No group is flagged in {month}. Have its users been scored?")


@groups.command()
def show(context: typer.Context, group_id: GroupId) -> None:
    """Say why a group's ids are one suspect, and list them."""
    from botsieve.models.users.explaining import explain_user
    from botsieve.review.user_groups import group_ties, load_group

    workspace = open_workspace(context)
    group = load_group(workspace.read(), group_id)
    why = explain_user(workspace, group.user_ids[0], group.week)
    typer.echo(f"Group {group_id}, week of {group.week}: score {why.score:.2f}")
    for sentence in [*group_ties(workspace.read(), group.week, group.user_ids), *why.for_spam()]:
        typer.echo(f"  {sentence}")
    for member in group.members.to_dict("records"):
        typer.echo(
            f"{member['status']:<9} {member['requests']:>4,.0f} requests  {member['user_id']}"
        )


@groups.command()
def decide(
    context: typer.Context,
    group_id: GroupId,
    verdict: Annotated[Literal["spam", "ham"], typer.Argument(help="Confirm, or clear.")],
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why. Kept with the decision.")],
    leave_out: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", help="A member not to decide. May be repeated."),
    ] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Also the members that are allowed or decided already.")
    ] = False,
    overrule: Overrule = True,
) -> None:
    """Decide a group's members that wait for review, as one decision with one undo."""
    from botsieve.review.decisions import decide_group
    from botsieve.review.user_groups import load_group

    workspace = open_workspace(context)
    snapshot = workspace.read()
    group = load_group(snapshot, group_id)
    left_out = {*map(snapshot.as_stored, leave_out or ()), *([] if everything else group.settled)}
    kind = "crawler" if verdict == "spam" else None
    outcome = decide_group(
        workspace, group, group.without(left_out), verdict, reason, kind=kind, overrule=overrule
    )
    typer.echo(f"Group {group_id}: {outcome}")
    if left_out:
        typer.echo(f"Left out: {', '.join(sorted(left_out))}.")
