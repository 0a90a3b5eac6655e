"""The crawler model on real people, and on crawlers planted among them.

    python -m benchmarks.crawlers [--trails FILE...] [--access-log FILE] [--leave-out]

Trails are request tables whose users are all taken to be people. Nothing is trained on them.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.day_one.__main__ import SEED, measured_as_users
from benchmarks.day_one.disguises import disguised
from benchmarks.day_one.lines import read_lines
from benchmarks.planting import real_city
from benchmarks.strangers import CRAWLERS, stranger_log
from botsieve.ingest.load import import_requests
from botsieve.models.cards import Model
from botsieve.models.examples import Examples
from botsieve.models.registry import STARTERS, read_model
from botsieve.models.users.scoring import score_requests, score_users
from botsieve.models.users.starter import BUSY_REQUESTS, LOGS, fit_starter, simulated_examples
from botsieve.simulate.draws import log_uniform
from botsieve.simulate.requests.crawlers import crawl
from botsieve.simulate.requests.shapes import SHAPES
from botsieve.users.patterns import PATTERNS, named_patterns
from botsieve.users.weeks import week_period, weeks_with_requests
from botsieve.workspace import Snapshot, Workspace

PLANTED_PER_SHAPE = 50
# Seeds on which nothing was trained or chosen.
FRESH_LOGS = range(1_000_000, 1_000_030)
FRESH_SEED = 1_000_000
FRESH_STRANGERS = 2_000_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trails", type=Path, nargs="*", default=[])
    parser.add_argument("--access-log", type=Path, help="one row of `benchmarks.day_one`")
    parser.add_argument("--leave-out", action="store_true", help="retrain without each shape")
    options = parser.parse_args()
    starter = read_model(STARTERS / "users")
    show("Simulated people and crawlers in fresh logs", simulated_report(starter))
    show("Simulated users who share no code with the simulator", stranger_report(starter))
    if options.trails:
        weeks = pd.concat(
            [trail_weeks(starter, file) for file in options.trails], ignore_index=True
        )
        show("Real people", people_report(weeks[weeks["shape"].isna()]))
        crawlers = weeks.dropna(subset="shape")
        examples = simulated_examples(range(LOGS)) if options.leave_out else None
        show("Simulated crawlers among them", crawler_report(crawlers, examples))
        sizes = pd.cut(crawlers["requests"], [0, 30, 100, 1000, np.inf])
        show("The same by requests", crawlers["flagged"].groupby(sizes).agg(["size", "mean"]))
    if options.access_log:
        found = measured_as_users(disguised(read_lines(options.access_log), SEED))
        show("Disguised crawlers, by stand-in labels", pd.DataFrame([found]))


def show(title: str, table: pd.DataFrame) -> None:
    print(f"\n{title}\n{table.round(4).to_string()}", flush=True)


def flags(model: Model, features: pd.DataFrame) -> "pd.Series[bool]":
    return pd.Series(model.score(features) >= model.card.threshold, index=features.index)


def simulated_report(model: Model) -> pd.DataFrame:
    fresh = simulated_examples(FRESH_LOGS)
    busy = fresh.where(fresh.features["requests"] >= BUSY_REQUESTS)
    rows = busy.rows.assign(flagged=flags(model, busy.features))
    as_busy = busy.features["requests"] >= busy.features["requests"][busy.label].median()
    pooled = [rows.assign(kind="all"), rows[as_busy].assign(kind="busier than most crawlers")]
    return pd.concat([rows, *pooled]).groupby(["label", "kind"])["flagged"].agg(["size", "mean"])


def stranger_report(model: Model) -> pd.DataFrame:
    log = stranger_log(FRESH_STRANGERS, each=20)
    rows = score_requests(model, log).select(["user_id", "flagged"]).to_pandas()
    rows["kind"] = rows["user_id"].map(log.groupby("user_id")["kind"].first())
    rows["label"] = rows["kind"].isin(CRAWLERS)
    both: pd.DataFrame = pd.concat([rows, rows.assign(kind="all")])
    return both.groupby(["label", "kind"])["flagged"].agg(["size", "mean"])


def trail_weeks(starter: Model, file: Path) -> pd.DataFrame:
    """Each user week's flag and features: in the file as given, and as URLs among crawlers."""
    with TemporaryDirectory() as folder:
        alone, mixed = Workspace(Path(folder) / "alone"), Workspace(Path(folder) / "mixed")
        import_requests(alone, [file])
        planted = pd.concat(planted_crawlers(alone.read()))
        # People and crawlers pass the importer as one file, so they have the same columns.
        real = alone.read().frame("SELECT user_id, time AS utc_time, lat, lon FROM requests")
        both = pd.concat([real, planted.drop(columns="shape")])
        lat, lon = (both.pop(name).round(6).astype(str) for name in ("lat", "lon"))
        both["url"] = "/api/nearby?lat=" + lat + "&lon=" + lon
        both.to_parquet(Path(folder) / "both.parquet", index=False)
        import_requests(mixed, [Path(folder) / "both.parquet"])
        weeks = pd.concat(
            scored_weeks(workspace, starter).assign(file=file.name, form=form)
            for form, workspace in (("as given", alone), ("as URLs", mixed))
        )
    return weeks.join(planted.groupby("user_id")["shape"].first(), on="user_id")


def scored_weeks(workspace: Workspace, starter: Model) -> pd.DataFrame:
    score_users(workspace)
    rows = workspace.read().arrow("SELECT user_id, flagged, features FROM user_scores")
    values = rows["features"].combine_chunks().flatten().to_numpy(zero_copy_only=False)
    features = pd.DataFrame(values.reshape(len(rows), -1), columns=starter.card.features)
    return pd.concat([rows.drop_columns("features").to_pandas(), features], axis="columns")


def planted_crawlers(snapshot: Snapshot) -> Iterator[pd.DataFrame]:
    """Crawlers of 20 to 3,000 requests and of every difficulty, on the people's own venues."""
    rng = np.random.default_rng([FRESH_SEED, snapshot.count("requests")])
    city = real_city(rng, snapshot.frame("SELECT lat, lon FROM requests"))
    mondays = weeks_with_requests(snapshot)
    for shape in SHAPES:
        for number in range(PLANTED_PER_SHAPE):
            count = int(log_uniform(rng, 20, 3000))
            week = crawl(rng, city, shape, count, rng.random(), from_desk=False)
            period = week_period(mondays[rng.integers(len(mondays))], snapshot.site.time_zone)
            lat, lon = city.degrees(week.at)
            time = pd.Timestamp(period.start) + pd.to_timedelta(np.floor(week.time_s), unit="s")
            table = pd.DataFrame({"utc_time": time, "lat": lat, "lon": lon})
            yield table[table["utc_time"] < period.end].assign(
                user_id=f"{shape} {number}", shape=shape
            )


def people_report(weeks: pd.DataFrame) -> pd.DataFrame:
    people = weeks.groupby(["file", "form", "user_id"])[["requests", "flagged"]].max()
    report: pd.DataFrame = pd.concat(
        {
            f"{fewest}+ requests in some week": people[people["requests"] >= fewest]
            .groupby(["file", "form"])["flagged"]
            .agg(people="size", ever_flagged="sum", share="mean")
            for fewest in (1, BUSY_REQUESTS, 50)
        }
    )
    return report


def crawler_report(crawlers: pd.DataFrame, examples: Examples | None) -> pd.DataFrame:
    """With the starter's `examples`, also for a starter that never saw the crawler's shape."""
    outcome = pd.DataFrame({"found": crawlers["flagged"]})
    is_named = named_patterns(crawlers) == crawlers["shape"]
    outcome["named right"] = is_named.astype(float).where(crawlers["shape"].isin(PATTERNS))
    if examples:
        for shape, own in crawlers.groupby("shape"):
            blind = fit_starter(examples.where(examples.rows["kind"] != shape))
            outcome.loc[own.index, "found, left out"] = flags(blind, own).astype(float)
    table = outcome.groupby(crawlers["shape"], sort=False).mean()
    table.loc["all"] = outcome.mean()
    return table


if __name__ == "__main__":
    main()
