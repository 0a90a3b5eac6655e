"""Trees that also know each network's record: how many of its addresses were spam in training.

A bot that moves to a new address seldom moves to a new network.
"""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from safetensors.numpy import load_file, save_file

from botsieve.clicks.features import NETWORK_KEYS
from botsieve.models.cards import Matrix
from botsieve.models.examples import Examples
from botsieve.models.learners.tree_program import TreeProgram
from botsieve.models.learners.trees import Trees
from botsieve.models.quality.metrics import Floats

_FILE = "records.safetensors"
_ROWS_AT_A_TIME = 4_000


@dataclass(frozen=True)
class NetworkHistory:
    """Turns the columns that hold a network's key into its share of spam."""

    tables: dict[int, Matrix]
    """By column: the rising keys, and their shares. The last key, infinity, is for all others."""

    @classmethod
    def learn(cls, examples: Examples) -> tuple[Self, Examples]:
        """The records, and the examples with each address's as it stood when the address came.

        No address is thus judged by its own label, nor by one that came after it.
        """
        tables, known = {}, {}
        rows = examples.rows[["source", "time", "label"]].reset_index(drop=True)
        for name in examples.features.columns.intersection(NETWORK_KEYS):
            keyed = rows.assign(key=examples.features[name].to_numpy())
            sources = keyed.groupby("source").agg({"time": "min", "label": "mean", "key": "first"})
            usual, networks = sources["label"].mean(), sources.sort_values("time").groupby("key")
            earlier = networks["label"].cumsum() - sources["label"]
            then = (earlier + usual) / (networks.cumcount() + 1)
            known[name] = then[rows["source"]].to_numpy(np.float32)
            last = (networks["label"].sum() + usual) / (networks.size() + 1)
            column = examples.names.index(name)
            tables[column] = np.array([[*last.index, np.inf], [*last, usual]], np.float32)
        return cls(tables), replace(examples, features=examples.features.assign(**known))

    def fill(self, values: Matrix) -> Matrix:
        filled = values.copy()
        for column, (keys, shares) in self.tables.items():
            asked = values[:, column].copy()
            place = np.searchsorted(keys, np.nan_to_num(asked))
            share = np.where(keys[place] == asked, shares[place], shares[-1])
            filled[:, column] = np.where(np.isnan(asked), np.nan, share)
        return filled

    def fill_examples(self, examples: Examples) -> Examples:
        filled = pd.DataFrame(self.fill(examples.values), columns=examples.features.columns)
        return replace(examples, features=filled)


@dataclass(frozen=True)
class TreesWithHistory:
    trees: Trees
    history: NetworkHistory

    @classmethod
    def load(cls, folder: Path) -> Self:
        stored = load_file(folder / _FILE) if (folder / _FILE).exists() else {}
        return cls(
            Trees.load(folder), NetworkHistory({int(k): table for k, table in stored.items()})
        )

    def save(self, folder: Path) -> None:
        self.trees.save(folder)
        if tables := self.history.tables:
            save_file({str(column): table for column, table in tables.items()}, folder / _FILE)

    def log_odds(self, values: Matrix) -> Floats:
        program, parts = self._program, np.array_split(values, len(values) // _ROWS_AT_A_TIME + 1)
        with ThreadPoolExecutor(os.cpu_count()) as threads:
            return np.concatenate(
                list(threads.map(lambda part: program.log_odds(self.as_read(part)), parts))
            )

    def shap_values(self, values: Matrix) -> Floats:
        return self.trees.shap_values(self.as_read(values))

    def as_read(self, values: Matrix) -> Matrix:
        return self.history.fill(values)

    @cached_property
    def _program(self) -> TreeProgram:
        return TreeProgram.of(self.trees.booster)
