"""Crawlers that split themselves over many ids or hide in an account, and crowds that do neither.

    python -m benchmarks.disguises --trails FILE... [--leave-out SHAPE...] [--parts PART...]

Trails are request tables whose users are all taken to be people. Nothing is trained on them.
"""

import argparse
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from benchmarks.crawlers import FRESH_SEED, FRESH_STRANGERS, show
from benchmarks.planting import COLUMNS, Planter, mondays_of, read_people
from benchmarks.strangers import PEOPLE, stranger_log
from botsieve.models.cards import Model
from botsieve.models.registry import STARTERS, read_model
from botsieve.models.users.scoring import score_requests
from botsieve.models.users.starter import BUSY_REQUESTS, LOGS, fit_starter, simulated_examples
from botsieve.simulate.requests.disguises import DEALINGS

SHAPES = {
    "grids, squares, spirals": ["grid search", "five-point squares", "spiral"],
    "the same by the strangers' code": ["raster", "dice fives", "coil", "square coil"],
    "blind: not looked at while tuning": ["rings", "Hilbert curve", "spokes"],
    "no figure": ["city sweep", "random points", "random walk", "city jumps"],
}
FAMILY = {shape: family for family, shapes in SHAPES.items() for shape in shapes}
PARTS = ["split", "hidden", "crowds", "people", "phones"]
PLAIN_SHAPES = list(FAMILY)[:7]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trails", type=Path, nargs="*", default=[])
    parser.add_argument("--leave-out", nargs="*", default=[], metavar="SHAPE")
    parser.add_argument("--each", type=int, default=5, help="split crawlers of a shape and dealing")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--dealings", nargs="+", choices=DEALINGS, default=DEALINGS)
    options = parser.parse_args()
    starter, each, parts = read_model(STARTERS / "users"), options.each, options.parts
    blind = _without(options.leave_out)
    for file in options.trails:
        people = read_people(file)
        planter = Planter.among(people, FRESH_SEED)
        if "split" in parts:
            split_report(file.name, starter, planter, FAMILY, each, options.dealings)
        if "hidden" in parts:
            hidden_report(file.name, starter, planter, FAMILY, 3 * each)
        if "crowds" in parts:
            crowds = scored(starter, people, planter.crowds(4 * each))
            show(f"{file.name}: simulated crowds", crowd_report(crowds))
        if "people" in parts:
            show(f"{file.name}: real people alone", people_report(scored(starter, people)))
        if blind:
            title = f"{file.name}, by a model that never saw the shapes"
            split_report(title, blind, planter, options.leave_out, 2 * each, ["in turn"])
            hidden_report(title, blind, planter, options.leave_out, 4 * each)
    if "phones" in parts:
        log = stranger_log(FRESH_STRANGERS, each)
        phones = log.loc[log["kind"].isin(PEOPLE), COLUMNS]
        show("Simulated people with dense GPS", people_report(scored(starter, phones)))
        planter = Planter.among(phones, FRESH_SEED)
        hidden_report("Simulated dense GPS", starter, planter, PLAIN_SHAPES, 2 * each)


def _without(shapes: list[str]) -> Model | None:
    """A starter that is trained, and its threshold set, without any of these shapes."""
    if not shapes:
        return None
    examples = simulated_examples(range(LOGS))
    return fit_starter(examples.where(~examples.rows["kind"].isin(shapes)))


def scored(model: Model, people: pd.DataFrame, plants: Iterable[pd.DataFrame] = ()) -> pd.DataFrame:
    """Each user week's scores, with what was planted in it."""
    log = pd.concat([people, *plants], ignore_index=True)
    weeks = score_requests(model, log[COLUMNS]).drop_columns("features").to_pandas()
    weeks["monday"] = pd.to_datetime(weeks["period_start"]).astype(log["time"].dtype)
    weeks["whole"] = weeks["own_score"] >= model.card.threshold
    about = log.reindex(columns=["user_id", "plant", "kind", "dealing"])
    planted = about.groupby(["user_id", mondays_of(log["time"]).rename("monday")]).first()
    return weeks.join(planted, on=["user_id", "monday"])


def people_report(weeks: pd.DataFrame) -> pd.DataFrame:
    """How many were ever flagged: by a whole week, and in any way."""
    weeks = weeks.assign(in_a_group=weeks["group_id"].notna())
    people = weeks.groupby("user_id")[["requests", "whole", "in_a_group", "flagged"]].max()
    rows = {
        f"{fewest}+ requests in some week": people[people["requests"] >= fewest]
        .assign(people=1)[["people", "whole", "in_a_group", "flagged"]]
        .sum()
        for fewest in (1, BUSY_REQUESTS)
    }
    return pd.DataFrame(rows).T.assign(share=lambda each: each["flagged"] / each["people"])


def split_report(
    title: str,
    model: Model,
    planter: Planter,
    shapes: Iterable[str],
    each: int,
    dealings: Iterable[str] = DEALINGS,
) -> None:
    """One dealing at a time, so that a week does not hold more crawlers than people."""
    plants = pd.concat(planter.split(shapes, each, dealings))
    weeks = pd.concat(
        scored(model, planter.people, [own]) for _, own in plants.groupby("dealing", sort=False)
    )
    ids = weeks.dropna(subset="plant").assign(family=lambda rows: rows["kind"].map(FAMILY))
    found = ids.pivot_table("flagged", ["family", "kind"], "dealing", margins=True)
    show(f"{title}: share of split crawlers' ids found", found)
    show("The same by family", ids.pivot_table("flagged", "family", "dealing"))
    show("Real people beside them", people_report(weeks[weeks["plant"].isna()]))


def hidden_report(
    title: str, model: Model, planter: Planter, shapes: Iterable[str], each: int
) -> None:
    weeks = scored(model, planter.people, planter.hidden(shapes, each)).dropna(subset="plant")
    weeks = weeks.assign(family=weeks["kind"].map(FAMILY), marked=weeks["stretch"].notna())
    columns = {"crawls": ("whole", "size")} | {
        name: (column, "mean")
        for name, column in (("as a week", "whole"), ("found", "flagged"), ("marked", "marked"))
    }
    by_shape = weeks.groupby(["family", "kind"]).agg(**columns)
    by_family = weeks.assign(kind="all").groupby(["family", "kind"]).agg(**columns)
    show(f"{title}: hidden crawls", pd.concat([by_shape, by_family]).sort_index())


def crowd_report(weeks: pd.DataFrame) -> pd.DataFrame:
    ids = weeks.dropna(subset="plant").assign(grouped=lambda rows: rows["group_id"].notna())
    report = ids.groupby("kind").agg(
        crowds=("plant", "nunique"),
        ids=("plant", "size"),
        in_a_group=("grouped", "sum"),
        flagged_alone=("whole", "sum"),
        flagged=("flagged", "sum"),
    )
    return report.assign(crowds_grouped=ids[ids["grouped"]].groupby("kind")["plant"].nunique())


if __name__ == "__main__":
    main()
