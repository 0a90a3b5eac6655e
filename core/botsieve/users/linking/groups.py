"""Groups: sets of ids whose requests together form one crawl."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from botsieve.users.linking.figures import FEWEST_MOVES
from botsieve.users.linking.joined import HABITS, passers_by, stride_km, ties
from botsieve.users.linking.relays import handing_over, resuming, summarise_ids, taking_turns
from botsieve.users.linking.threads import Ints, Threads, find_threads

FEWEST_IDS = 5

Links = tuple[Ints, Ints]


def find_groups(requests: pd.DataFrame) -> list[Ints]:
    """The members of each group, by their number `who`. No id is in two.

    `requests` are those of all ids that could be members, laid out as a `joined` trail is.
    """
    if requests.empty:
        return []
    who = np.array(requests["who"])
    # Ids that share out one job also get about as many requests each.
    habits = np.c_[requests[list(HABITS)], np.round(1.5 * np.log(np.bincount(who)))[who]]
    habits = habits.astype(np.int64)
    requests = requests.assign(habit=pd.util.hash_pandas_object(pd.DataFrame(habits), index=False))
    time_s, lat, lon = (np.array(requests[name]) for name in ("time_s", "lat", "lon"))
    threads = find_threads(time_s, lat, lon, who, habits)
    rows_of = requests.groupby("who").indices
    group = np.full(who.max() + 1, -1)

    def joined(members: Ints) -> pd.DataFrame:
        return requests.iloc[np.sort(np.concatenate([rows_of[each] for each in members]))]

    for members in _sets(_teams(requests, threads)):
        group[_one_crawl(joined(members))] = members[0]
    found = {group[members[0]]: members for members in _sets(group)}
    # Threads find the crawls that keep to no order, and what the relays missed of the others.
    for members in _sets(_bundles(who, threads.thread)):
        usual_km, free = stride_km(joined(members)), members[group[members] < 0]
        inside = [
            name
            for name, count in zip(*np.unique(group[members], return_counts=True), strict=True)
            if name in found
            and 2 * count >= len(found[name])
            and 0.7 < stride_km(joined(found[name])) / usual_km < 1.4
        ]
        if len(free) or len(inside) > 1:
            known = np.concatenate([free[:0], *(found[name] for name in inside)])
            crawl = _one_crawl(joined(np.r_[free, known]))
            if len(crawl) >= max(len(known), 1):
                for name in inside:
                    del found[name]
                group[crawl], found[len(group) + members[0]] = len(group) + members[0], crawl
    return list(found.values())


def _teams(requests: pd.DataFrame, threads: Threads) -> Ints:
    """A number for each id, which those that make a relay share."""
    who, linked = requests["who"].to_numpy(), threads.before >= 0
    ids, count = summarise_ids(requests), who.max() + 1
    turns = [taking_turns(ids), _repeated(who[threads.before[linked]], who[linked])]
    ring = _connected(turns, count)
    ids = ids[np.bincount(ring)[ring[ids.index]] < FEWEST_IDS]
    links = [*turns, handing_over(ids)]
    return _connected([*links, resuming(ids, _connected(links, count))], count)


def _repeated(first: Ints, second: Ints) -> Links:
    """The pairs that come three times or more."""
    pairs = pd.DataFrame({"first": first, "second": second})
    often = pairs[pairs.groupby(["first", "second"]).cumcount() == 2]
    return often["first"].to_numpy(), often["second"].to_numpy()


def _bundles(who: Ints, thread: Ints) -> Ints:
    """For each id, the bundle of threads that has most of its requests, or -1.

    Threads are bundled where they share three ids: one may be a stranger who crossed both.
    """
    on = pd.DataFrame({"who": who, "thread": thread})[thread >= 0]
    on = on[on.groupby("thread")["who"].transform("nunique") >= 3]
    visits = on.drop_duplicates().sort_values(["who", "thread"])
    later = [visits.groupby("who")["thread"].shift(-lag, fill_value=-1) for lag in (1, 2, 3)]
    first, second = np.tile(visits["thread"], len(later)), np.concatenate(later)
    bundle = _connected([_repeated(first[second >= 0], second[second >= 0])], len(who))
    counts = on.assign(bundle=bundle[on["thread"]]).groupby(["who", "bundle"]).size()
    ids, bundles = (counts.index.get_level_values(level).to_numpy() for level in (0, 1))
    most = counts.to_numpy() >= 0.6 * np.bincount(who)[ids]
    chosen = np.full(who.max() + 1, -1)
    chosen[ids[most]] = bundles[most]
    return chosen


def _connected(links: list[Links], count: int) -> Ints:
    first, second = map(np.concatenate, zip(*links, strict=True))
    graph = coo_array((np.ones(len(first)), (first, second)), (count, count))
    return np.asarray(connected_components(graph, directed=False)[1], np.int64)


def _sets(labels: Ints) -> Iterator[Ints]:
    """The positions of each label that enough ids share, but for -1."""
    large = np.flatnonzero((labels >= 0) & (np.bincount(labels + 1)[labels + 1] >= FEWEST_IDS))
    for positions in pd.Series(large).groupby(labels[large]).indices.values():
        yield large[positions]


def _one_crawl(joined: pd.DataFrame) -> Ints:
    """The ids that belong, if their requests make one crawl; else none."""
    if len(joined) > FEWEST_MOVES and ties(joined):
        joined = joined[~joined["who"].isin(passers_by(joined))]
        if joined["who"].nunique() >= FEWEST_IDS and ties(joined):
            return np.unique(joined["who"])
    return np.empty(0, np.int64)
