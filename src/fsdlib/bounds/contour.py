"""The contour of Shang's (3.50) and Figure 3.1, and Cauchy's formula for a filter along it."""

import numpy as np
import xarray as xr

from fsdlib.components import Count, Grid, component
from fsdlib.core.arrays import Array, tuning_grid
from fsdlib.core.labelled import dataset, variable
from fsdlib.core.linalg import factorize
from fsdlib.core.quadrature import Complex, doubling_edges, gauss_panels
from fsdlib.filters import Filter, Filters, as_filters
from fsdlib.problems.base import Problem

ARC_PANELS = 8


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


@component("bounds")
def cauchy_integral(
    problem: Problem, X: Array, filter: Filters, t: Grid, order: Count = 16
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
    both = ("filter", "t")
    return dataset(
        {
            "cauchy_error": variable(table[..., 0], "relative error in operator norm", both),
            "residual_mass": variable(table[..., 1], "t times the integral of |psi_t|", both),
            "enclosure": variable(factors.top / (4 * (top + 1 / t)), "margin used of Lemma 9", "t"),
        },
        filter=list(filters),
        t=t,
    )


@component("bounds")
def contour_outline(problem: Problem, t: Grid) -> xr.Dataset:
    """Points along C_t for drawing it, from the vertex back to the vertex."""
    t, top = tuning_grid(t)[:, None], problem.modes.variance[0]
    arc = top + 5 * (top + 1 / t) * np.exp(1j * np.linspace(-np.pi / 2, np.pi / 2, 91))
    z = np.hstack([-0.5 / t, arc, -0.5 / t])
    return dataset(
        {
            "contour_real": variable(z.real, "real part of z", ("t", "point")),
            "contour_imaginary": variable(z.imag, "imaginary part of z", ("t", "point")),
        },
        t=t[:, 0],
        point=np.arange(z.shape[1]),
    )
