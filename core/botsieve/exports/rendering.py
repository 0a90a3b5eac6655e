"""What the HTML reports share: their templates, in which users' text is escaped, and an axis."""

import math
from typing import Any

import jinja2

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__, "."),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render(template: str, /, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(share=share, **values)


def share(part: float, whole: float) -> str:
    """Such as "1.5%". What is not quite none or all does not look it."""
    if not whole:
        return "–"
    text = f"{part / whole:.1%}"
    if 0 < part < whole:
        return {"0.0%": "<0.1%", "100.0%": ">99.9%"}.get(text, text)
    return text


def axis_top(highest: float) -> int:
    """A round number, no lower than `highest`, whose half is round too."""
    whole = math.ceil(highest)
    step = 2 * 10 ** max(len(str(whole // 2)) - 1, 0)
    return int(max(-(-whole // step), 1) * step)
