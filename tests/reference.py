"""Write docs/reference.md from the code: `python tests/reference.py`."""

import inspect
import json
from pathlib import Path
from typing import Literal, get_args, get_origin

import typer

import botsieve
from botsieve.cli import app
from botsieve.settings import sections

PAGE = Path(__file__).parents[1] / "docs/reference.md"

EXAMPLE = """\
import botsieve

workspace = botsieve.Workspace("my-workspace", actor="billing")
print(botsieve.import_clicks(workspace, "clicks.csv"))
print(botsieve.score_month(workspace))

costliest = botsieve.cases(workspace, "2025-11")["case_id"][0]
queue = botsieve.queued_clicks(workspace, "2025-11")
clicks = queue[queue["case_id"] == costliest]
print(botsieve.explain_clicks(workspace, clicks).for_spam())

botsieve.decide_clicks(workspace, clicks, "spam", "Scrapes through the night")
botsieve.export(workspace, "spam", "spam.csv", "2025-11")
"""
CONSTANTS = {
    "EXPORTS": "Each export by its name, with its `title`, `description` and `suffixes`.",
    "STARTERS": "The folder of the starter models, `clicks` and `users`.",
}


def reference():
    return "\n".join(
        [
            "# Reference\n",
            "Commands, settings and Python names. They keep working in later versions, as do the",
            "[HTTP routes](api.md) and the [export columns](billing.md#exports). This page is",
            "written by `python tests/reference.py`.\n",
            "## Commands\n",
            "Errors go to standard error, with a non-zero exit.\n",
            *_command("botsieve", typer.main.get_command(app)),
            "## Settings\n",
            "Change them on the Settings page, or with `botsieve settings set NAME VALUE`.\n",
            *_table("Setting | Default | Meaning", _settings()),
            "## Python\n",
            "Only the names that `botsieve` itself offers are public, with `__version__`. Where a",
            "function takes `paths`, give it one or a list.\n",
            f"```python\n{EXAMPLE}```\n",
            *_table("Name | What it does", _names()),
        ]
    )


def _command(path, command):
    inner = getattr(command, "commands", {})
    options = [param for param in command.params if param.param_type_name == "option"]
    arguments = [(p.metavar or p.name.upper()) for p in command.params if p not in options]
    if options or not inner:
        yield f"### `{' '.join([path, *arguments])}`\n\n{inspect.cleandoc(command.help)}\n"
    rows = [
        (f"`{', '.join(p.opts + p.secondary_opts) if p in options else p.name.upper()}`", _help(p))
        for p in command.params
        if p in options or p.help
    ]
    yield from _table("Option | Meaning", rows) if rows else ()
    for name, each in inner.items():
        yield from _command(f"{path} {name}", each)


def _help(param):
    kind = param.type_descriptor.annotation
    choices = ", ".join(f"`{choice}`" for choice in get_args(kind) if get_origin(kind) is Literal)
    stated = isinstance(param.default, str | int | float) and not isinstance(param.default, bool)
    parts = [
        param.help,
        choices and f"One of {choices}.",
        stated and param.default != "" and f"Default: {param.default}.",
        param.envvar and f"Also `{param.envvar}`.",
    ]
    return " ".join(filter(None, parts))


def _settings():
    for name, section in sections().items():
        for field, default in section().model_dump(mode="json").items():
            meaning = section.model_fields[field].description
            assert meaning, f"{name}.{field} has no description"
            yield f"`{name}.{field}`", f"`{json.dumps(default, ensure_ascii=False)}`", meaning


def _names():
    for name in botsieve.__all__:
        named = getattr(botsieve, name)
        if not callable(named):
            yield f"`{name}`", CONSTANTS[name]
            continue
        if name != "BotsieveError":
            bare = inspect.Parameter.empty
            taken = inspect.signature(named).parameters.values()
            shown = [p.replace(annotation=bare, default=_simple(p.default)) for p in taken]
            name += str(inspect.Signature(shown)).replace("Ellipsis", "...")
        yield f"`{name}`", " ".join(inspect.getdoc(named).split("\n\n")[0].split())


def _simple(default):
    plain = default is inspect.Parameter.empty or isinstance(default, str | int | tuple | None)
    return default if plain else ...


def _table(header, rows):
    yield f"| {header} |\n|{' --- |' * len(header.split('|'))}"
    yield from ("| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in rows)
    yield ""


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
