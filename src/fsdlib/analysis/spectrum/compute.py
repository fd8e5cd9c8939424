"""The numbers behind `fsd predict`."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import xarray as xr

from fsdlib.analysis.wording import method_name, rounded
from fsdlib.bounds.ranks import effective_ranks
from fsdlib.bounds.spectral import spectral_rate
from fsdlib.core.arrays import positive
from fsdlib.core.labelled import dataset, variable
from fsdlib.core.progress import track
from fsdlib.decomposition.regression import estimation_dimension
from fsdlib.errors import ConvergenceError, InputError
from fsdlib.filters import as_filters
from fsdlib.prediction.optimal import best_t, sample_size_for
from fsdlib.prediction.overfitting import overfitting_trend
from fsdlib.prediction.risk import predict_risk
from fsdlib.problems.modes import Modes
from fsdlib.tables.eigenvalues import Eigenvalues

DEFAULT_FILTERS = ("ridge", "gradient_flow")


def as_modes(
    given: Eigenvalues, noise_std: float, signal_energy: float | None, smoothness: float | None
) -> tuple[Modes, str]:
    """The problem, and a sentence on where its signal comes from."""
    values, counts = given.values, given.multiplicities
    if given.signal is not None:
        if smoothness is not None:
            raise InputError("--smoothness shapes an assumed signal, but the file gives one")
        energy = counts * values * given.signal**2
        origin = "The signal is the file's" + ", rescaled" * (signal_energy is not None)
    else:
        power = positive("--smoothness", 1 if smoothness is None else smoothness, or_zero=True)
        energy = counts * (values / values.max()) ** power * (values > 0)
        signal_energy = 1.0 if signal_energy is None else signal_energy
        shape = "the same coefficient on every eigendirection"
        if power != 1:
            shape = f"energy in proportion to each eigenvalue to the power {power:g}"
        origin = f"No signal was given, so one is assumed: {shape}"
    if signal_energy is not None:
        if not energy.any():
            raise InputError("--signal-energy cannot rescale a signal that is 0")
        energy *= positive("--signal-energy", signal_energy, or_zero=True) / energy.sum()
    noise_std = positive("--noise", noise_std, or_zero=True)
    if not 1e-60 < max(energy.sum() ** 0.5, noise_std) < 1e60:
        raise InputError("the larger of the signal and --noise must lie between 1e-60 and 1e60")
    # Equal eigenvalues are one level, so the order of the rows cannot matter.
    levels, level = np.unique(-values, return_inverse=True)
    counts, energy = (np.bincount(level, part).astype(float) for part in (counts, energy))
    modes = Modes(-levels, counts, energy, noise_std)
    return modes, f"{origin}, with variance {rounded(energy.sum())}."


def study_spectrum(
    problem: Modes, n: int, target_risk: float | None, filters: Sequence[str] | None
) -> tuple[xr.Dataset, list[str]]:
    """The predictions, and a note on each filter whose prediction did not converge."""
    if target_risk is not None:
        positive("--target-risk", target_risk)
    names = list(as_filters(list(dict.fromkeys(filters or DEFAULT_FILTERS))))
    t, rows, notes = _grid(problem, n), [], []
    for name in track(names, "Methods"):
        try:
            rows.append(_one_filter(problem, n, name, t, target_risk))
        except ConvergenceError as error:
            notes.append(f"No prediction for {method_name(name)}: {error}.")
    if not rows:
        raise ConvergenceError(" ".join(notes))
    result = xr.concat(rows, "filter")
    risk = result["best_risk"].values
    winner = result["filter"].values[np.argmax(risk <= risk.min() * (1 + 1e-6))]
    parts = [
        result,
        problem.describe(),
        _against_n(problem, n),
        _prefixed("interpolation", overfitting_trend(problem, n)),
        effective_ranks(problem, n).rename(k_star="flat_tail_start"),
    ]
    best = variable(winner, "filter of least predicted risk")
    return xr.merge(parts).assign(best_filter=best), notes


def _prefixed(prefix: str, data: xr.Dataset) -> xr.Dataset:
    return data.rename_vars({name: f"{prefix}_{name}" for name in data.data_vars})


def _grid(problem: Modes, n: int) -> np.ndarray:
    """From before anything is learnt to well past ridge's best t."""
    top, best = problem.variance[0], float(best_t(problem, n)["t"])
    smallest = problem.variance[problem.variance > 0][-1]
    last = 100 * best if np.isfinite(best) else 100 / max(float(problem.eigenvalue(n)), smallest)
    first = min(0.03, max(best * top / 10, 1e-4)) / top
    return np.geomspace(first, np.clip(last * top, 100, 1e12) / top, 41)


def _one_filter(
    problem: Modes, n: int, name: str, t: np.ndarray, target_risk: float | None
) -> xr.Dataset:
    best = best_t(problem, n, name)
    tuned = float(best["t"])
    k = int(estimation_dimension(problem, tuned)[0])
    split = predict_risk(problem, n, name, tuned, k).isel(t=0, drop=True)
    # The rate does not depend on the units of X, but its hypotheses assume that sigma_1 is 1.
    top = problem.variance[0]
    unit = replace(problem, variance=problem.variance / top)
    rate = spectral_rate(unit, n, name, tuned * top).isel(t=0, drop=True)
    rates = spectral_rate(unit, n, name, t * top)[["rate", "admissible", "k"]]
    parts = [
        predict_risk(problem, n, name, t),
        rates.drop_vars("t"),
        _prefixed("best", split.assign(t=best["t"])),
        _prefixed("theorem", rate),
    ]
    if target_risk is not None:
        needed = sample_size_for(problem, target_risk, name)
        kept = ["n", "t", "validated", "continued_n", "truncation_matters"]
        parts.append(_prefixed("target", needed[kept]))
    return xr.merge(parts).expand_dims("filter").assign_coords(dataset({}, filter=[name]).coords)


def _against_n(problem: Modes, n: int) -> xr.Dataset:
    sizes = np.unique(np.maximum(np.round(n * 2 ** (np.arange(-8, 13) / 2)), 2)).astype(np.int64)
    tuned = [best_t(problem, size) for size in track(sizes.tolist(), "Sample sizes")]
    ends = [predict_risk(problem, size, "ridge", np.inf) for size in sizes]

    def curve(rows: list[xr.Dataset], name: str, meaning: str) -> xr.Variable:
        return variable([row[name].item() for row in rows], meaning, "n")

    return dataset(
        {
            "ridge_risk": curve(tuned, "risk", "risk of tuned ridge"),
            "ridge_t": curve(tuned, "t", "best t of ridge"),
            "ridge_validated": curve(tuned, "validated", "whether ridge_risk is validated"),
            "unregularised_risk": curve(ends, "risk", "risk at t = inf"),
            "unregularised_validated": curve(ends, "validated", "whether that is validated"),
        },
        n=sizes,
    )
