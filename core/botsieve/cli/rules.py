"""`botsieve rules`: a team's own rules."""

from typing import Annotated, Any, Literal

import typer

from botsieve.cli.context import Preview, open_workspace

commands = typer.Typer()
rules = typer.Typer(help="Your own rules, each a named filter.", no_args_is_help=True)
commands.add_typer(rules, name="rules")

_WHERE = typer.Option(metavar="FILTER", help="""Such as 'referrer contains "ptc"'.""")

Rule = Annotated[str, typer.Argument(help="Its name or number.")]
Action = Annotated[
    Literal["queue", "confirm", "exempt"] | None,
    typer.Option(help="Queue its clicks (at first), confirm them in your name, or flag none."),
]
Limit = Annotated[
    int | None,
    typer.Option(metavar="N", min=0, help="Let so many of each visitor's pass. 0 is no limit."),
]
Per = Annotated[
    Literal["minute", "hour", "day", "week"] | None,
    typer.Option(help="The period of the limit. At first a day."),
]
Category = Annotated[
    Literal["GIVT", "SIVT"] | None,
    typer.Option(case_sensitive=False, help="General or sophisticated (at first) invalid traffic."),
]
Note = Annotated[str | None, typer.Option(metavar="TEXT", help="Why, for colleagues.")]


@rules.command()
def add(
    context: typer.Context,
    name: Annotated[str, typer.Argument(help="Stores read it in their evidence reports.")],
    where: Annotated[str, _WHERE],
    action: Action = None,
    limit: Limit = None,
    per: Per = None,
    category: Category = None,
    note: Note = None,
    preview: Preview = False,
) -> None:
    """Make a filter a cause of its own. It counts at once, in every month."""
    from botsieve.causes.own_rules import RuleTerms

    given = _given(action=action, limit=limit, per=per, category=category, note=note)
    _save(context, RuleTerms(name, where, **given), None, preview)


@rules.command()
def change(
    context: typer.Context,
    rule: Rule,
    name: Annotated[str | None, typer.Option(metavar="TEXT", help="A new name.")] = None,
    where: Annotated[str | None, _WHERE] = None,
    action: Action = None,
    limit: Limit = None,
    per: Per = None,
    category: Category = None,
    note: Note = None,
    preview: Preview = False,
) -> None:
    """Save a new version of a rule. What it has confirmed stays confirmed."""
    from dataclasses import replace

    from botsieve.causes.own_rules import rule_named

    present = rule_named(open_workspace(context).read(), rule)
    given = _given(name=name, where=where, action=action, limit=limit, per=per)
    given |= _given(category=category, note=note)
    _save(context, replace(present.terms, **given), present.rule_id, preview)


@rules.command()
def remove(
    context: typer.Context,
    rule: Rule,
    take_back: Annotated[
        bool, typer.Option("--take-back", help="Undo its standing decisions too.")
    ] = False,
    preview: Preview = False,
) -> None:
    """End a rule. Its versions stay on record."""
    from botsieve.billing.previews.own_rules import preview_rule_removal
    from botsieve.review.rule_changes import remove_rule

    workspace = open_workspace(context)
    typer.echo(preview_rule_removal(workspace, rule, take_back=take_back))
    if not preview:
        typer.echo(remove_rule(workspace, rule, take_back=take_back))


@rules.command("list")
def list_rules(context: typer.Context) -> None:
    """List the rules, with their hits and how often analysts overturned them."""
    from botsieve.causes.own_rules import fault_of, own_rules
    from botsieve.insight.rule_record import record_of

    snapshot = open_workspace(context).read()
    for rule in own_rules(snapshot):
        fault = fault_of(snapshot, rule)
        record = f"It takes no clicks now. {fault}" if fault else f"{record_of(snapshot, rule)}."
        typer.echo(f"{rule}\n    {rule.terms}\n    {record}")
    if not own_rules(snapshot):
        typer.echo("There are no own rules.")


@rules.command()
def history(context: typer.Context, rule: Rule) -> None:
    """List a rule's versions, with who saved each."""
    from botsieve.causes.own_rules import rule_named, versions
    from botsieve.workspace.period import local_time

    snapshot = open_workspace(context).read()
    for each in versions(snapshot, rule_named(snapshot, rule, removed_too=True).rule_id):
        when = local_time(each.made_at, snapshot.site.time_zone)
        what = "Removed" if each.removed else f"“{each.terms.name}”. {each.terms}"
        typer.echo(f"{each.version:>3}  {when:%Y-%m-%d %H:%M}  {each.made_by}: {what}")


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _save(context: typer.Context, terms: Any, rule_id: int | None, preview: bool) -> None:
    from botsieve.billing.previews.own_rules import preview_own_rule
    from botsieve.review.rule_changes import save_rule

    workspace = open_workspace(context)
    typer.echo(preview_own_rule(workspace, terms, rule_id))
    if not preview:
        typer.echo(save_rule(workspace, terms, rule_id))
