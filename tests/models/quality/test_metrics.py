import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn import metrics

from botsieve.models.quality.metrics import best_threshold, measure

ROWS = st.lists(
    st.tuples(st.booleans(), st.sampled_from([0, 0.2, 0.5, 0.7, 1]), st.integers(1, 4)),
    min_size=2,
    max_size=30,
)


@given(ROWS)
def test_the_figures_equal_scikit_learns(rows):
    label, score, weight = map(np.array, zip(*rows, strict=True))
    assume(label.any() and not label.all())
    ours, weighted = measure(label, score, score >= 0.5, weight), {"sample_weight": weight}
    false_alarms, recall, _ = metrics.roc_curve(label, score, drop_intermediate=False, **weighted)
    precisions, recalls, _ = metrics.precision_recall_curve(label, score, **weighted)
    assert ours.auc == pytest.approx(metrics.roc_auc_score(label, score, **weighted))
    assert ours.average_precision == pytest.approx(
        metrics.average_precision_score(label, score, **weighted)
    )
    assert ours.f1 == pytest.approx(metrics.f1_score(label, score >= 0.5, **weighted))
    assert ours.ks == pytest.approx(np.abs(recall - false_alarms).max())
    assert ours.recall_at_90_precision == pytest.approx(recalls[precisions >= 0.9].max())


def test_one_class_has_no_ranking():
    figures = measure([0, 0], [0.1, 0.9], [0, 1])
    assert (figures.auc, figures.flagged, figures.precision) == (None, 1, 0)


def test_rows_without_weight_set_no_threshold():
    assert best_threshold([0, 0, 1], [0.2, 0.7, 0.8], [1, 0, 1]) == pytest.approx(0.5)


def test_the_threshold_lies_midway_between_the_classes():
    assert best_threshold([0, 0, 1, 1], [0.1, 0.2, 0.8, 0.9], [1] * 4) == pytest.approx(0.5)
