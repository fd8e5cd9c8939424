"""The contour of Shang's (3.50) and Figure 3.1, and Cauchy's formula for a filter along it."""

import numpy as np
import xarray as xr

from fsdlib.components import Count, Grid, component
from fsdlib.core.arrays import Array, tuning_grid
from fsdlib.core.gives import Gives
from fsdlib.core.linalg import factorize
from fsdlib.core.quadrature import Complex, doubling_edges, gauss_panels
from fsdlib.filters import Filter, Filters, as_filters
from fsdlib.problems.base import HasModes

ARC_PANELS = 8


CAUCHY = Gives(
    "filter t",
    cauchy_error="relative error in operator norm",
    residual_mass="t times the integral of |psi_t|",
)
CAUCHY |= Gives("t", enclosure="margin used of Lemma 9")


OUTLINE = Gives("t point", contour_real="real part of z", contour_imaginary="imaginary part of z")


def thesis_contour(top: float, t: float, order: int = 16) -> tuple[Complex, Complex]:
    """Nodes z and weights dz of C_t, counterclockwise from its vertex at -1/(2t)."""
    radius = 5 * (top + 1 / t)
    side, d_side = gauss_panels(doubling_edges(-0.5 / t, top - 1j * radius, 0.5 / t), order)
    angle, d_angle = gauss_panels(np.linspace(-np.pi / 2, np.pi / 2, ARC_PANELS + 1), order)
    spoke = radius * np.exp(1j * angle)
    return (
        np.concatenate([side, top + spoke, side[::-1].conj()]),
        np.concatenate([d_side, 1j * spoke * d_angle, -d_side[::-1].conj()]),
    )


def _cauchy(filter: Filter, x: Array, top: float, t: float, order: int) -> tuple[float, float]:
    z, dz = thesis_contour(top, t, order)
    at = np.array([t])
    exact = filter.gains(x, at)[0]
    with np.errstate(over="ignore", invalid="ignore"):  # a filter may blow up on C_t
        integral = (filter.gains(z, at)[0] * dz) @ (1 / (z[:, None] - x)) / (2j * np.pi)
        mass = t * np.abs(filter.residuals(z, at)[0]) @ np.abs(dz)
    return float(np.abs(integral - exact).max() / np.abs(exact).max()), float(mass)


@component("bounds", gives=CAUCHY)
def cauchy_integral(
    problem: HasModes, X: Array, filter: Filters, t: Grid, order: Count = 16
) -> xr.Dataset:
    """Cauchy's integral for phi_t(X'X/n) against the filter, and the integral of Lemma 10."""
    t, top = tuning_grid(t), problem.modes.variance[0]
    factors, filters = factorize(X, t.max()), as_filters(filter)
    table = np.array(
        [
            [
                _cauchy(one.for_spectrum(factors.top), factors.eigenvalues, top, at, order)
                for at in t
            ]
            for one in filters.values()
        ]
    )
    return CAUCHY.dataset(
        {"filter": list(filters), "t": t},
        cauchy_error=table[..., 0],
        residual_mass=table[..., 1],
        enclosure=factors.top / (4 * (top + 1 / t)),
    )


@component("bounds", gives=OUTLINE)
def contour_outline(problem: HasModes, t: Grid) -> xr.Dataset:
    """Points along C_t for drawing it, from the vertex back to the vertex."""
    t, top = tuning_grid(t)[:, None], problem.modes.variance[0]
    arc = top + 5 * (top + 1 / t) * np.exp(1j * np.linspace(-np.pi / 2, np.pi / 2, 91))
    z = np.hstack([-0.5 / t, arc, -0.5 / t])
    return OUTLINE.dataset(
        {"t": t[:, 0], "point": np.arange(z.shape[1])},
        contour_real=z.real,
        contour_imaginary=z.imag,
    )
