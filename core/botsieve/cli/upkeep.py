"""Commands that look after the workspace: backup, restore, verify, erase and retention."""

import sys
from contextlib import nullcontext
from typing import Annotated

import typer

from botsieve.cli.context import open_workspace, progress_bar

commands = typer.Typer()


@commands.command()
def backup(
    context: typer.Context,
    output: Annotated[
        str, typer.Argument(help="The ZIP file, or a folder for a dated one, here or in a bucket.")
    ],
) -> None:
    """Write the whole workspace to one file. Others can go on working."""
    from botsieve.upkeep.backup import backup

    with progress_bar() as progress:
        done = backup(open_workspace(context), output, progress=progress)
    typer.echo(done)


@commands.command()
def restore(
    context: typer.Context,
    source: Annotated[str, typer.Argument(help="A backup, or the folder of a safety copy.")],
    replace: Annotated[
        bool,
        typer.Option(
            "--replace", help="Replace a workspace that is in use, keeping a safety copy."
        ),
    ] = False,
    damaged_only: Annotated[
        bool,
        typer.Option("--damaged-only", help="Put back only damaged files, and keep later work."),
    ] = False,
) -> None:
    """Bring a backup back, and erase again whoever was erased after it was made."""
    from botsieve.upkeep.archive import fetched
    from botsieve.upkeep.backup import restore
    from botsieve.upkeep.damage import restore_damaged

    if replace and damaged_only:
        raise typer.BadParameter("Give --replace or --damaged-only, not both.")
    with fetched(source) as file, progress_bar() as progress:
        if damaged_only:
            done = restore_damaged(open_workspace(context), file, progress=progress)
        else:
            done = restore(open_workspace(context), file, replace=replace, progress=progress)
    typer.echo(done)


@commands.command()
def verify(
    context: typer.Context,
    backup: Annotated[
        str | None, typer.Argument(help="A backup to check in place of the workspace.")
    ] = None,
    write_off: Annotated[
        bool,
        typer.Option(
            "--write-off", help="Give up the damaged logs, scores and models that no backup holds."
        ),
    ] = False,
) -> None:
    """Check every file against its checksum, and name those that are damaged."""
    from botsieve.upkeep import damage
    from botsieve.upkeep.archive import fetched
    from botsieve.workspace.storage.checksums import Damaged

    if backup and write_off:
        raise typer.BadParameter("--write-off is for the workspace, not for a backup.")
    try:
        with fetched(backup) if backup else nullcontext() as file, progress_bar() as progress:
            if write_off:
                done = damage.write_off(open_workspace(context), progress=progress)
            else:
                done = damage.verify(open_workspace(context), file, progress=progress)
    except Damaged as error:
        typer.echo("\n".join(error.faults))
        raise
    typer.echo(done)


@commands.command()
def erase(
    context: typer.Context,
    ip: Annotated[
        list[str] | None, typer.Option("--ip", metavar="IP", help="An address. May be repeated.")
    ] = None,
    user: Annotated[
        list[str] | None, typer.Option("--user", metavar="ID", help="A user's id. May be repeated.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first at a terminal.")] = False,
    even_if_unknown: Annotated[
        bool,
        typer.Option(
            "--even-if-unknown",
            help="Record it though no row matches, so that imports and restores leave them out.",
        ),
    ] = False,
) -> None:
    """Remove a person from every table and file. Clicks keep their ids and amounts."""
    from botsieve.upkeep.erasure import erase, typed_names

    names = typed_names(ip or (), user or ())
    if sys.stdin.isatty() and not yes:
        typer.confirm(f"Erase {', '.join(sorted(names))}? It cannot be undone.", abort=True)
    with progress_bar() as progress:
        done = erase(
            open_workspace(context),
            ips=ip or (),
            user_ids=user or (),
            even_if_unknown=even_if_unknown,
            progress=progress,
        )
    if done.carried_out:
        typer.echo(done)
    else:
        typer.echo(f"Warning: {done}\nTo keep them out of later imports, add --even-if-unknown.")


@commands.command()
def retention(context: typer.Context) -> None:
    """Erase everyone from the months that are older than privacy.keep_months."""
    from botsieve.upkeep.erasure import apply_retention

    with progress_bar() as progress:
        done = apply_retention(open_workspace(context), progress=progress)
    typer.echo(done)
