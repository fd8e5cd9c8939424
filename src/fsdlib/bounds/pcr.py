"""The bound for principal components regression and its gap condition (Shang, Theorem 9)."""

import numpy as np
import xarray as xr

from fsdlib.bounds.spectral import spectral_rate, whitened_head_norm
from fsdlib.components import Fraction, Grid, component
from fsdlib.core.arrays import positive, tuning_grid
from fsdlib.core.labelled import variable
from fsdlib.errors import InputError
from fsdlib.filters import PCR
from fsdlib.problems.base import Problem


@component("bounds")
def pcr_rate(
    problem: Problem, n: int, t: Grid, b: Fraction = 0.5, box: Fraction | None = None
) -> xr.Dataset:
    """Theorem 9 at each t, on the error scale: `upper_rate` is the rate (3.6) plus `gap_term`.

    `theta` is the distance (3.9) from the cut b/t to where sample eigenvalues can lie; without a
    gap the bound is inf. `box` defaults to the least that the sample size allows. `admissible`
    asks for theta > 0, enough samples for the box, sigma_1 <= 1 and t >= 1; the proof also needs
    `margin_printed_box` >= 1.

    The printed gap term changes with the units of Sigma, which the error does not.
    `invariant_gap_term` is a form that does not; it is a conjecture, checked numerically only.
    """
    if not positive("b", b) < 1:
        raise InputError(f"b must lie between 0 and 1, got {b}")
    modes, t = problem.modes, tuning_grid(t)
    terms = spectral_rate(problem, n, PCR(b), t, b)
    k, least_box, rate = (terms[name].values for name in ("k", "box", "rate"))
    boxes = least_box if box is None else np.full(len(t), positive("box", box))
    inside, outside = modes.eigenvalue(np.maximum(k, 1)), modes.eigenvalue(k + 1)
    above = np.where(k > 0, inside - boxes * (inside + 1 / t) - b / t, np.inf)
    theta = np.minimum(b / t - outside - boxes * (outside + 1 / t), above)

    has_gap = theta > 0
    size = (boxes * whitened_head_norm(modes, k))[has_gap]
    printed, invariant = np.full((2, len(t)), np.inf)
    printed[has_gap] = size / theta[has_gap] ** 2
    invariant[has_gap] = size / t[has_gap] / (t[has_gap] * theta[has_gap]) ** 2
    admissible = has_gap & (boxes >= least_box) & (modes.variance[0] <= 1) & (t >= 1)
    columns = {
        "box": (boxes, "relative deviation allowed to the sample covariance"),
        "theta": (theta, "spectral gap (3.9)"),
        "gap_term": (printed, "extra term of Theorem 9"),
        "upper_rate": (rate + printed, "bound of Theorem 9"),
        "invariant_gap_term": (invariant, "conjectured extra term, free of units"),
        "invariant_upper_rate": (rate + invariant, "rate plus the conjectured term"),
        "margin_printed_box": (1 / (9 * boxes), "margin of box < 1/9"),
        "admissible": (admissible, "whether the hypotheses hold"),
    }
    kept = terms[["k", "rate", "variance_J", "bias_Jc", "variance_Jc"]]
    return kept.assign({name: variable(*column, "t") for name, column in columns.items()})
