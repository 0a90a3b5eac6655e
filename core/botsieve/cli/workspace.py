"""The workspace as a whole: its console, its status and its settings."""

import json
import os
import runpy
import sys
from typing import Annotated

import typer

from botsieve.cli.context import Preview, open_workspace
from botsieve.cli.serving import Host

commands = typer.Typer()
settings = typer.Typer(help="Show and change settings.", no_args_is_help=True)
commands.add_typer(settings, name="settings")


@commands.command()
def console(
    context: typer.Context,
    sample: Annotated[bool, typer.Option("--sample", help="Open the simulated sample.")] = False,
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="Default: 8501.")] = None,
    host: Host = "127.0.0.1",
) -> None:
    """Open the console in a browser."""
    from botsieve.api.guard import SignIn, check_listening
    from botsieve.installation import CONSOLE_FOLDER

    sign_in = SignIn.from_secrets_files()
    check_listening(host, sign_in)
    workspace = open_workspace(context)
    if sample:
        from botsieve.sample import prepare_sample

        prepare_sample(workspace)
    os.environ["BOTSIEVE_WORKSPACE"] = str(workspace.path)
    os.environ["BOTSIEVE_ACTOR"] = workspace.actor
    os.environ["BOTSIEVE_SAMPLE"] = str(int(sample))
    # Run as `streamlit run` in this process, so that stopping the command stops the server.
    sys.argv = ["streamlit", "run", str(CONSOLE_FOLDER / "app.py"), "--server.address", host]
    sys.argv += ["--server.port", str(port)] if port else []
    # Unless it is told its name, Streamlit asks an outside service for the machine's address.
    sys.argv += ["--browser.serverAddress", sign_in.host] if sign_in else []
    runpy.run_module("streamlit", run_name="__main__")


@commands.command()
def status(
    context: typer.Context,
    as_json: Annotated[bool, typer.Option("--json", help="For programs.")] = False,
) -> None:
    """Show what the workspace holds."""
    from botsieve.insight.status import status_of

    found = status_of(open_workspace(context))
    typer.echo(found.model_dump_json(indent=2) if as_json else found)


@settings.command()
def show(context: typer.Context) -> None:
    """List every setting with its value."""
    from botsieve.settings import sections

    snapshot = open_workspace(context).read()
    for name, section in sections().items():
        for field, value in snapshot.settings(section).model_dump(mode="json").items():
            typer.echo(f"{name}.{field} = {json.dumps(value, ensure_ascii=False)}")


@settings.command("set")
def change(
    context: typer.Context,
    name: Annotated[str, typer.Argument(help="Such as site.time_zone.")],
    value: Annotated[str, typer.Argument(help="Text, a number, true or false, or JSON.")],
    preview: Preview = False,
) -> None:
    """Change one setting."""
    from botsieve.settings import change_settings, wanted_settings

    section, _, field = name.partition(".")
    if preview:
        from botsieve.billing.previews.settings import preview_settings

        workspace = open_workspace(context)
        typer.echo(preview_settings(workspace, wanted_settings(workspace, section, {field: value})))
        return
    changed = change_settings(open_workspace(context), section, {field: value})
    typer.echo(f"{name} = {json.dumps(changed.model_dump(mode='json')[field], ensure_ascii=False)}")
