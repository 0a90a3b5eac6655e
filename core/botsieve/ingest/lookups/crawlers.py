"""Name the crawler that a user agent declares, and give it its category."""

import importlib.metadata
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

CATEGORIES = {
    "search": "Search engines",
    "ai": "AI crawlers",
    "seo": "SEO and marketing crawlers",
    "monitoring": "Monitors",
    "preview": "Link previews",
    "feeds": "Feed readers and archives",
    "tools": "Tools and scanners",
    "own": "The site's own programs",
}
"""Each with its title. The keys are in links, so they never change."""

_CATEGORY_OF_TAG = {
    "search-engine": "search",
    "ai-crawler": "ai",
    "seo": "seo",
    "advertising": "seo",
    "monitoring": "monitoring",
    "social-preview": "preview",
    "feed-reader": "feeds",
    "archiver": "feeds",
    "academic": "feeds",
}
# Programs that anybody can run, which the list takes for the services that first did.
_TOOLS = {"Nutch", "AppEngine-Google", "Synapse", "Indy Library", "Hello World", "WordPress\\/"}

# The list has these, but people send them: an Android build, in-app and desktop browsers, Android
# apps' HTTP libraries, and a CDN that puts its own name in place of the visitor's.
_PEOPLE = re.compile(
    r"AP3A\.240617\.008|MetaIAB Facebook|Fluid/|(Code|Trae)/1\.(?=.*Electron)"
    r"|okhttp|Apache-HttpClient/UNAVAILABLE|Amazon CloudFront"
)
_PHONE_OR_APP = re.compile(r"Mozilla/5.*(Android|iPhone|iPad|Electron/)")
_ROBOT_WORDS = re.compile(r"(?i)(?<!cu)bot|spider|crawl|compatible|https?:|www\.|@")

# RE2 matches a few hundred alternatives in one pass, but slows sharply on all of them at once.
_PATTERNS_A_PASS = 200
_WORD = re.compile(r"[\w-]*")


@dataclass(frozen=True)
class _Entry:
    pattern: str
    tags: Sequence[str]
    examples: Sequence[str]

    @cached_property
    def expression(self) -> re.Pattern[str]:
        return re.compile(self.pattern)

    @property
    def category(self) -> str:
        tag = "" if self.pattern in _TOOLS else next(iter(self.tags), "")
        return _CATEGORY_OF_TAG.get(tag, "tools")

    def means_a_crawler_in(self, agent: str, found: re.Match[str]) -> bool:
        """Phones and apps share names with crawlers: Sonic, Butterfly, Viber, Sogou.

        So a phone's plain browser counts only for a crawler that is known to pose as one.
        """
        if any(_overlap(found, theirs) for theirs in _PEOPLE.finditer(agent)):
            return False
        tests_on_phones = not {"monitoring", "browser-automation"}.isdisjoint(self.tags)
        poses = tests_on_phones or any(map(_is_plain_browser, self.examples))
        return poses or not _is_plain_browser(agent)


def declared_crawlers(user_agents: pa.Array, own_agents: Sequence[str] = ()) -> pa.Table:
    """The `user_agent`, `crawler` and `category` of those of the distinct agents that name one.

    An agent that holds one of `own_agents` is the site's own. One that the list matches though it
    is a person's has a row with neither name nor category: rows stored earlier may bear a name.
    """
    found: dict[str, tuple[str | None, str | None]] = {}
    for agent, entries in _candidates(user_agents):
        if found.get(agent, (None,))[0] is None:
            found[agent] = _first_named(agent, entries)
    for text in own_agents:
        holding = user_agents.filter(pc.match_substring(user_agents, text, ignore_case=True))
        for agent in holding.to_pylist():
            found[agent] = found.get(agent, (None,))[0] or text.strip(" /"), "own"
    columns = [list(found), *([each[n] for each in found.values()] for n in (0, 1))]
    schema = pa.schema(dict.fromkeys(["user_agent", "crawler", "category"], pa.string()))
    return pa.table(columns, schema=schema)


def name_crawlers(user_agents: pa.Array) -> pa.Array:
    """The crawler that each of the distinct user agents names, or null."""
    declared = declared_crawlers(user_agents)
    return declared["crawler"].take(pc.index_in(user_agents, declared["user_agent"]))


def _candidates(user_agents: pa.Array) -> Iterator[tuple[str, list[_Entry]]]:
    """Each agent with each stretch of the list that matches it."""
    for entries in _stretches() if len(user_agents) else ():
        matched = pc.match_substring_regex(user_agents, "|".join(e.pattern for e in entries))
        yield from ((agent, entries) for agent in user_agents.filter(matched).to_pylist())


@cache
def _stretches() -> list[list[_Entry]]:
    entries = [
        _Entry(listed["pattern"], listed.get("tags", ()), listed["instances"])
        for listed in _listed()
    ]
    starts = range(0, len(entries), _PATTERNS_A_PASS)
    return [entries[start : start + _PATTERNS_A_PASS] for start in starts]


def _first_named(agent: str, entries: list[_Entry]) -> tuple[str | None, str | None]:
    matches = [(found, e) for e in entries if (found := e.expression.search(agent))]
    for found, entry in sorted(matches, key=lambda match: match[0].start()):
        if entry.means_a_crawler_in(agent, found):
            return _name(agent, found), entry.category
    return None, None


def _is_plain_browser(agent: str) -> bool:
    return bool(_PHONE_OR_APP.search(agent)) and not _ROBOT_WORDS.search(agent)


def _overlap(one: re.Match[str], other: re.Match[str]) -> bool:
    return one.start() < other.end() and other.start() < one.end()


def _name(agent: str, found: re.Match[str]) -> str:
    """The matched text, widened to whole words: "yandex" in YandexBot would mislead."""
    name = found[0]
    if name[0].isalnum():
        name = _WORD.findall(agent[: found.start()][::-1])[0][::-1] + name
    if name[-1].isalnum():
        name += _WORD.findall(agent[found.end() :])[0]
    return name.strip(" /;()-")[:60]


def _listed() -> Any:
    """Importing the package would read its file in the locale's encoding."""
    package = importlib.metadata.distribution("crawler-user-agents")
    file = package.locate_file("crawleruseragents/crawler-user-agents.json")
    return json.loads(Path(str(file)).read_bytes())
