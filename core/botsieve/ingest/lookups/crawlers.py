"""Name the crawler that a user agent declares."""

import re
from functools import cache

import crawleruseragents
import pyarrow as pa
import pyarrow.compute as pc

# RE2 matches a few hundred alternatives in one pass, but slows sharply on all of them at once.
_PATTERNS_A_PASS = 200
_WORD = re.compile(r"[\w-]*")


def declared_crawlers(user_agents: pa.Array) -> pa.Table:
    """The user_agent and crawler of those among the distinct user agents that name one."""
    names: dict[str, str] = {}
    for pattern in _patterns() if len(user_agents) else ():
        for agent in user_agents.filter(pc.match_substring_regex(user_agents, pattern)).to_pylist():
            if agent not in names and (found := re.search(pattern, agent)):
                names[agent] = _name(agent, found)
    schema = pa.schema({"user_agent": pa.string(), "crawler": pa.string()})
    return pa.table([list(names), list(names.values())], schema=schema)


def name_crawlers(user_agents: pa.Array) -> pa.Array:
    """The crawler that each of the distinct user agents names, or null."""
    declared = declared_crawlers(user_agents)
    return declared["crawler"].take(pc.index_in(user_agents, declared["user_agent"]))


@cache
def _patterns() -> list[str]:
    patterns = [crawler["pattern"] for crawler in crawleruseragents.CRAWLER_USER_AGENTS_DATA]
    starts = range(0, len(patterns), _PATTERNS_A_PASS)
    return ["|".join(patterns[start : start + _PATTERNS_A_PASS]) for start in starts]


def _name(agent: str, found: re.Match[str]) -> str:
    """The matched text, widened to whole words: "yandex" in YandexBot would mislead."""
    name = found[0]
    if name[0].isalnum():
        name = _WORD.findall(agent[: found.start()][::-1])[0][::-1] + name
    if name[-1].isalnum():
        name += _WORD.findall(agent[found.end() :])[0]
    return name.strip(" /;()-")[:60]
