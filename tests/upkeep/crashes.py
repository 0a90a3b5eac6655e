"""Real processes that are killed, run out of room or race, each forked from one warm parent.

All of this runs in that parent, which `prepare` sets up and which only rehearses and forks.
"""

import faulthandler
import gc
import itertools
import os
import pickle
import random
import resource
import shutil
import signal
import sys
import time
import traceback
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pandas as pd

from botsieve.errors import BotsieveError
from botsieve.ingest.load import import_clicks
from botsieve.models.clicks.scoring import score_clicks
from botsieve.review.decisions import decide_clicks
from botsieve.upkeep.backup import backup, restore
from botsieve.upkeep.erasure import erase
from botsieve.workspace import Snapshot, Workspace
from botsieve.workspace.storage.swap import outdate_snapshots
from upkeep import shop
from upkeep.traces import contents, traces

_PATIENCE_S = 300
_FILE_EVENTS = ("os.rename", "os.remove", "os.rmdir", "os.mkdir", "os.utime", "fcntl.flock")


def _import(workspace, folder):
    yield import_clicks(workspace, [folder / "late.csv"])


def _score(workspace, folder):
    yield score_clicks(workspace, shop.OCTOBER)


def _decide(workspace, folder, clicks=range(3)):
    for number in clicks:
        chosen = workspace.read().frame(
            "SELECT click_id, time FROM clicks WHERE label = 0 ORDER BY time LIMIT 1 OFFSET $n",
            n=number,
        )
        yield decide_clicks(workspace, chosen, "spam", f"Click {number}")


def _erase(workspace, folder):
    yield erase(workspace, ips=[shop.BOT_IP], user_ids=[shop.BOT])


def _restore(workspace, folder):
    yield restore(workspace, folder / "backup.zip", replace=True)


WORK = {
    "import": _import,
    "score": _score,
    "decide": _decide,
    "erase": _erase,
    "restore": _restore,
}
"""Each yields whenever it has told its caller that a step is done."""


@dataclass(frozen=True)
class Rehearsal:
    states: list
    """The workspace's contents before the work, and after each step of it."""
    cpu_s: float
    file_events: int


@dataclass(frozen=True)
class Outcome:
    acknowledged: int
    state: int | None
    """How many steps the workspace shows, or None if it is in no state that the work passes."""
    remark: str = ""


_FOLDER, _KEPT = Path(), []


def prepare(folder, reviewed):
    global _FOLDER
    _FOLDER = folder
    start = Workspace(shutil.copytree(reviewed, folder / "start"), "analyst-1")
    backup(start, folder / "backup.zip")
    late = [shop.click_log(month, seed=1) for month in (shop.OCTOBER, shop.NOVEMBER)]
    import_clicks(start, [shop.saved(late[0], folder / "more.csv")])  # so that October is stale
    labelled, unreadable = shop.click_log(shop.NOVEMBER), late[1][:1].assign(time="soon")
    shop.saved(pd.concat([late[1], labelled, unreadable]), folder / "late.csv")


@cache
def _rehearsal(name):
    """Comes before any fork of the work, so that the children find its code loaded."""
    workspace, work = _fresh_copy(), WORK[name]
    states = [contents(workspace.path)]
    states += [contents(workspace.path) for _ in work(workspace, _FOLDER)]
    assert all(one != other for one, other in itertools.combinations(states, 2))
    # A child that used or dropped one of these would wait for threads that it does not have.
    _KEPT.extend(each for each in gc.get_objects() if type(each) is Snapshot)
    gc.freeze()
    [(cpu_s, file_events)], _ = _ended(_forked(_measured, work, _fresh_copy()))
    return Rehearsal(states, cpu_s, file_events)


def killed_at_either_end(name):
    """What came of a kill at the work's first change to a file or a lock, and at its last."""
    return _killed(name, 1, again=True), _killed(name, _rehearsal(name).file_events)


def killed_at_random(name, kills):
    """What came of each of so many kills that landed while the work was going on.

    Every other one comes after a random share of the work's processor time. Since that seldom
    hits a commit, the rest come at or just after a change to a file or a lock, often a late one.
    """
    rehearsal, draw, outcomes = _rehearsal(name), random.Random(name), []
    while len(outcomes) < kills:
        event, delay_s = 0, draw.uniform(0.001, rehearsal.cpu_s)
        if len(outcomes) % 2:
            last = rehearsal.file_events
            event = draw.randint(draw.choice([1, last - 3]), last)
            delay_s = draw.choice([0, 1, 1]) * draw.uniform(0.001, 0.04)
        if outcome := _killed(name, event, delay_s, again=len(outcomes) % 5 == 1):
            outcomes.append(outcome)
    return outcomes


def _killed(name, event, delay_s=0, *, again=False):
    """None if the work was over before the kill came."""
    states, workspace = _rehearsal(name).states, _fresh_copy()
    steps, status = _ended(_forked(_doomed, WORK[name], workspace, event, delay_s))
    assert os.WIFSIGNALED(status) or status == 0, steps
    if status == 0 or len(steps) == len(states) - 1:
        return None
    assert os.WTERMSIG(status) in (signal.SIGKILL, signal.SIGPROF)
    [outcome], _ = _ended(_forked(_inspected, name, states, workspace, len(steps), again))
    return outcome


def cramped(name, largest_file):
    """What comes of the work where no file can grow past a size, as on a disk that is full."""
    states, workspace = _rehearsal(name).states, _fresh_copy()
    steps, status = _ended(_forked(_limited, WORK[name], workspace, largest_file))
    assert status == 0, steps
    refusal = steps.pop() if steps[-1] != "done" else ""
    [outcome], _ = _ended(_forked(_inspected, name, states, workspace, len(steps), False))
    return Outcome(outcome.acknowledged, outcome.state, refusal or outcome.remark)


def raced(analysts, each):
    """The workspace, and each analyst's acknowledged decisions, after all have decided at once."""
    _rehearsal("decide")
    path = _fresh_copy().path

    def analyst(number):
        clicks = range(number * each, (number + 1) * each)
        for outcome in _decide(Workspace(path, f"racer-{number}"), _FOLDER, clicks):
            yield outcome.decision_id, f"racer-{number}"

    running = [_forked(analyst, number) for number in range(analysts)]
    return path, [told for child in running for told in _ended(child)[0]]


def _measured(work, workspace):
    events = itertools.count()
    sys.addaudithook(lambda event, _: event in _FILE_EVENTS and next(events))
    started = time.process_time()
    list(work(workspace, _FOLDER))
    yield time.process_time() - started, next(events)


def _doomed(work, workspace, fatal_event, delay_s):
    def die():
        # Left to its default, SIGPROF ends a process as SIGKILL does: at once, and anywhere.
        if delay_s:
            signal.setitimer(signal.ITIMER_PROF, delay_s)
        else:
            os.kill(os.getpid(), signal.SIGKILL)

    events = itertools.count(1)
    sys.addaudithook(lambda e, _: e in _FILE_EVENTS and next(events) == fatal_event and die())
    if not fatal_event:
        die()
    yield from ("done" for _ in work(workspace, _FOLDER))


def _limited(work, workspace, largest_file):
    resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))
    try:
        yield from ("done" for _ in work(workspace, _FOLDER))
    except BotsieveError as error:
        yield str(error)


def _inspected(name, states, workspace, acknowledged, again):
    found = contents(workspace.path)
    state = states.index(found) if found in states else None
    if name == "erase" and state == 1:
        assert traces(workspace.path, shop.BOT_IP, shop.BOT) == []
    if again and state is not None and state < len(states) - 1:
        list(WORK[name](workspace, _FOLDER))
        assert contents(workspace.path) == states[-1], "running it again must finish the work"
    yield Outcome(acknowledged, state)


def _fresh_copy():
    shutil.rmtree(_FOLDER / "copy", ignore_errors=True)
    outdate_snapshots(shutil.copytree(_FOLDER / "start", _FOLDER / "copy"))
    return Workspace(_FOLDER / "copy", "analyst-1")


def _forked(reports, *arguments):
    """Start a child that sends back whatever the generator yields."""
    reading, writing = os.pipe()
    if child := os.fork():
        os.close(writing)
        return child, reading
    status = 1
    try:
        faulthandler.dump_traceback_later(_PATIENCE_S, exit=True, file=sys.__stderr__)
        for report in reports(*arguments):
            os.write(writing, pickle.dumps(report))
        status = 0
    except BaseException:
        os.write(writing, pickle.dumps(Outcome(0, None, traceback.format_exc())))
    finally:
        os._exit(status)


def _ended(forked):
    child, reading = forked
    reports = []
    with os.fdopen(reading, "rb") as pipe:
        while pipe.peek(1):
            reports.append(pickle.load(pipe))
    return reports, os.waitpid(child, 0)[1]
