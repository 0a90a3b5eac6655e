"""Commands of the review: cases, decide, undo, and the allow and deny lists."""

from datetime import datetime
from typing import Annotated, Literal

import typer

from botsieve.cli.context import Month, Preview, open_workspace
from botsieve.errors import BotsieveError

commands = typer.Typer()
lists = typer.Typer(help="The allow and deny lists.", no_args_is_help=True)
commands.add_typer(lists, name="lists")

Address = Annotated[str | None, typer.Option("--ip", metavar="IP", help="An address.")]
User = Annotated[str | None, typer.Option("--user", metavar="ID", help="A user's id.")]
Overrule = Annotated[
    bool, typer.Option(help="Reverse another person's decision and say so, or else refuse.")
]


@commands.command()
def cases(
    context: typer.Context,
    month: Month,
    everything: Annotated[bool, typer.Option("--all", help="Decided cases too.")] = False,
    limit: Annotated[
        int | None, typer.Option(min=1, help="The most cases to list. Default: 30, or in JSON all.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="As a list in JSON, with ids.")] = False,
) -> None:
    """List the month's open cases, the costliest first."""
    from pydantic_core import to_json

    from botsieve.review.case_records import records_of
    from botsieve.review.cases import cases, open_cases, progress_of
    from botsieve.review.prices import money
    from botsieve.workspace.billing_settings import BillingSettings

    workspace = open_workspace(context)
    queue = cases(workspace, month)
    wanted = queue if everything else open_cases(queue)
    if as_json:
        typer.echo(to_json(records_of(wanted[:limit]), indent=1, ensure_ascii=True))
        return
    limit = limit or 30
    if queue.empty:
        typer.echo(f"Nothing is flagged in {month}. Has it been imported and scored?")
        return
    currency = workspace.read().settings(BillingSettings).currency
    for case in wanted.head(limit).to_dict("records"):
        amount = money(case["amount"] if case["unpriced"] < case["clicks"] else None, currency)
        typer.echo(f"{case['clicks']:>9,} clicks {amount:>16}  {case['status']:<9} {case['title']}")
    if len(wanted) > limit:
        typer.echo(f"And {len(wanted) - limit:,} more.")
    typer.echo(progress_of(queue, currency).text)


@commands.command()
def decide(
    context: typer.Context,
    verdict: Annotated[Literal["spam", "ham"], typer.Argument(help="Confirm, or clear.")],
    month: Month,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why. Kept with the decision.")],
    ip: Address = None,
    user: User = None,
    case: Annotated[
        str | None, typer.Option(metavar="ID", help="A whole case, as `cases --json` names it.")
    ] = None,
    kind: Annotated[
        str | None, typer.Option(help="crawler, click bot, human spam or repeat click.")
    ] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Also the clicks and weeks that are not flagged.")
    ] = False,
    overrule: Overrule = True,
) -> None:
    """Decide a case, or an address's or a user's flagged clicks and a user's flagged weeks."""
    from botsieve.review.closed_months import is_closed
    from botsieve.review.sources import decide_source
    from botsieve.review.whole_cases import decide_case
    from botsieve.wording import counted
    from botsieve.workspace.billing_settings import BillingSettings

    workspace = open_workspace(context)
    if case:
        if ip or user or everything:
            raise BotsieveError("--case goes without --ip, --user and --all.")
        typer.echo(
            decide_case(workspace, month, case, verdict, reason, kind=kind, overrule=overrule)
        )
        return
    done = decide_source(
        workspace,
        month,
        verdict,
        reason,
        ip=ip,
        user_id=user,
        kind=kind,
        everything=everything,
        overrule=overrule,
    )
    for outcome in done.outcomes:
        typer.echo(f"{done.subject}, {month}: {outcome}")
    snapshot = workspace.read()
    if done.stake.amount:
        typer.echo(f"At stake: {done.stake.text(snapshot.settings(BillingSettings).currency)}.")
    if done.imported_as_spam:
        typer.echo(
            f"{done.imported_as_spam:,} of them came in as spam, and stay removed either way."
        )
    if done.left_alone:
        typer.echo(f"Left alone: {counted(done.left_alone, 'click')} not flagged (see --all).")
    if done.stake.clicks and is_closed(snapshot, month):
        typer.echo(f"{month} is closed, so any change to a bill becomes an adjustment.")


@commands.command()
def undo(
    context: typer.Context,
    decision: Annotated[int, typer.Argument(help="The number that `decide` printed.")],
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why.")] = "",
    overrule: Overrule = True,
) -> None:
    """Take a decision back. Both stay on record."""
    from botsieve.review.decisions import undo

    typer.echo(undo(open_workspace(context), decision, reason, overrule=overrule))


@lists.command()
def show(context: typer.Context) -> None:
    """List the entries of both lists."""
    from botsieve.review.lists import entries

    listed = entries(open_workspace(context).read())
    for entry in listed:
        typer.echo(
            f"{entry.entry_id:>4}  {entry.list:<5} {entry}{entry.terms}: "
            f"{entry.note} ({entry.added_by})"
        )
    if not listed:
        typer.echo("Both lists are empty.")


@lists.command()
def add(
    context: typer.Context,
    name: Annotated[Literal["allow", "deny"], typer.Argument(metavar="allow|deny")],
    note: Annotated[str, typer.Option(metavar="TEXT", help="Why it is listed.")],
    ip: Address = None,
    network: Annotated[str | None, typer.Option("--range", metavar="CIDR", help="A range.")] = None,
    asn: Annotated[str | None, typer.Option(metavar="NUMBER", help="A whole network.")] = None,
    user: User = None,
    expires: Annotated[
        datetime | None,
        typer.Option(formats=["%Y-%m-%d"], help="The last day whose traffic it covers."),
    ] = None,
    standing: Annotated[
        bool, typer.Option("--standing", help="Confirm its clicks without review, in your name.")
    ] = False,
    bill: Annotated[
        bool, typer.Option("--bill", help="On allowing, bill what was confirmed without review.")
    ] = False,
    preview: Preview = False,
) -> None:
    """Keep a source out of the queue, or put all its clicks in it."""
    from botsieve.billing.previews.standing import preview_entry
    from botsieve.review.list_changes import add_entry
    from botsieve.review.lists import Scope

    sources: dict[Scope, str | None] = {"address": ip, "range": network, "asn": asn, "user": user}
    given = [(scope, value) for scope, value in sources.items() if value is not None]
    if len(given) != 1:
        raise BotsieveError("Name one source, with --ip, --range, --asn or --user.")
    workspace = open_workspace(context)
    last_day = expires.date() if expires else None
    act = preview_entry if preview else add_entry
    typer.echo(
        act(workspace, name, *given[0], note, expires=last_day, standing=standing, bill=bill)
    )


@lists.command()
def remove(
    context: typer.Context,
    entry_id: Annotated[int, typer.Argument(metavar="ENTRY", help="As `lists show` numbers it.")],
    take_back: Annotated[
        bool, typer.Option("--take-back", help="Undo its standing decisions too.")
    ] = False,
    preview: Preview = False,
) -> None:
    """Take an entry off its list."""
    from botsieve.billing.previews.standing import preview_removal
    from botsieve.review.list_changes import remove_entry

    workspace = open_workspace(context)
    effect = preview_removal(workspace, entry_id, take_back=take_back)
    if preview:
        typer.echo(effect)
        return
    entry = remove_entry(workspace, entry_id, take_back=take_back)
    typer.echo(f"Took {entry} off the {entry.list} list.")
    if effect.lines:
        typer.echo("\n".join(effect.sentences))
