"""The choice of t from the data."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from fsdlib.core.arrays import Array, Indices, chunks, positive, tuning_grid
from fsdlib.errors import InputError, one_of
from fsdlib.filters import Filter, GrowingMomentum
from fsdlib.learners.cross_validation import (
    Losses,
    RidgeResiduals,
    Split,
    fold_losses,
    shuffled_splits,
    train_folds,
)
from fsdlib.learners.training import Preprocessing, Training

RULES = ("auto", "loo", "kfold", "gcv", "discrepancy", "lepski")
POINTS_PER_DECADE = 8
MAX_GROWTH_DECADES = 2
# Growing momentum takes about 4 sqrt(t sigma_1) steps, one at a time, so its grid starts shorter.
MOMENTUM_DECADES = 5
LEPSKI_FACTOR = 1.5
LOSS_ENTRIES = 4_000_000


@dataclass(frozen=True)
class Curve:
    """The held-out mean squared error at each t, with its standard error over the rows."""

    t: Array
    risk: Array
    standard_error: Array

    @property
    def best(self) -> int:
        """The place of the least risk. Among values equal to rounding, the most regularised."""
        tied = tied_for_least(self.risk)
        return int(tied[self.t[tied].argmin()])


def tied_for_least(risks: Array) -> Indices:
    """The places of the least risk, and of those equal to it but for rounding."""
    return np.flatnonzero(risks <= risks.min() * (1 + 1e-10))


def standard_error(losses: Array) -> Array:
    """Of the mean over the last axis, as if the rows' losses were independent."""
    rows = losses.shape[-1]
    return losses.std(axis=-1) / np.sqrt(rows - 1) if rows > 1 else losses[..., 0] * np.nan


def spectrum_span(training: Training) -> tuple[float, float]:
    """sigma_1, and the decades of t from 1/sigma_1 to 100 over the least eigenvalue."""
    top = training.factors.top or 1.0
    return top, np.log10(100 * top / training.factors.eigenvalues.min(initial=top))


def risk_curve(losses: Losses, filter: Filter, training: Training, t: Array | None = None) -> Curve:
    """The curve on the grid `t`, or else on one that spans the sample's spectrum.

    That grid runs from 0.1/sigma_1 to 100 over the least eigenvalue, and ends with inf. It gains
    a decade, at most twice, while the best value is at one of its edges.
    """

    def measure(grid: Array) -> Array:
        pieces = chunks(len(grid), training.y.size, LOSS_ENTRIES)
        tables = (losses(filter, grid[piece]) for piece in pieces)
        return np.hstack([[table.mean(axis=1), standard_error(table)] for table in tables])

    if t is not None:
        return Curve(t, *measure(t))
    top, decades = spectrum_span(training)
    out_of_reach = False  # if so, inf being the best is no reason to take more steps
    if isinstance(filter, GrowingMomentum):
        out_of_reach = decades > 2 * MOMENTUM_DECADES
        decades = min(decades, MOMENTUM_DECADES)

    def lattice(start: int, stop: int) -> Array:
        return 10 ** (np.arange(start, stop) / POINTS_PER_DECADE) / top

    step = POINTS_PER_DECADE
    start, stop = -step, round(decades * step) + 1
    grid = np.append(lattice(start, stop), np.inf)
    table = measure(grid)
    for _ in range(MAX_GROWTH_DECADES):
        best = Curve(grid, *table).best
        if best == 0 and table[0, 0] < table[0, 1]:
            place, more, start = 0, lattice(start - step, start), start - step
        elif best == len(grid) - 2 or (best == len(grid) - 1 and not out_of_reach):
            place, more, stop = len(grid) - 1, lattice(stop, stop + step), stop + step
        else:
            break
        grid = np.insert(grid, place, more)
        table = np.insert(table, [place], measure(more), axis=1)
    return Curve(grid, *table)


@dataclass(frozen=True)
class Choice:
    """`rule` picked `t` for one target. `noise_std` is the level it used, if any."""

    losses: Losses
    curve: Curve
    t: float
    rule: str
    noise_std: float | None = None


def choose_t(
    X: Array,
    y: Array,
    filter: Filter,
    model: Preprocessing,
    t: ArrayLike | None,
    rule: str,
    splits: Iterable[Split],
    noise_std: float | None = None,
) -> tuple[Training, list[Choice]]:
    """Choose a t for each column of y. `splits` is read only if folds are needed."""
    one_of("rule", rule, RULES)
    ridge, n = filter.closed_form, len(X)
    if rule == "gcv" and not ridge:
        raise InputError(
            f"rule 'gcv' is for ridge alone: GCV is inconsistent for {filter.name}, and can be "
            "many times its risk; use 'kfold'"
        )
    if n < 2:
        raise InputError("choosing t needs at least 2 rows, got n_samples = 1")
    grid = None if t is None else tuning_grid(t)
    t_max = np.inf if grid is None or rule in ("discrepancy", "lepski") else grid.max()
    training = Training(X, y, model, t_max)
    # Scales change with the row left out, which no closed form follows.
    closed_form = ridge and not model.scale
    held_out = rule if rule in ("loo", "kfold", "gcv") else "loo" if closed_form else "kfold"
    folds = []
    if held_out == "kfold" or (held_out == "loo" and not closed_form):
        splits = splits if held_out == "kfold" else shuffled_splits(n, n)
        folds = train_folds(X, y, model, splits, t_max)
    shrink = (n - 1) / n if ridge and held_out == "loo" else 1  # n/t stays as it is

    def choose(target: int) -> Choice:
        one = training.of_target(target)
        if folds:
            refitted = fold_losses([fold.of_target(target) for fold in folds])
            losses: Losses = lambda filter, t: refitted(filter, t * shrink)  # noqa: E731
        else:
            residuals = RidgeResiduals(one)
            losses = residuals.generalised if held_out == "gcv" else residuals.leave_one_out
        curve = risk_curve(losses, filter, one, grid)
        if rule not in ("discrepancy", "lepski"):
            return Choice(losses, curve, float(curve.t[curve.best]), held_out)
        path = _InSample(one, filter, np.sort(curve.t))
        noise = path.noise_level(curve.t[curve.best]) if noise_std is None else noise_std
        noise = positive("noise_std", noise, or_zero=True)
        place = path.discrepancy(noise) if rule == "discrepancy" else path.lepski(noise)
        return Choice(losses, curve, float(path.t[place]), rule, noise)

    return training, list(map(choose, range(y.shape[1])))


def on_one_grid(chosen: list[Choice], filter: Filter, training: Training) -> list[Curve]:
    """Each target's curve, on the grids of all: they may have grown at different edges."""
    grid = np.unique(np.concatenate([one.curve.t for one in chosen]))
    if all(np.isin(grid, one.curve.t).all() for one in chosen):
        return [one.curve for one in chosen]
    return [risk_curve(one.losses, filter, training, grid) for one in chosen]


class _InSample:
    """The fitted values along an increasing grid, for the rules that hold nothing out."""

    def __init__(self, training: Training, filter: Filter, t: Array) -> None:
        self.training, self.eigenvalues = training, training.factors.eigenvalues
        components = training.directions.T @ training.labels
        outside = training.labels - training.directions @ components
        self.energy = np.mean(components**2, axis=1)
        self.unfitted = float(np.sum(outside**2)) / outside.shape[1]
        self.filter = filter.for_spectrum(training.factors.top)
        self.t, self.residuals = t, self.filter.residuals(self.eigenvalues, t)

    def noise_level(self, best_t: float) -> float:
        """From least squares where it leaves 10 degrees of freedom, which is unbiased.

        Otherwise it is |e|^2 / Tr (I - H)^2 for ridge at `best_t`, which errs on the high side.
        """
        spare = self.training.room - len(self.eigenvalues)
        if spare >= 10:
            return (self.unfitted / spare) ** 0.5
        shares = (1 / (self.eigenvalues + 1 / best_t) / (best_t if spare else 1)) ** 2
        return float((self.unfitted + shares @ self.energy) / (spare + shares.sum())) ** 0.5

    def discrepancy(self, noise_std: float) -> int:
        """The first t at which the mean squared residual is at most the noise's variance."""
        misfit = (self.unfitted + self.residuals**2 @ self.energy) / self.training.n
        reached = misfit <= noise_std**2 + 1e-20 * np.mean(self.training.labels**2)
        if not reached.any():
            warnings.warn(
                f"the residuals never fall to noise_std = {noise_std:g} (their least is "
                f"{misfit.min() ** 0.5:.3g}), so the largest t is used",
                stacklevel=2,
            )
        return int(reached.argmax()) if reached.any() else len(self.t) - 1

    def lepski(self, noise_std: float) -> int:
        """The first t whose fit is within 1.5 times the noise in each later fit of that fit."""
        allowed = (LEPSKI_FACTOR * noise_std) ** 2 * np.sum((1 - self.residuals) ** 2, axis=1)
        return next(
            i
            for i, residual in enumerate(self.residuals)
            if ((self.residuals[i:] - residual) ** 2 @ self.energy <= allowed[i:]).all()
        )
