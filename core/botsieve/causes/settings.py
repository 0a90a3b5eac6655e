"""The two sections of the settings that hold the causes' limits."""

from typing import Any, TypeVar

from pydantic import create_model

from botsieve.causes.registry import CAUSES
from botsieve.workspace import Section

S = TypeVar("S", bound=Section)


def _with_limits(section: type[S]) -> type[S]:
    """The section with the fields of every cause whose limits name it."""
    fields: dict[str, Any] = {}
    for cause in CAUSES.values():
        if cause.limits and cause.limits.section == section.section:
            own = cause.limits.model_fields
            if taken := own.keys() & fields.keys():
                raise TypeError(f"The limit {min(taken)!r} of {cause.name} is another cause's.")
            fields |= {name: (field.annotation, field) for name, field in own.items()}
    return create_model(
        section.__name__, __base__=section, __doc__=section.__doc__, __module__=__name__, **fields
    )


@_with_limits
class RuleSettings(Section):
    """Plain rules that put clicks in the queue. The Rules page previews a change."""

    section = "rules"


@_with_limits
class SpikeSettings(Section):
    """The search for swarms and patient sources, which needs no labels."""

    section = "spikes"
