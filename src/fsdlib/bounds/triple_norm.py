"""The interpolation norm of Shang's (4.7), the support function of a body cut by an ellipsoid."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from fsdlib.core.arrays import Array, finite_array, positive
from fsdlib.core.norms import exponent
from fsdlib.errors import InputError
from fsdlib.solvers.cut_ellipsoid import support


def triple_norm(
    g: ArrayLike, variances: ArrayLike, q: float, radius: float, centre: ArrayLike | None = None
) -> float:
    """Compute the largest inner product with g over an ellipsoid cut by an l_q ball.

    That is the maximum of `<g, u>` over `sum_j variances_j u_j^2 <= 1` and u in K, the norm (4.7)
    in Shang's rates of interpolants. K is the l_q ball of this radius if q = 1 or q >= 2. For 1 < q
    < 2 it is the set where::

        sum_j alpha_q(|centre_j|, u_j) <= radius^q

    Here `alpha_q(x, u)`, from (4.6), is `(q/2) x^(q-2) u^2` for `|u| <= x` and
    `|u|^q + (q/2 - 1) x^q` beyond.

    Parameters
    ----------
    g : array of shape (k,)
        The vector to measure.
    variances : array of shape (k,)
        The diagonal of Sigma_J.
    q : float
        The exponent, at least 1.
    radius : float
        The size of K.
    centre : array of shape (k,), optional
        It matters only for 1 < q < 2. If it is 0 or left out, K is the ball again.

    Returns
    -------
    float
        The norm.

    Examples
    --------
    >>> [round(fsd.triple_norm([3, 4], [1, 1], q=1, radius=r), 6) for r in (0.5, 10)]
    [2.0, 5.0]
    """
    g, q, radius = np.abs(finite_array("g", g, ndim=1)), exponent(q), positive("radius", radius)
    variances = _like(g, "variances", variances)
    if variances.min() < 0:
        raise InputError(f"variances has the negative entry {variances.min():g}")
    x = np.zeros_like(g) if centre is None else np.abs(_like(g, "centre", centre)) * (1 < q < 2)
    if not g.any():
        return 0.0
    # Coordinates where g is 0 are best left at 0. From here on the radius is 1.
    g, s, x = radius * g[g > 0], radius * np.sqrt(variances[g > 0]), x[g > 0] / radius
    return support(g, s, x, q)


def _like(g: Array, name: str, values: ArrayLike) -> Array:
    values = finite_array(name, values, ndim=1)
    if len(values) != len(g):
        raise InputError(f"{name} has {len(values)} entries but g has {len(g)}")
    return values
