"""The default model's training beside the thesis's recipe on all rows."""

import time
from datetime import timedelta
from pathlib import Path

from botsieve.clicks.features import MARGIN, PAPER_FEATURES
from botsieve.models.cards import probability
from botsieve.models.clicks.examples import MOST_OF_A_CLASS, click_examples
from botsieve.models.learners.recipes import RECIPES
from botsieve.models.quality.metrics import measure
from botsieve.models.registry import active_card, load_model
from botsieve.progress import silent
from botsieve.workspace import Period, Workspace

THESIS_DAYS = timedelta(days=9)
"""Of a month of 5 million clicks, that is the 1.5 million that the thesis could hold in memory."""


def beside_the_thesis(path: Path) -> str:
    """For a workspace whose active model learned from its first month. Judged on its second."""
    workspace = Workspace(path)
    snapshot, model = (
        workspace.read(),
        load_model(workspace, active_card(workspace, "clicks").model_id),
    )
    first, second = map(snapshot.period, snapshot.months("clicks")[:2])

    start = time.perf_counter()
    seen = Period(first.end - THESIS_DAYS, first.end)
    examples = click_examples(snapshot, seen, most_of_a_class=None, sees_until=first.end)
    trees, _ = RECIPES["xgboost"].fit(examples.only(PAPER_FEATURES), None, silent)
    thesis_s, thesis_clicks = time.perf_counter() - start, len(examples)
    del examples

    later = click_examples(
        snapshot, Period(second.start + MARGIN, second.end), most_of_a_class=1_000_000
    )
    theirs = probability(trees.log_odds(later.only(PAPER_FEATURES).values))
    ours = model.score(later.features)
    f1 = [
        measure(later.label, score, score >= threshold, later.weight).f1
        for score, threshold in ((ours, model.card.threshold), (theirs, 0.5))
    ]
    return (
        f"from a sample of at most {2 * MOST_OF_A_CLASS:,} rows. The thesis's recipe on all "
        f"{thesis_clicks:,} clicks of {THESIS_DAYS.days} days: {thesis_s:.0f} s. "
        f"F1 on the next month: {f1[0]:.3f} against its {f1[1]:.3f}"
    )
