"""A case beside ordinary visitors, as a table of bars. It takes the page's own text colour."""

from collections.abc import Mapping, Sequence

import jinja2

from botsieve.insight.comparison import Aspect
from botsieve.views.theme import FLAGGED, HAM

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__, "."), autoescape=True, undefined=jinja2.StrictUndefined
)


def comparison_table(rows: Mapping[str, Sequence[Aspect]], headings: Sequence[str]) -> str:
    """HTML in which users' text is escaped."""
    template = _TEMPLATES.get_template("comparison.html")
    return template.render(rows=rows, headings=headings, colours=(FLAGGED, HAM))
