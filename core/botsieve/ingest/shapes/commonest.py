"""The commonest URL shapes of the stored logs, and the settings that a choice among them makes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.compute as pc

from botsieve.errors import BotsieveError
from botsieve.ingest.fields.log_lines import UP_TO_THE_USER, judge_lines
from botsieve.ingest.fields.urls import Urls
from botsieve.ingest.settings import ImportSettings
from botsieve.ingest.shapes.recount import LOG_LINES
from botsieve.ingest.shapes.shape import ANY, Shape
from botsieve.ingest.vectors import tally
from botsieve.workspace import Snapshot, Workspace

_NEWEST_LINES = 300_000
_URLS_FOR_CHOICES = 300
_MOST_PARTS = 12
# A part that takes this many values among otherwise equal paths is a name, and no fixed word.
_MANY_VALUES = 8
_WORD = re.compile(r"v\d|[A-Za-z_.~]+(-[A-Za-z_.~]+){0,2}")
_PARAMETER = re.compile(r"[\w.\[\]-]{1,40}", re.ASCII)


@dataclass(frozen=True)
class CommonShape:
    shape: Shape
    """With the part that names the store, if one has been chosen."""
    requests: int
    """Those that could be clicks: no assets, errors, prefetches or HEAD."""
    clicks: int
    """Under today's settings."""
    counts_unasked: bool
    """Whether any would be clicks if no shape were chosen."""
    why_not: str
    """The commonest cause among those that are no clicks."""
    example: str
    store_choices: dict[Shape, list[str]]
    """Each way to name the store, with the commonest names that it gives."""


@dataclass(frozen=True)
class Survey:
    shapes: list[CommonShape]
    lines: int
    """How many of the newest lines were looked at."""
    other_requests: int
    other_clicks: int


def has_logs(snapshot: Snapshot) -> bool:
    """Whether any clicks were imported from a server's log, with its lines."""
    return bool(snapshot.value("SELECT bool_or(report->>'evidence' NOTNULL) FROM live_imports"))


def commonest_shapes(workspace: Workspace, limit: int = 20) -> Survey:
    """The commonest first. The shapes that the settings name are always among them."""
    snapshot = workspace.read()
    settings = snapshot.settings(ImportSettings)
    lines = snapshot.arrow(
        f"""
        SELECT url, method, status, request_type FROM {LOG_LINES}
        ORDER BY time DESC, request_id LIMIT {_NEWEST_LINES}
        """
    ).combine_chunks()
    if not len(lines):
        return Survey([], 0, 0, 0)
    columns = {name: lines[name].chunk(0) for name in lines.column_names}
    skipped = judge_lines(Urls(columns["url"]), columns, settings).skipped
    could_count = pc.or_(skipped.is_null(), pc.is_in(skipped, pa.array(UP_TO_THE_USER)))
    lines = lines.append_column("skipped", skipped)
    candidates = lines.filter(could_count)
    urls = Urls(candidates["url"].combine_chunks())

    chosen = {shape.parts: shape for shape in settings.shapes}
    found = [parts for parts, _ in _generalised(tally(urls.paths())).most_common(limit)]
    shapes = list(({parts: Shape(parts) for parts in found} | chosen).values())
    fitted = urls.narrowest(shapes)
    common = []
    for index, shape in enumerate(shapes):
        own = pc.equal(fitted, index).fill_null(False)
        if own.true_count or shape.parts in chosen:
            common.append(_described(shape, candidates.filter(own)))
    others = candidates["skipped"].filter(fitted.is_null())
    common.sort(key=lambda each: -each.requests)
    return Survey(common, len(lines), len(others), others.null_count)


def _generalised(paths: Mapping[str, int]) -> Counter[tuple[str, ...]]:
    """Ids and titles become * at once, and then each place that holds many different words."""
    shapes: Counter[tuple[str, ...]] = Counter()
    for path, count in paths.items():
        parts = [part for part in path.split("/") if part]
        if path.startswith("/") and len(parts) <= _MOST_PARTS:
            shapes[tuple(part if _WORD.fullmatch(part) else ANY for part in parts)] += count
    for place in reversed(range(_MOST_PARTS)):
        alike = defaultdict(list)
        for shape in shapes:
            wider = (*shape[:place], ANY, *shape[place + 1 :])
            # The first part is the site's section, unless a fixed word follows it.
            if place < len(shape) and (place or set(wider) != {ANY}):
                alike[wider].append(shape)
        for wider, narrower in alike.items():
            if len(narrower) >= _MANY_VALUES:
                shapes[wider] = sum(shapes.pop(shape) for shape in narrower)
    return shapes


def _described(shape: Shape, lines: pa.Table) -> CommonShape:
    commonest = tally(lines["url"]).most_common(_URLS_FOR_CHOICES)
    names: dict[int | str, Counter[str]] = defaultdict(Counter)
    urls = Urls(pa.array([url for url, _ in commonest], pa.string()))
    paths, queries = urls.paths().to_pylist(), urls.parameters().to_pylist()
    for (_, count), path, query in zip(commonest, paths, queries, strict=True):
        for index, part in enumerate(filter(None, path.split("/"))):
            names[index][unquote(part)] += count
        for pair in query:
            if pair["value"] and _PARAMETER.fullmatch(pair["key"]):
                names[pair["key"]][pair["value"]] += count
    ways = sorted(names, key=lambda way: -names[way].total())[: len(shape.parts) + 8]
    choices = {shape.naming(way): [name for name, _ in names[way].most_common(3)] for way in ways}
    return CommonShape(
        shape,
        len(lines),
        lines["skipped"].null_count,
        counts_unasked=bool(tally(lines["request_type"]).keys() - {"background"}),
        why_not=next(iter(tally(lines["skipped"])), ""),
        example=unquote(commonest[0][0]) if commonest else "",
        store_choices=({} if shape.store is None else {shape: []}) | choices,
    )


def choose_shapes(
    workspace: Workspace,
    clicks: Iterable[str] = (),
    not_clicks: Iterable[str] = (),
    *,
    others: bool | None = None,
    afresh: bool = False,
) -> ImportSettings:
    """The import settings with more shapes chosen, for `recount`. Nothing is saved.

    `others` is whether pages of no chosen shape count. A shape takes the place of an earlier
    choice for the same path, and `afresh` of them all.
    """
    settings = workspace.read().settings(ImportSettings)
    verdicts = {} if afresh else {s.parts: (s, v) for s, v in settings.shapes.items()}
    for texts, verdict in ((clicks, True), (not_clicks, False)):
        for text in texts:
            try:
                shape = Shape.read(text)
            except ValueError as error:
                raise BotsieveError(f"{error}.") from error
            verdicts[shape.parts] = shape, verdict
    if others is None:
        others = afresh or settings.other_pages_count
    chosen = settings.model_copy(
        update={
            "click_shapes": [str(shape) for shape, verdict in verdicts.values() if verdict],
            "skipped_shapes": [str(shape) for shape, verdict in verdicts.values() if not verdict],
            "only_matching_urls": not others,
        }
    )
    if not (others or chosen.click_shapes or chosen.url_patterns):
        raise BotsieveError("Nothing would be a click. Choose a shape, or let other pages count.")
    return chosen


def from_ticks(
    workspace: Workspace, ticks: Sequence[tuple[CommonShape, Shape, bool]], *, others: bool
) -> ImportSettings:
    """The settings for a survey's shapes, each with its way to name the store and its tick.

    A tick that says what holds without it is not kept: a chosen shape's background calls count too.
    """
    before, kept = workspace.read().settings(ImportSettings).shapes, dict[Shape, bool]()
    for common, shape, ticked in sorted(ticks, key=lambda tick: tick[1].breadth, reverse=True):
        if not ticked:
            shape = Shape(common.shape.parts)
        wider = [other for other in kept if other.covers(shape)]
        if wider:
            holds = kept[wider[-1]] == ticked and wider[-1].store is None
        else:
            holds = ticked == (others and common.counts_unasked)
        if not holds or shape.store is not None or before.get(shape) == ticked:
            kept[shape] = ticked
    clicks = [str(shape) for shape, ticked in kept.items() if ticked]
    not_clicks = [str(shape) for shape, ticked in kept.items() if not ticked]
    return choose_shapes(workspace, clicks, not_clicks, others=others, afresh=True)
