"""Teach the crawler model from a site's own labels and its analysts' decisions."""

import json
from datetime import date, timedelta
from typing import Literal

import numpy as np
import pandas as pd
import xgboost

from botsieve.behaviour.users import signals_of_users
from botsieve.models.cards import ModelCard
from botsieve.models.examples import Examples, TooFewLabels
from botsieve.models.learners.fitting import Recipe, fit_model
from botsieve.models.learners.recipes import recipe_named
from botsieve.models.learners.trees import Trees
from botsieve.models.registry import STARTERS, store_model
from botsieve.models.users.tree_recipe import MONOTONE
from botsieve.progress import Progress, portion, silent
from botsieve.users.features import week_features
from botsieve.users.measures.visits import Vocabulary
from botsieve.users.weeks import week_period, weeks_with_requests
from botsieve.workspace import Period, Snapshot, Workspace
from botsieve.workspace.period import ALWAYS, midnight

Labels = Literal["stored", "declared"]

MOST_PEOPLE = 200_000
_TREES = 150
_PARAMETERS = {
    "objective": "binary:logistic",
    "max_depth": 5,
    "learning_rate": 0.08,
    "subsample": 0.8,
    "colsample_bytree": 0.6,
    "seed": 0,
}

_LABELS: dict[Labels, str] = {
    "stored": """
        WITH imported AS (
            SELECT user_id, max(label) = 1 AS label FROM requests
            WHERE time >= $start AND time < $end GROUP BY user_id
        ), decided AS (
            -- A standing or automatic decision only repeats a rule's or a model's own opinion.
            SELECT user_id, arg_max(verdict, decision_id) = 'spam' AS label
            FROM decided_users JOIN live_decisions USING (decision_id)
            WHERE period_start = local($start)::DATE AND method = 'analyst' GROUP BY user_id
        ), challenged AS (
            FROM challenge_labels WHERE period_start = local($start)::DATE
        ), weightiest AS (
            SELECT user_id, coalesce(decided.label, challenged.label, imported.label) AS label
            FROM imported LEFT JOIN decided USING (user_id) LEFT JOIN challenged USING (user_id)
        )
        FROM weightiest WHERE label IS NOT NULL ORDER BY user_id
    """,
    "declared": """
        SELECT user_id, 2 * count(crawler) >= count(user_agent) AS label FROM requests
        WHERE time >= $start AND time < $end
        GROUP BY user_id HAVING count(user_agent) > 0 ORDER BY user_id
    """,
}


def train_users(
    workspace: Workspace,
    *,
    until: date | None = None,
    model: str = "default",
    labels: Labels = "stored",
    activate: bool | None = False,
    progress: Progress = silent,
) -> ModelCard:
    """Train on the labelled user weeks, from the requests before `until`, and keep the model.

    The default model's trees are grown on top of the starter's and correct them, so a model
    trained on a few known crawlers still finds the kinds that nobody has labelled yet.
    """
    recipe = RECIPE if model == "default" else recipe_named(model)
    examples = labelled_weeks(workspace.read(), until, labels, portion(progress, 0, 0.7))
    fitted = fit_model(
        examples,
        recipe,
        subject="users",
        labels=labels,
        gap=timedelta(0),
        progress=portion(progress, 0.7, 1),
    )
    return store_model(workspace, fitted, activate=activate)


def stated_labels(snapshot: Snapshot, week: Period, labels: Labels) -> "pd.Series[bool]":
    """By a decision, a CAPTCHA or an import, or by the user agent alone."""
    return snapshot.frame(_LABELS[labels], **week.bounds).set_index("user_id")["label"].astype(bool)


def week_labels(snapshot: Snapshot, week: Period, labels: Labels) -> "pd.Series[bool]":
    """Whether each labelled user of a week is a crawler."""
    known = stated_labels(snapshot, week, labels)
    with snapshot.cursor() as cursor:
        signals = signals_of_users(cursor, week) if labels == "declared" else None
    if signals is not None:  # one who names no crawler is not thereby a person
        known = signals["label"].reindex(known.index).mask(known, True).dropna()
    return known.astype(bool)


def _whole_weeks(snapshot: Snapshot, week: Period, labels: Labels) -> "pd.Series[bool]":
    """Without the crawlers that show only in a group or a stretch.

    One id's five requests, or a person's week around a crawl, would teach that people are crawlers.
    """
    known = week_labels(snapshot, week, labels)
    parts = snapshot.frame(
        """
        SELECT user_id FROM user_scores
        WHERE period_start = local($start)::DATE AND (group_id IS NOT NULL OR stretch IS NOT NULL)
        UNION
        SELECT user_id FROM decided_users SEMI JOIN live_decisions USING (decision_id)
        WHERE period_start = local($start)::DATE
            AND (group_id IS NOT NULL OR stretch_start IS NOT NULL)
        """,
        start=week.start,
    )
    return known[~(known & known.index.isin(parts["user_id"]))]


def labelled_weeks(
    snapshot: Snapshot, until: date | None, labels: Labels, progress: Progress = silent
) -> Examples:
    """Every labelled crawler's week, and a weighted sample of the people's where there are many."""
    zone = snapshot.site.time_zone
    end = midnight(until, zone) if until else ALWAYS.end
    weeks = [week_period(monday, zone) for monday in weeks_with_requests(snapshot)]
    cut = [Period(week.start, min(week.end, end)) for week in weeks if week.start < end]
    known = {week: label for week in cut if len(label := _whole_weeks(snapshot, week, labels))}
    if not known:
        raise TooFewLabels(
            f"No user is labelled{f' before {until}' if until else ''}. Import requests with a "
            "label column, confirm and clear users, or learn from the crawlers that name "
            "themselves. Scoring needs no labels."
        )
    kept_share = min(1, MOST_PEOPLE / max(1, sum(int((~label).sum()) for label in known.values())))
    rng = np.random.default_rng(0)
    features, rows = [], []
    with snapshot.cursor() as cursor:
        vocabulary = Vocabulary.commonest(cursor, list(known))
        for done, (week, label) in enumerate(known.items()):
            progress(done / len(known), f"Reading week {done + 1} of {len(known)}")
            kept = label[label | (rng.random(len(label)) < kept_share)]
            features.append(week_features(cursor, week, vocabulary).loc[kept.index])
            row = kept.rename_axis("source").reset_index()
            rows.append(row.assign(time=week.start, weight=np.where(kept, 1, 1 / kept_share)))
    return Examples(pd.concat(features, ignore_index=True), pd.concat(rows, ignore_index=True))


def _grow_on_starter(
    examples: Examples, watched: Examples | None, progress: Progress
) -> tuple[Trees, list[float]]:
    def matrix(part: Examples) -> xgboost.DMatrix:
        return xgboost.DMatrix(part.values, part.label, weight=part.weight)

    progress(0, "Growing trees")
    history: xgboost.callback.TrainingCallback.EvalsLog = {}
    directions = tuple(MONOTONE.get(str(name), 0) for name in examples.features)
    booster = xgboost.train(
        _PARAMETERS | {"monotone_constraints": directions},
        matrix(examples),
        _TREES,
        evals=[(matrix(watched), "later")] if watched else [],
        evals_result=history,
        verbose_eval=False,
        xgb_model=_widened_starter(examples.features.shape[1]),
    )
    return Trees(booster), np.ravel(history["later"]["logloss"] if watched else []).tolist()


def _widened_starter(width: int) -> xgboost.Booster:
    """The starter's trees, with room for the site's own features after the ones that they read."""
    saved = json.loads(Trees.load(STARTERS / "users").booster.save_raw("json"))
    saved["learner"]["learner_model_param"]["num_feature"] = str(width)
    for tree in saved["learner"]["gradient_booster"]["model"]["trees"]:
        tree["tree_param"]["num_feature"] = str(width)
    return xgboost.Booster(model_file=bytearray(json.dumps(saved), "utf-8"))


RECIPE = Recipe("default", _grow_on_starter)
"""The default way to fit a model of users."""
