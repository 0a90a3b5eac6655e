import numpy as np
import pytest
import xgboost

from botsieve.models.learners.tree_program import TreeProgram


@pytest.mark.parametrize(("depth", "rows"), [(1, 1), (3, 256), (6, 1000), (9, 257)])
def test_the_program_equals_xgboost_also_on_missing_values_and_on_a_splits_edge(depth, rows):
    draw = np.random.default_rng(depth)
    values = draw.choice([0, 1, 2, 3, 1e6, np.nan], (3000, 7)).astype(np.float32)
    label = (np.nan_to_num(values[:, :3], nan=2) > 1).sum(axis=1) + draw.normal(size=3000) > 3
    settings = {"objective": "binary:logistic", "max_depth": depth, "nthread": 1}
    booster = xgboost.train(settings, xgboost.DMatrix(values, label), 20)
    asked = np.asfortranarray(values[:rows])
    expected = booster.inplace_predict(asked, predict_type="margin")
    np.testing.assert_allclose(TreeProgram.of(booster).log_odds(asked), expected, atol=1e-5)


def test_trees_that_never_split_give_their_leaves():
    values = np.zeros((10, 2), np.float32)
    data = xgboost.DMatrix(values, [0] * 9 + [1])
    program = TreeProgram.of(xgboost.train({"objective": "binary:logistic"}, data, 3))
    np.testing.assert_allclose(program.log_odds(values), np.log(1 / 9), atol=1e-5)
    assert program.log_odds(values[:0]).shape == (0,)
