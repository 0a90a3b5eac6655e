"""The thesis's bagging, logistic regression and neural network, stored without pickle."""

import warnings
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file
from scipy.special import logit

from botsieve.models.cards import Matrix, probability
from botsieve.models.examples import Examples
from botsieve.models.learners.trees import Trees, fit_trees
from botsieve.models.quality.metrics import Floats
from botsieve.progress import Progress

_WEIGHTS = "model.safetensors"
_EPOCHS, _DECAY_EPOCHS, _EPOCHS_A_ROUND = 200, 50, 10


class Bagging(Trees):
    """Full trees, each grown on its own draw of rows and features, whose votes are averaged."""

    def log_odds(self, values: Matrix) -> Floats:
        return _bounded_logit(super().log_odds(values))

    def shap_values(self, values: Matrix) -> Floats:
        """Trees share out the vote. Each share is scaled so that they sum to the log-odds."""
        votes = super().shap_values(values)
        base, moved = _bounded_logit(votes[:, -1]), votes[:, :-1].sum(axis=1)
        scale = np.divide(
            self.log_odds(values) - base, moved, out=np.zeros_like(moved), where=moved != 0
        )
        return np.c_[votes[:, :-1] * scale[:, None], base]


def fit_bagging(
    examples: Examples, watched: Examples | None, progress: Progress
) -> tuple[Bagging, list[float]]:
    # Squared error on 0 and 1 splits as Gini impurity does, and a leaf holds its share of spam.
    forest = {
        "objective": "reg:squarederror",
        "num_parallel_tree": 120,
        "colsample_bytree": min(20.5 / examples.features.shape[1], 1),
        "subsample": 1 - np.exp(-1),  # as many different rows as a bootstrap draws
        "eta": 1,
        "lambda": 0,
        "max_depth": 20,
    }
    trees, _ = fit_trees(examples.balanced(), None, progress, trees=1, parameters=forest)
    return Bagging(trees.booster), []


@dataclass(frozen=True)
class _Standardised:
    """A model of standardised features, in which a missing value counts as the mean."""

    mean: Matrix
    spread: Matrix

    def save(self, folder: Path) -> None:
        arrays = {name: np.ascontiguousarray(array) for name, array in asdict(self).items()}
        save_file(arrays, folder / _WEIGHTS)

    def standard(self, values: Matrix) -> Matrix:
        return np.nan_to_num((values - self.mean) / self.spread)


def _scale_of(examples: Examples) -> _Standardised:
    spread = examples.features.std().where(lambda spread: spread > 0, 1)
    mean = examples.features.mean().fillna(0)
    return _Standardised(mean.to_numpy(np.float32), spread.to_numpy(np.float32))


@dataclass(frozen=True)
class Logistic(_Standardised):
    weights: Floats
    bias: Floats

    @classmethod
    def load(cls, folder: Path) -> "Logistic":
        return cls(**load_file(folder / _WEIGHTS))

    def log_odds(self, values: Matrix) -> Floats:
        return np.asarray(self.standard(values) @ self.weights + self.bias, dtype=float)

    def shap_values(self, values: Matrix) -> Floats:
        return np.c_[self.standard(values) * self.weights, self.bias.repeat(len(values))]


def fit_logistic(
    examples: Examples, watched: Examples | None, progress: Progress
) -> tuple[Logistic, list[float]]:
    from sklearn.linear_model import LogisticRegression

    progress(0, "Fitting the regression")
    scale = _scale_of(examples)
    fitted = LogisticRegression(solver="newton-cholesky").fit(
        scale.standard(examples.values).astype(float), examples.label, examples.balanced().weight
    )
    return Logistic(scale.mean, scale.spread, fitted.coef_[0], fitted.intercept_), []


@dataclass(frozen=True)
class Network(_Standardised):
    hidden: Matrix
    hidden_bias: Matrix
    output: Matrix
    output_bias: Matrix

    @classmethod
    def load(cls, folder: Path) -> "Network":
        return cls(**load_file(folder / _WEIGHTS))

    def log_odds(self, values: Matrix) -> Floats:
        return self._forward(self.standard(values))

    def shap_values(self, values: Matrix) -> Floats:
        """By permutations, against the mean click."""
        import shap

        width = values.shape[1]
        explainer = shap.PermutationExplainer(self._forward, np.zeros((1, width)), seed=0)
        found = explainer(self.standard(values), max_evals=4 * (2 * width + 1), silent=True)
        return np.c_[found.values, found.base_values]

    def _forward(self, standard: Matrix) -> Floats:
        hidden = np.maximum(standard @ self.hidden + self.hidden_bias, 0)
        return np.asarray(hidden @ self.output + self.output_bias, dtype=float)[:, 0]


def fit_network(
    examples: Examples, watched: Examples | None, progress: Progress
) -> tuple[Network, list[float]]:
    """The learning rate decays over the last 50 epochs, which begin early if the loss stalls."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.metrics import log_loss
    from sklearn.neural_network import MLPClassifier

    scale = _scale_of(examples)
    standard, weight = scale.standard(examples.values), examples.balanced().weight
    learner = MLPClassifier(
        hidden_layer_sizes=[150],
        batch_size=min(512, len(examples)),
        max_iter=_EPOCHS_A_ROUND,
        n_iter_no_change=_EPOCHS,
        warm_start=True,
        random_state=0,
    )
    epoch, last_epoch, best_loss, curve = 0, _EPOCHS, np.inf, []
    while epoch < last_epoch:
        progress(epoch / last_epoch, f"Epoch {epoch + 1}")
        if epoch >= last_epoch - _DECAY_EPOCHS:
            learner.learning_rate_init /= 2
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            learner.fit(standard, examples.label, weight.astype(np.float32))
        epoch += _EPOCHS_A_ROUND
        if learner.loss_ > best_loss - 1e-3:
            last_epoch = min(last_epoch, epoch + _DECAY_EPOCHS)
        best_loss = min(best_loss, learner.loss_)
        (hidden, output), (hidden_bias, output_bias) = learner.coefs_, learner.intercepts_
        network = Network(scale.mean, scale.spread, hidden, hidden_bias, output, output_bias)
        if watched:
            score = probability(network.log_odds(watched.values))
            curve.append(float(log_loss(watched.label, score, sample_weight=watched.weight)))
    return network, curve


def _bounded_logit(vote: Floats) -> Floats:
    return np.asarray(logit(np.clip(vote, 1e-4, 1 - 1e-4)))
