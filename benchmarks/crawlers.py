"""How the crawler model does on real people, on crawlers planted among them, and on access logs.

    python benchmarks/crawlers.py --trails A.csv.gz B.csv.gz --access-logs C.log.gz [--leave-out]

Trails are request tables whose users are all taken to be people. Nothing is trained on them.
"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from botsieve.ingest.load import import_requests
from botsieve.models.cards import Model
from botsieve.models.metrics import measure
from botsieve.models.registry import STARTERS, load_model, read_model
from botsieve.models.users.scoring import score_users
from botsieve.models.users.starter import BUSY_REQUESTS, LOGS, fit_starter, simulated_examples
from botsieve.models.users.training import labelled_weeks, train_users
from botsieve.simulate.draws import log_uniform
from botsieve.simulate.requests.city import KM_PER_DEGREE, City, random_city
from botsieve.simulate.requests.crawlers import crawl
from botsieve.simulate.requests.shapes import SHAPES
from botsieve.users.features import week_features
from botsieve.users.patterns import PATTERNS, named_patterns
from botsieve.users.weeks import week_period, weeks_with_requests
from botsieve.workspace import Workspace

PLANTED_PER_SHAPE = 100
FRESH_LOGS = range(1_000_000, 1_000_100)
"""Seeds that the starter never saw."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trails", type=Path, nargs="*", default=[])
    parser.add_argument("--access-logs", type=Path, nargs="*", default=[])
    parser.add_argument("--leave-out", action="store_true", help="retrain without each shape")
    options = parser.parse_args()
    starter = read_model(STARTERS / "users")
    show("Simulated people and crawlers in fresh logs", simulated_report(starter))
    weeks = {file.name: planted_weeks(file) for file in options.trails}
    for name, features in weeks.items():
        show(f"{name}: real people", people_report(starter, features))
    if weeks:
        crawlers = pd.concat(weeks.values()).dropna(subset="shape")
        show("Simulated crawlers among them", crawler_report(starter, crawlers, options.leave_out))
        sizes = pd.cut(crawlers["requests"], [0, 30, 100, 1000, np.inf])
        show("The same by size", flagged(starter, crawlers).groupby(sizes).agg(["size", "mean"]))
    for file in options.access_logs:
        show(f"{file.name}: later weeks, declared crawlers as labels", log_report(starter, file))


def show(title: str, table: pd.DataFrame) -> None:
    print(f"\n{title}\n{table.round(4).to_string()}", flush=True)


def flagged(model: Model, features: pd.DataFrame) -> "pd.Series[bool]":
    return pd.Series(model.score(features) >= model.card.threshold, index=features.index)


def simulated_report(model: Model) -> pd.DataFrame:
    fresh = simulated_examples(FRESH_LOGS)
    busy = fresh.where(fresh.features["requests"] >= BUSY_REQUESTS)
    rows = busy.rows.assign(flagged=flagged(model, busy.features))
    people = rows[~busy.label].assign(requests=busy.features["requests"])
    as_busy = people["requests"] >= busy.features["requests"][busy.label].median()
    pooled = [people.assign(kind="all"), people[as_busy].assign(kind="busier than most crawlers")]
    return pd.concat([rows, *pooled]).groupby(["label", "kind"])["flagged"].agg(["size", "mean"])


def planted_weeks(file: Path) -> pd.DataFrame:
    """The features of each real user's each week, and of crawlers imported beside them."""
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(folder)
        import_requests(workspace, [file])
        planted = planted_crawlers(workspace)
        # People and crawlers pass the importer as one file, so they have the same columns.
        real = workspace.read().frame("SELECT user_id, time AS utc_time, lat, lon FROM requests")
        both = pd.concat([real, planted.drop(columns="shape")])
        both["url"] = "/api/nearby?lat=" + both.pop("lat").astype(str)
        both["url"] += "&lon=" + both.pop("lon").astype(str)
        both.to_parquet(Path(folder) / "both.parquet", index=False)
        mixed = Workspace(Path(folder) / "mixed")
        import_requests(mixed, [Path(folder) / "both.parquet"])
        features = pd.concat(
            [all_weeks(workspace).assign(form="as given"), all_weeks(mixed).assign(form="as URLs")]
        )
    return features.join(planted.groupby("user_id")["shape"].first()).reset_index()


def all_weeks(workspace: Workspace) -> pd.DataFrame:
    snapshot = workspace.read()
    weeks = [week_period(day, snapshot.site.time_zone) for day in weeks_with_requests(snapshot)]
    with snapshot.cursor() as cursor:
        return pd.concat([week_features(cursor, week) for week in weeks])


def planted_crawlers(workspace: Workspace) -> pd.DataFrame:
    """Crawlers of 20 to 3,000 requests and of every difficulty, on the people's own venues."""
    rng, snapshot = np.random.default_rng(0), workspace.read()
    city = real_city(
        rng, snapshot.frame("SELECT lat, lon, count(*) AS n FROM requests GROUP BY ALL")
    )
    mondays = weeks_with_requests(snapshot)
    tables = []
    for shape in SHAPES:
        for number in range(PLANTED_PER_SHAPE):
            count = int(log_uniform(rng, 20, 3000))
            week = crawl(rng, city, shape, count, rng.random(), from_desk=False)
            start = week_period(mondays[rng.integers(len(mondays))], snapshot.site.time_zone).start
            lat, lon = city.degrees(week.at)
            time = pd.Timestamp(start) + pd.to_timedelta(np.floor(week.time_s), unit="s")
            table = pd.DataFrame({"utc_time": time, "lat": lat.round(6), "lon": lon.round(6)})
            tables.append(table.assign(user_id=f"{shape} {number}", shape=shape))
    return pd.concat(tables)


def real_city(rng: np.random.Generator, venues: pd.DataFrame) -> City:
    venues = venues.dropna().sort_values(["lat", "lon"])
    lat, lon = venues["lat"].median(), venues["lon"].median()
    east = (venues["lon"].to_numpy() - lon) * np.cos(np.radians(lat))
    points = KM_PER_DEGREE * (east + 1j * (venues["lat"].to_numpy() - lat))
    return replace(
        random_city(rng),
        lat=lat,
        lon=lon,
        radius_km=float(np.quantile(np.abs(points), 0.8)),
        venues=points,
        popularity=venues["n"].to_numpy(float),
    )


def people_report(model: Model, features: pd.DataFrame) -> pd.DataFrame:
    weeks = features[features["shape"].isna()]
    people = (
        weeks.assign(flagged=flagged(model, weeks))
        .groupby(["form", "user_id"])[["requests", "flagged"]]
        .max()
    )
    rows = {
        f"{fewest}+ requests in a week": people[people["requests"] >= fewest]
        .groupby("form")["flagged"]
        .agg(people="size", ever_flagged="sum", share="mean")
        for fewest in (1, BUSY_REQUESTS, 50)
    }
    return pd.concat(rows)


def crawler_report(model: Model, crawlers: pd.DataFrame, leave_out: bool) -> pd.DataFrame:
    crawlers = crawlers.reset_index(drop=True)
    outcome = pd.DataFrame({"found": flagged(model, crawlers)})
    is_named = named_patterns(crawlers) == crawlers["shape"]
    outcome["named right"] = is_named.astype(float).where(crawlers["shape"].isin(PATTERNS))
    if leave_out:
        examples = simulated_examples(range(LOGS))
        for shape, own in crawlers.groupby("shape"):
            blind = fit_starter(examples.where(examples.rows["kind"] != shape))
            outcome.loc[own.index, "found, left out"] = flagged(blind, own).astype(float)
    table = outcome.groupby(crawlers["shape"], sort=False).mean()
    table.loc["all"] = outcome.mean()
    return table


def log_report(starter: Model, file: Path) -> pd.DataFrame:
    """Train on the first three fifths of the weeks, and measure on the rest."""
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(folder)
        import_requests(workspace, [file])
        mondays = weeks_with_requests(workspace.read())
        until = mondays[len(mondays) * 3 // 5]
        card = train_users(workspace, until=until, labels="declared")
        score_users(workspace)
        trained, snapshot = load_model(workspace, card.model_id), workspace.read()
        every = labelled_weeks(snapshot, None, "declared")
        stored = snapshot.frame("SELECT user_id AS source, period_start, score FROM user_scores")
    local = every.rows["time"].dt.tz_localize("UTC").dt.tz_convert(snapshot.site.time_zone)
    rows = every.rows.assign(period_start=local.dt.tz_localize(None).dt.normalize())
    rows = rows.merge(stored, how="left").assign(starter=starter.score(every.features))
    is_later = rows["period_start"] >= pd.Timestamp(until)
    subsets = {
        "all": is_later,
        "unseen addresses": is_later & ~rows["source"].isin(rows["source"][~is_later]),
        "10+ requests": is_later & (every.features["requests"] >= 10),
    }
    report = {}
    for model, column in ((trained, "score"), (starter, "starter")):
        for subset, kept in subsets.items():
            score = rows[column][kept]
            figures = measure(rows["label"][kept], score, score >= model.card.threshold)
            report["starter" if model.card.starter else f"trained to {until}", subset] = {
                **figures.model_dump(
                    include={"rows", "positives", "auc", "recall_at_90_precision"}
                ),
                "precision": figures.precision,
                "recall": figures.recall,
            }
    return pd.DataFrame.from_dict(report, orient="index")


if __name__ == "__main__":
    main()
