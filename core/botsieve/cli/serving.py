"""Serve the API alone, and say who may use it and the console."""

from typing import Annotated, Literal

import typer

from botsieve.cli.context import open_workspace

commands = typer.Typer()
tokens = typer.Typer(help="Create, list and revoke API tokens.", no_args_is_help=True)
people = typer.Typer(help="Say who may sign in to the console.", no_args_is_help=True)
commands.add_typer(tokens, name="tokens")
commands.add_typer(people, name="people")

Host = Annotated[
    str, typer.Option(metavar="ADDRESS", help="Any but a loopback address needs sign-in.")
]
Role = Annotated[Literal["viewer", "analyst", "admin"], typer.Option(help="What it may do.")]


@commands.command()
def serve(
    context: typer.Context,
    host: Host = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535)] = 8501,
) -> None:
    """Serve the HTTP API without the console."""
    from botsieve.api.guard import SignIn, check_listening

    sign_in = SignIn.from_secrets_files()
    check_listening(host, sign_in)

    import uvicorn

    from botsieve.api.server import standalone

    # Addresses and user ids in queries stay out of the log.
    uvicorn.run(
        standalone(open_workspace(context), sign_in), host=host, port=port, access_log=False
    )


@tokens.command()
def create(context: typer.Context, name: str, role: Role = "viewer") -> None:
    """Print a new token. It cannot be shown again."""
    from botsieve.workspace.access.tokens import create_token

    typer.echo(create_token(open_workspace(context), name, role))


@tokens.command("list")
def list_tokens(context: typer.Context) -> None:
    """Show every token's name and role."""
    from botsieve.workspace.access.tokens import tokens

    listed = tokens(open_workspace(context).read())
    for token in listed:
        state = f"revoked {token.revoked_at:%F}" if token.revoked_at else "in use"
        made = f"created {token.created_at:%F} by {token.created_by}"
        typer.echo(f"{token.name:20} {token.role:8} {made}, {state}")
    if not listed:
        typer.echo("There are no tokens. `botsieve tokens create NAME` makes one.")


@tokens.command()
def revoke(context: typer.Context, name: str) -> None:
    """Refuse a token from the next request on."""
    from botsieve.workspace.access.tokens import revoke_token

    typer.echo(revoke_token(open_workspace(context), name))


@people.command()
def add(
    context: typer.Context,
    email: str,
    role: Annotated[
        Literal["viewer", "analyst", "admin"] | None,
        typer.Option(help="What they may do. Default for a new person: viewer."),
    ] = None,
) -> None:
    """Let a person sign in, or change their role. The workspace then needs sign-in."""
    from botsieve.workspace.access.people import add_person, set_role

    workspace = open_workspace(context)
    typer.echo(set_role(workspace, email, role) if role else add_person(workspace, email, "viewer"))


@people.command("list")
def list_people(context: typer.Context) -> None:
    """Show everyone who may sign in."""
    from botsieve.workspace.access.people import people

    lines = [f"{role:8} {email}" for email, role in people(open_workspace(context).read()).items()]
    typer.echo("\n".join(lines) or "Nobody is listed. `botsieve people add EMAIL` lets one in.")


@people.command()
def remove(context: typer.Context, email: str) -> None:
    """Shut a person out, in open tabs too. Their decisions stay."""
    from botsieve.workspace.access.people import set_role

    typer.echo(set_role(open_workspace(context), email, None))
