"""How evenly a fit spreads over the free coordinates (the conjecture of Shang's section 4.5)."""

import numpy as np
import xarray as xr

from fsdlib.components import Count, component
from fsdlib.core.arrays import Array
from fsdlib.core.gives import Gives
from fsdlib.problems.subspace import AlongAxes, leaves_a_tail

# Entries below this share of the largest are rounding.
ZERO = 1e-9


SPREAD = Gives(
    spread="sqrt(n) |b|_2 / |b|_1 on V_Jc", support_size="number of coefficients that are not 0"
)
SPREAD |= Gives(
    "level",
    magnitude="quantile of the magnitudes on V_Jc that are not 0, over their mean",
    exponential_magnitude="that quantile of the exponential law",
)


@component("decomposition", gives=SPREAD, rotation_invariant=False, precheck=leaves_a_tail)
def free_spread(coef: Array, n: int, subspace: AlongAxes, points: Count = 10) -> xr.Dataset:
    """sqrt(n) |b|_2 / |b|_1 for the part b of a fit on V_Jc, and the quantiles of its support.

    The ratio is 1 for n equal magnitudes, sqrt 2 for exponential ones, and sqrt n for a single one.
    """
    sizes, level = np.abs(coef[subspace.free(len(coef))]), (np.arange(points) + 0.5) / points
    support = sizes[sizes > ZERO * sizes.max()]
    support = support / support.mean() if len(support) else np.full(1, np.nan)
    used = np.sum(np.abs(coef) > ZERO * np.abs(coef).max())
    return SPREAD.dataset(
        {"level": level},
        spread=np.sqrt(n * np.sum(support**2)) / support.sum(),
        support_size=used,
        magnitude=np.quantile(support, level, method="hazen"),
        exponential_magnitude=-np.log1p(-level),
    )
