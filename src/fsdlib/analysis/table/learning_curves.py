"""Learning curves, with the table taken as the population."""

import numpy as np
import xarray as xr

from fsdlib.analysis.output import track
from fsdlib.core.arrays import Array
from fsdlib.core.labelled import dataset, variable
from fsdlib.decomposition.regression import SPLIT, decompose, estimation_dimension
from fsdlib.estimators.spectral import spectral_path
from fsdlib.prediction.risk import predict_risk
from fsdlib.problems.table import Pool

SIZES = 8
PARTS = ("risk", "estimation_risk", "free_risk")


def learning_curves(pool: Pool, t: Array, seed: int) -> xr.Dataset:
    """Ridge on N rows drawn with replacement, for N up to half the table.

    The grid `t` ends with inf. At each N, t is the smallest within 1% of the best on the rows
    not drawn: where the curve ends flat, its exact minimum would put every direction in V_J.
    """
    largest = len(pool.y) // 2
    sizes = np.unique(np.geomspace(max(min(20, largest // 8), 2), largest, SIZES).round())
    rng = np.random.default_rng([seed, 1])
    draws = int(np.clip(12_000 // len(pool.y), 6, 24))  # large samples cost more and vary less
    points = [
        _at_size(pool, int(n), draws, t, rng) for n in track(sizes.tolist(), "Learning curves")
    ]
    coords = dataset({}, n=sizes.astype(int), replicate=np.arange(draws)).coords
    return xr.concat(points, "n").assign_coords(coords)


def _at_size(pool: Pool, n: int, draws: int, t: Array, rng: np.random.Generator) -> xr.Dataset:
    paths, errors = [], []
    for _ in range(draws):
        rows, counts = np.unique(rng.integers(len(pool.y), size=n), return_counts=True)
        # Weights in place of repeated rows give the same fit from a Gram matrix of full rank.
        weights = np.sqrt(counts * len(rows) / n)
        paths.append(spectral_path(pool.X[rows] * weights[:, None], pool.y[rows] * weights, t=t))
        misses = np.delete(paths[-1] @ pool.X.T - pool.y, rows, axis=1)
        errors.append(np.mean(misses**2, axis=1))
    unseen = np.array(errors)
    means = unseen.mean(axis=0)
    best = int(np.argmax(means <= 1.01 * means.min()))
    k = int(estimation_dimension(pool, t[best])[0])
    split = decompose(pool, np.array(paths)[:, best], k)
    theory = predict_risk(pool, n, "ridge", t[best], k).isel(t=0)
    variables = {
        "curve_t": variable(t[best], "t of ridge, tuned on the rows not drawn"),
        "curve_k": variable(k, "k* at that t, for the table as the population"),
        "unseen_risk": variable(unseen[:, best], "ridge's error on rows not drawn", "replicate"),
        "unseen_interpolation": variable(unseen[:, -1], "the same at t = inf", "replicate"),
    }
    for part in PARTS:
        meaning = f"{SPLIT[part].meaning}, for the table as the population"
        variables[f"table_{part}"] = variable(split[part].values, meaning, "replicate")
        variables[f"predicted_{part}"] = variable(float(theory[part]), f"predicted {meaning}")
    return xr.Dataset(variables)
