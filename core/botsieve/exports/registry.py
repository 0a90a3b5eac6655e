"""The list of exports, found from the modules in `definitions/`."""

import pkgutil
from importlib import import_module

from botsieve.exports import definitions
from botsieve.exports.definition import Export, Option


def find_exports() -> dict[str, Export]:
    found: dict[str, Export] = {}
    for module in pkgutil.iter_modules(definitions.__path__, f"{definitions.__name__}."):
        defined: Export = import_module(module.name).EXPORT
        if found.setdefault(defined.name, defined) is not defined:
            raise ValueError(f"{module.name} defines a second export named {defined.name!r}")
    return dict(sorted(found.items(), key=lambda each: (each[1].position, each[0])))


EXPORTS = find_exports()


def all_options() -> dict[str, Option]:
    return {option.name: option for each in EXPORTS.values() for option in each.options}
