"""How evenly a fit spreads over the free coordinates (the conjecture of Shang's section 4.5)."""

import numpy as np
import xarray as xr

from fsdlib.components import Count, component
from fsdlib.core.labelled import dataset, variable
from fsdlib.problems.subspace import free_columns, from_one, splits_at

# Entries below this share of the largest are rounding.
ZERO = 1e-9


@component("decomposition", precheck=splits_at)
def free_spread(fit: xr.Dataset, n: int, at: list[Count], points: Count = 10) -> xr.Dataset:
    """sqrt(n) |b|_2 / |b|_1 for the part b of a fit on V_Jc, and the quantiles of its support.

    The ratio is 1 for n equal magnitudes, sqrt 2 for exponential ones, and sqrt n for a single one.
    """
    coef = fit["coef"].values
    free = free_columns(from_one(at), len(coef))
    sizes, level = np.abs(coef[free]), (np.arange(points) + 0.5) / points
    support = sizes[sizes > ZERO * sizes.max()]
    support = support / support.mean() if len(support) else np.full(1, np.nan)
    used = np.sum(np.abs(coef) > ZERO * np.abs(coef).max()) + 0 * coef.sum()
    return dataset(
        {
            "spread": variable(
                np.sqrt(n * np.sum(support**2)) / support.sum(), "sqrt(n) |b|_2 / |b|_1 on V_Jc"
            ),
            "support_size": variable(used, "number of coefficients that are not 0"),
            "magnitude": variable(
                np.quantile(support, level, method="hazen"),
                "quantile of the magnitudes on V_Jc that are not 0, over their mean",
                "level",
            ),
            "exponential_magnitude": variable(
                -np.log1p(-level), "that quantile of the exponential law", "level"
            ),
        },
        level=level,
    )
