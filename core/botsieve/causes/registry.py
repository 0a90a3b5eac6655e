"""The list of causes, found from the modules of this folder, and how to ask for one."""

import pkgutil
from collections.abc import Iterable
from functools import lru_cache
from importlib import import_module

import pandas as pd

import botsieve.causes
from botsieve.causes.cause import Cause
from botsieve.causes.own_rules import own_rules
from botsieve.workspace import Snapshot

_NOT_CAUSES = {"cause", "own_rules", "registry", "settings"}


def _defined() -> list[Cause]:
    """A folder is not imported: it holds the heavy work that a cause loads when it searches."""
    causes: list[Cause] = [
        import_module(f"botsieve.causes.{module.name}").CAUSE
        for module in pkgutil.iter_modules(botsieve.causes.__path__)
        if not module.ispkg and module.name not in _NOT_CAUSES
    ]
    return sorted(causes, key=lambda cause: (cause.place, cause.name))


CAUSES = {cause.name: cause for cause in _defined()}
RULES = {name: cause for name, cause in CAUSES.items() if cause.is_rule}


@lru_cache(maxsize=4)
def causes_in(snapshot: Snapshot) -> dict[str, Cause]:
    """`CAUSES`, and the workspace's own rules. A removed one stays, since decisions name it."""
    own = [rule.cause for rule in own_rules(snapshot, removed_too=True)]
    return CAUSES | {cause.name: cause for cause in own}


def named(snapshot: Snapshot, names: Iterable[str]) -> list[Cause]:
    """The causes with these names, each once and in the order of the list."""
    wanted = set(names)
    return [cause for name, cause in causes_in(snapshot).items() if name in wanted]


def titles(snapshot: Snapshot, names: Iterable[str]) -> str:
    return ", ".join(cause.title for cause in named(snapshot, names))


def flagged_by(clicks: pd.DataFrame, cause: Cause) -> "pd.Series[bool]":
    """Which of the queue's clicks have this among their `causes`, which are parted by spaces."""
    mixes = clicks["causes"].dropna().unique()
    return clicks["causes"].isin([mix for mix in mixes if cause.name in mix.split()])
