"""The rate of a spectral method and its hypotheses (Shang, (3.6), Theorems 7 to 9)."""

import numpy as np
import xarray as xr

from fsdlib.components import Fraction, Grid, Positive, component
from fsdlib.core.arrays import Array, chunks, positive, tuning_grid, whole
from fsdlib.core.labelled import dataset, variable
from fsdlib.errors import InputError
from fsdlib.filters import PCR, Filter, Filters, as_filters, is_several
from fsdlib.problems.base import Problem
from fsdlib.problems.modes import Modes

TABLE_ENTRIES = 2_000_000


@component("bounds")
def spectral_rate(
    problem: Problem,
    n: int,
    filter: Filters,
    t: Grid,
    b: Positive = 0.5,
    box_max: Positive = 0.5,
    c2: Positive = 1.0,
) -> xr.Dataset:
    """The rate (3.6) at each t, on the error scale, term by term, with its hypotheses.

    Each `margin_*` is what a hypothesis allows over what the problem has, so it holds from 1 up.
    `admissible` joins those under which Corollary 6 is checked numerically: sigma_1 <= 1, t >= 1,
    box <= `box_max`, (3.8) with `c2`, and Assumption 5. The three `margin_printed_*` are the
    stricter conditions of the proof, with its unnamed constants set to 1.
    """
    modes, n, t = problem.modes, whole("n", n), tuning_grid(t)
    b, box_max, c2 = positive("b", b), positive("box_max", box_max), positive("c2", c2)
    sigma, noise, top = modes.variance, modes.noise_std, modes.variance[0]
    filters = {name: one.for_spectrum(top) for name, one in as_filters(filter).items()}
    k = modes.count_above(b / t)

    bias_J = np.sqrt([_head_bias(modes, one, t, b) for one in filters.values()])
    variance_J = noise * np.sqrt(k / n)
    bias_Jc = np.sqrt(modes.tail_sum(modes.energy, k) + modes.residual)
    tail_size = noise * np.sqrt(modes.tail_sum(modes.multiplicity * sigma**2, k) / n)
    variance_Jc = np.where(tail_size > 0, t, 0) * tail_size
    rate = bias_J + variance_J + bias_Jc + variance_Jc

    d_eff = modes.effective_dimension(t)
    box = np.sqrt(np.maximum(d_eff, 1) / n)
    slack = box / t * whitened_head_norm(modes, k)
    low, high = np.stack([_filter_range(one, t, top) for one in filters.values()], axis=1)
    margin_slack = np.divide(c2 * rate, slack, out=np.full_like(rate, np.inf), where=slack > 0)
    admissible = (top <= 1) & (t >= 1) & (box <= box_max) & (margin_slack >= 1) & (low > 0)

    both = ("filter", "t")
    result = dataset(
        {
            "k": variable(k.astype(np.int64), "estimation dimension k*", "t"),
            "rate": variable(rate, "rate (3.6)", both),
            "bias_J": variable(bias_J, "bias term on V_J", both),
            "variance_J": variable(variance_J, "variance term on V_J", "t"),
            "bias_Jc": variable(bias_Jc, "signal left on V_Jc", "t"),
            "variance_Jc": variable(variance_Jc, "variance term on V_Jc", "t"),
            "slack": variable(slack, "extra term of Theorems 7 and 8", "t"),
            "upper_rate": variable(rate + slack, "bound of Theorem 7", both),
            "d_eff": variable(d_eff, "Tr Sigma (Sigma + 1/t)^-1", "t"),
            "box": variable(box, "least box allowed: sqrt(max(d_eff, 1)/n)", "t"),
            "filter_low": variable(low, "least (x + 1/t) phi_t(x) for x up to sigma_1", both),
            "filter_high": variable(high, "largest (x + 1/t) phi_t(x) for x up to sigma_1", both),
            "margin_top": variable(np.full(len(t), 1 / top), "margin of sigma_1 <= 1", "t"),
            "margin_t": variable(t, "margin of t >= 1", "t"),
            "margin_box": variable(box_max / box, "margin of box <= box_max", "t"),
            "margin_slack": variable(margin_slack, "margin of (3.8)", both),
            "margin_printed_box": variable(1 / (9 * box), "margin of box < 1/9", "t"),
            "margin_printed_log": variable(
                1 / (box * np.log(np.e * np.maximum(t, 1))), "margin of box <= 1/log(et)", "t"
            ),
            "margin_printed_k": variable(k, "margin of k* >= 1", "t"),
            "box_holds": variable(box <= box_max, "whether box <= box_max", "t"),
            "admissible": variable(admissible, "whether the hypotheses hold", both),
        },
        filter=list(filters),
        t=t,
    )
    return result if is_several(filter) else result.isel(filter=0, drop=True)


def whitened_head_norm(modes: Modes, k: Array) -> Array:
    """The norm of Sigma_J^(-1/2) beta*_J."""
    used = modes.edges[:-1] < k.max()
    totals = np.zeros_like(modes.energy)
    totals[used] = modes.energy[used] / modes.variance[used] / modes.variance[used]
    return np.sqrt(modes.head_sum(totals, k))


def _head_bias(modes: Modes, filter: Filter, t: Array, b: float) -> Array:
    """The sum over j <= k* of sigma_j beta_j^2 psi_t(sigma_j)^2."""
    matters = (modes.energy > 0) & (modes.variance > b / t.max())
    sigma, energy = modes.variance[matters], modes.energy[matters]
    total = np.zeros(len(t))
    for some in chunks(len(sigma), len(t), TABLE_ENTRIES):
        x = sigma[some]
        total += (filter.residuals(x, t) ** 2 * (x > b / t[:, None])) @ energy[some]
    return total


def _filter_range(filter: Filter, t: Array, top: float) -> Array:
    """The best constants in Assumption 5 on a grid of x up to `top`, shape (2, len(t))."""
    longest = t[np.isfinite(t)].max(initial=1 / top)
    x = np.geomspace(min(top, 1 / longest) / 100, top, 200)
    scaled = (x + 1 / t[:, None]) * filter.gains(x, t)
    return np.array([scaled.min(axis=1), scaled.max(axis=1)])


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
