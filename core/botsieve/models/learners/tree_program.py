"""Boosted trees as one postfix program, run on many rows at once.

XGBoost walks each row down each tree. Trying every split on a whole column instead is more work,
but the processor does it a vector at a time and without branches, which for shallow trees is
over twice as fast. docs/performance.md has what that saves of a month.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import xgboost
from numba import njit
from numpy.typing import NDArray

from botsieve.models.cards import Matrix
from botsieve.models.quality.metrics import Floats

_LEAF, _ADD, _MISSING_LEFT, _MISSING_RIGHT = range(4)
_STEP = np.dtype([("kind", np.int32), ("column", np.int32), ("number", np.float32)])
_TILE_ROWS = 256  # so that a tile's columns stay in the processor's cache
_ROWS_A_LINE = 16  # of that cache


@dataclass(frozen=True)
class TreeProgram:
    steps: NDArray[np.void]
    """A leaf pushes its value, a split chooses between the top two, and a tree's end adds it up."""
    depth: int

    @classmethod
    def of(cls, booster: xgboost.Booster) -> Self:
        """For the objective `binary:logistic`."""
        learner = json.loads(booster.save_raw("json"))["learner"]
        [share] = np.ravel(json.loads(learner["learner_model_param"]["base_score"]))
        steps = [(_LEAF, 0, np.log(share / (1 - share)))]
        for tree in learner["gradient_booster"]["model"]["trees"]:
            steps += [*_postfix(tree, 0), (_ADD, 0, 0.0)]
        program = np.array(steps, _STEP)
        return cls(program, int(np.where(program["kind"] == _LEAF, 1, -1).cumsum().max()))

    def log_odds(self, values: Matrix) -> Floats:
        tile = np.zeros((values.shape[1], _TILE_ROWS), np.float32)
        stack, sums = np.empty((self.depth, _TILE_ROWS), np.float32), np.empty(len(values))
        _run(self.steps, np.require(values, np.float32, ["C", "W"]), tile, stack, sums)
        return sums


def _postfix(tree: dict[str, Any], node: int) -> Iterator[tuple[int, int, float]]:
    kind = _LEAF
    if tree["left_children"][node] >= 0:
        yield from _postfix(tree, tree["left_children"][node])
        yield from _postfix(tree, tree["right_children"][node])
        kind = _MISSING_LEFT if tree["default_left"][node] else _MISSING_RIGHT
    yield kind, tree["split_indices"][node], tree["split_conditions"][node]


@njit(cache=True, nogil=True)
def _run(steps: Any, values: Matrix, tile: Matrix, stack: Matrix, sums: Floats) -> None:
    for first in range(0, len(values), _TILE_ROWS):
        rows = values[first : first + _TILE_ROWS]
        for few in range(0, len(rows), _ROWS_A_LINE):
            for column in range(len(tile)):
                for row in range(few, min(few + _ROWS_A_LINE, len(rows))):
                    tile[column, np.uint64(row)] = rows[np.uint64(row), column]
        top = -1
        for step in steps:
            kind, number = step.kind, step.number
            top += 1 if kind == _LEAF else -1
            at, read = np.uint32(top), np.uint32(step.column)
            if kind == _LEAF:
                for row in range(_TILE_ROWS):
                    stack[at, row] = number
            elif kind == _ADD:
                for row in range(_TILE_ROWS):
                    stack[0, row] += stack[1, row]
            else:
                left, right = stack[at], stack[at + 1]
                for row in range(_TILE_ROWS):
                    value, stays, moves = tile[read, row], left[row], right[row]
                    goes_right = value >= number if kind == _MISSING_LEFT else not value < number
                    left[row] = moves if goes_right else stays
        for row in range(len(rows)):
            sums[first + row] = stack[0, row]
