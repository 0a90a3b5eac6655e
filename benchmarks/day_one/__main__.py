"""Print how Botsieve does on its first day with real logs, and on simulated months with mailings.

    python -m benchmarks.day_one LOG...     # access logs in combined format

Each log goes through import, scoring and the queue in a new workspace, with the settings that
ship. No label reaches Botsieve, and nothing is trained but where a row says so.
"""

import argparse
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pandas as pd

import botsieve
from benchmarks.day_one.disguises import Trial, disguised, password_guessers
from benchmarks.day_one.fleets import FLEETS, with_fleet
from benchmarks.day_one.lines import read_lines, write_lines
from benchmarks.month import print_months
from botsieve.scoring import queue_clicks, queue_users

SEED = 11
_FEWEST_GUESSERS = 20


def figures(log: Path, seed: int) -> Iterator[tuple[str, dict[str, str]]]:
    lines = read_lines(log)
    crawlers = disguised(lines, seed)
    yield "Disguised crawlers", measured(crawlers)
    pages = crawlers.lines[~crawlers.lines["is_file"]]
    yield "  with no asset lines", measured(replace(crawlers, lines=pages))
    yield "  by `score users`", measured_as_users(crawlers)
    traceless = disguised(lines, seed, warm_and_bookmarked=True)
    yield "  where warm caches come by bookmark", measured(traceless)
    for name, browsers in FLEETS.items():
        yield f"Simulated fleet, {name}", measured(with_fleet(crawlers, browsers, seed))
    from_search = with_fleet(crawlers, FLEETS["the site's own mix"], seed, from_search=True)
    yield "  naming a search engine as referrer", measured(from_search)
    guessers = password_guessers(lines, crawlers.people)
    if len(guessers.bots) >= _FEWEST_GUESSERS:
        yield "Password guessers", measured(guessers)
        yield "  trained with `--labels declared`", measured(guessers, trained=True)


@contextmanager
def imported(trial: Trial) -> Iterator[botsieve.Workspace]:
    with tempfile.TemporaryDirectory() as folder:
        workspace = botsieve.Workspace(Path(folder) / "workspace")
        botsieve.import_clicks(workspace, write_lines(trial.lines, Path(folder) / "access.log"))
        yield workspace


def measured_as_users(trial: Trial) -> dict[str, str]:
    """An address is found, or wrongly flagged, if any of its weeks is flagged."""
    with imported(trial) as workspace:
        queue_users(workspace)
        weeks = workspace.read().frame("SELECT user_id, flagged FROM user_scores")
    flagged = weeks.groupby("user_id")["flagged"].any()
    return {
        "Addresses found": _share(flagged[flagged.index.isin(trial.bots)]),
        "People flagged": _share(flagged[flagged.index.isin(trial.people)]),
    }


def measured(trial: Trial, *, trained: bool = False) -> dict[str, str]:
    """An address is found, or wrongly flagged, if any of its clicks is in the queue."""
    with imported(trial) as workspace:
        if trained:
            botsieve.train_clicks(workspace, labels="declared", activate=True)
        queue_clicks(workspace)
        snapshot = workspace.read()
        clicks = snapshot.frame("SELECT click_id, ip FROM clicks")
        queued = pd.concat(botsieve.queued_clicks(workspace, m) for m in snapshot.months("clicks"))
    clicks["flagged"] = clicks["click_id"].isin(queued["click_id"])
    bots, people = (clicks[clicks["ip"].isin(who)] for who in (trial.bots, trial.people))
    return {
        "Addresses found": _share(bots.groupby("ip")["flagged"].any()),
        "Clicks found": _share(bots["flagged"]),
        "People flagged": _share(people.groupby("ip")["flagged"].any()),
        "In one case": _share(_in_largest(queued.loc[queued["ip"].isin(trial.bots), "case_id"])),
    }


def _in_largest(cases: "pd.Series[str]") -> "pd.Series[bool]":
    return cases.isin(cases.mode()[:1])


def _share(hits: "pd.Series[bool]") -> str:
    return f"{hits.mean():.1%} of {len(hits):,}" if len(hits) else "none to judge"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logs", nargs="+", type=Path)
    parser.add_argument("--seed", type=int, default=SEED, help="of the disguises and the fleets")
    parser.add_argument("--logs-only", action="store_true", help="leave out the simulated months")
    given = parser.parse_args()
    for log in given.logs:
        rows = dict(figures(log, given.seed))
        print(f"\n{log.name}, by stand-in labels")
        print(pd.DataFrame(rows).T.fillna("").to_string(), flush=True)
    if not given.logs_only:
        print_months()


if __name__ == "__main__":
    main()
