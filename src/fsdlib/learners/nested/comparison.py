"""Nested cross-validation over methods, their settings and the scaling."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array

from fsdlib.core.arrays import Array, Indices, chunks
from fsdlib.filters import Ridge
from fsdlib.learners.nested.discriminant import discriminant
from fsdlib.learners.nested.folds import Plan, Trial, mean_and_error
from fsdlib.learners.nested.methods import Filtered, Method
from fsdlib.learners.selection import LOSS_ENTRIES, tied_for_least
from fsdlib.learners.training import Preprocessing, Training

# To displace the first, a method or a scaling must gain this many paired standard errors, and
# this share of the error. A gain of OBVIOUS_SHARE is enough by itself.
METHOD_MARGIN, SCALING_MARGIN, OBVIOUS_SHARE = (2.0, 0.05), (1.0, 0.01), 0.5
CHOSEN, UNREGULARISED, BASELINE = "(chosen)", "(unregularised)", "(baseline)"


class Candidate(NamedTuple):
    method: str
    scale: bool
    setting: float


@dataclass(frozen=True)
class Sample:
    """NaN in X is missing. `y` is one column, or for classes one indicator for each."""

    X: Array
    y: Array
    model: Preprocessing

    @property
    def classifies(self) -> bool:
        return self.y.shape[1] > 1

    def filled(self, train: Indices | slice = slice(None)) -> Array:
        """X, with the training rows' means in its gaps."""
        if not (gaps := np.isnan(self.X)).any():
            return self.X
        means = np.nansum(self.X[train], axis=0) / np.maximum(np.sum(~gaps[train], axis=0), 1)
        return np.where(gaps, means, self.X)


class Comparison:
    """`guesses` holds what each method, tuned without them, predicts for the rows `tested`.

    It also has the keys CHOSEN, for the method chosen without them, UNREGULARISED and BASELINE.
    `best` is each method's candidate for the whole table, and `choice` the one to use.
    """

    def __init__(
        self,
        sample: Sample,
        methods: dict[str, Method],
        scales: Sequence[bool],
        plan: Plan,
        track: Callable[[list[Trial]], Iterable[Trial]] = iter,
    ) -> None:
        self.sample, self.methods, self.plan = sample, methods, plan
        self.whole = self._train(sample.filled(), sample.y, scales)
        self.settings = {
            (name, scale): method.settings(self.whole[scale])
            for name, method in methods.items()
            for scale in scales
        }
        self.candidates = [Candidate(*key, x) for key, path in self.settings.items() for x in path]
        ends = pairwise(np.cumsum([0, *map(len, self.settings.values())]))
        self.paths = {key: slice(*span) for key, span in zip(self.settings, ends, strict=True)}
        shape = plan.folds + 1, plan.units.max() + 1
        self._sums, self._counts = np.zeros((*shape, len(self.candidates))), np.zeros(shape)
        guesses = [found for trial in track(plan.trials) if (found := self._run(trial))]
        self.guesses = {name: np.concatenate([one[name] for one in guesses]) for name in guesses[0]}
        self.tested = np.concatenate([test for _, test in plan.scored])
        self.best, self.choice = self._choose(plan.folds)

    def _train(self, X: Array, y: Array, scales: Iterable[bool]) -> dict[bool, Training]:
        return {scale: Training(X, y, replace(self.sample.model, scale=scale)) for scale in scales}

    def _run(self, trial: Trial) -> dict[str, Array]:
        X, y = self.sample.filled(trial.train), self.sample.y
        fits = self._train(X[trial.train], y[trial.train], self.whole)
        share = len(trial.train) / len(y)
        paths = {
            (name, scale): self.methods[name].weights(fits[scale], settings, share)
            for (name, scale), settings in self.settings.items()
        }
        for rows, informed in trial.lessons:
            places = {scale: fit.coordinates(X[rows]) for scale, fit in fits.items()}
            labels, units = y[rows] - y[trial.train].mean(axis=0), self.plan.units[rows]
            sums = [self._unit_losses(w, places[key[1]], labels, units) for key, w in paths.items()]
            self._sums[informed] += np.hstack(sums)
            self._counts[informed] += np.bincount(units, minlength=self._counts.shape[1])
        if trial.scored is None:
            return {}
        best, choice = self._choose(trial.scored)
        weights = {
            name: (one.scale, paths[one[:2]][self.settings[one[:2]] == one.setting][0])
            for name, one in (best | {CHOSEN: choice}).items()
        }
        end = Filtered(Ridge()).weights(fits[choice.scale], np.array([np.inf]))[0]
        weights |= {UNREGULARISED: (choice.scale, end), BASELINE: (choice.scale, 0 * end)}
        return {name: self._guess(fits[s], w, places[s]) for name, (s, w) in weights.items()}

    def _unit_losses(self, path: Array, places: Array, labels: Array, units: Indices) -> Array:
        """Squared errors, shape (units, settings). For classes too: an error rate is unsteady."""
        sums = np.zeros((self._counts.shape[1], len(path)))
        flat, rows = np.vstack(list(path)), np.arange(len(units))
        members = csc_array((np.ones(len(rows)), (units, rows)), (len(sums), len(rows)))
        for piece in chunks(len(places), len(flat), LOSS_ENTRIES):
            misses = (places[piece] @ flat.T).reshape(-1, *path.shape[:2]) - labels[piece, None]
            sums += members[:, piece] @ np.einsum("rst,rst->rs", misses, misses)
        return sums

    def _guess(self, training: Training, weights: Array, places: Array) -> Array:
        scores = places @ weights.T
        if not self.sample.classifies:
            return scores[:, 0] + training.label_mean
        mixing, offsets = discriminant(training, weights)
        return np.argmax(scores @ mixing + offsets, axis=1)

    def _choose(self, choice: int) -> tuple[dict[str, Candidate], Candidate]:
        sums, counts = self._sums[choice].T, self._counts[choice]
        totals = sums.sum(axis=1)

        def least(path: slice) -> int:
            return path.start + int(tied_for_least(totals[path])[0])

        def preferred(places: list[int], errors: float, share: float) -> int:
            gain, error = mean_and_error(sums[places[0]] - sums[places], counts)
            own = totals[places[0]] / counts.sum()
            # One wild miss has a standard error as large as itself, and must not pass for a tie.
            needed = np.clip(errors * error, share * own, OBVIOUS_SHARE * own)
            rounding = 1e-12 * totals[0] / counts.sum()
            return places[int(np.argmax(np.where(gain > needed + rounding, gain, 0)))]

        at = {
            name: preferred(
                [least(self.paths[name, scale]) for scale in self.whole], *SCALING_MARGIN
            )
            for name in self.methods
        }
        winner = preferred(list(at.values()), *METHOD_MARGIN)
        return {name: self.candidates[i] for name, i in at.items()}, self.candidates[winner]

    def losses(self, guesses: Array) -> Array:
        """The squared error of each row tested, or for classes whether it is wrong."""
        y = self.sample.y[self.tested]
        if self.sample.classifies:
            return 1.0 * (guesses != y.argmax(axis=1))
        return (guesses - y[:, 0]) ** 2

    def average(self, losses: Array) -> tuple[float, float]:
        """The mean of the tested rows' losses, and its standard error."""
        units = self.plan.units[self.tested]
        mean, error = mean_and_error(np.bincount(units, losses), np.bincount(units))
        return float(mean), float(error)

    def tuning_curve(self, method: str, scale: bool) -> Array:
        """The squared error on which the final choice rests, at each of the settings."""
        return self._sums[-1, :, self.paths[method, scale]].sum(axis=0) / self._counts[-1].sum()

    def final_weights(self) -> tuple[Training, Array]:
        whole, settings = self.whole[self.choice.scale], np.array([self.choice.setting])
        return whole, self.methods[self.choice.method].weights(whole, settings)[0]
