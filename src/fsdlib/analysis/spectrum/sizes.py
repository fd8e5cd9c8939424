"""The best method's risk against the sample size, out to the size that the target needs."""

import numpy as np
import xarray as xr

from fsdlib.core.labelled import dataset, variable
from fsdlib.core.progress import track
from fsdlib.prediction.optimal import best_t
from fsdlib.problems.modes import Modes


def winner_by_size(problem: Modes, filter: str, n: int, needed: float) -> xr.Dataset:
    """`needed` is inf if there is no target, or no size reaches it."""
    marks = np.array([n, needed if np.isfinite(needed) else 16 * n])
    spread = np.geomspace(marks.min() / 4, 2 * marks.max(), 7)
    sizes = np.unique(np.maximum(np.append(spread, marks).round(), 2)).astype(np.int64)
    tuned = [best_t(problem, size, filter) for size in track(sizes.tolist(), "The best method")]
    return dataset(
        {
            f"winner_{name}": variable([one[name].item() for one in tuned], meaning, "size")
            for name, meaning in (
                ("risk", "risk of the best method, tuned at each size"),
                ("validated", "whether simulation has covered that value"),
            )
        },
        size=sizes,
    )


def size_for(result: xr.Dataset, risk: float) -> float:
    """Where that curve comes down to a risk; inf if it does not."""
    falling = -np.log(np.maximum(np.minimum.accumulate(result["winner_risk"].values), 1e-300))
    return float(np.exp(np.interp(-np.log(risk), falling, np.log(result["size"]), right=np.inf)))
