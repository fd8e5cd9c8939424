"""How far lambda -> |X'lambda|_q' is from Euclidean (Shang, (1.22), Theorems 2 to 4 and 12).

Its extremes on the unit sphere are hard to compute unless q = 2. So each is bracketed: a search
gives a value that some lambda attains, and norm inequalities give one that none can pass. A search
can refute a bound on the distortion, but only the certificate can confirm one.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from fsdlib.core.arrays import EPS, Array, chunks, finite_array, positive, whole
from fsdlib.core.gives import Gives
from fsdlib.core.labelled import dataset, variable
from fsdlib.core.linalg import GRAM_CONDITION_LIMIT
from fsdlib.core.norms import conjugate, exponent, lq_norm, norm_and_gradient
from fsdlib.problems.covariances import CovarianceLike, as_covariance

MAX_HULL_ROWS = 4
# The search for the least l_inf norm goes through these smooth norms.
SMOOTH_ORDERS = (8.0, 32.0, 128.0, 512.0)
# Up to this condition number the search runs in single precision, at twice the speed.
SINGLE_CONDITION_LIMIT = 100.0
BATCH_ENTRIES = 4_000_000


DISTORTION = Gives(
    min_is_exact="whether the least value is known",
    max_is_exact="whether the largest value is known",
    found_min="least norm over the width, as found",
    found_max="largest norm over the width, as found",
    found_distortion="eps_1 of (1.22), as found",
    certified_min="least norm over the width, as certified",
    certified_max="largest norm over the width, as certified",
    certified_distortion="eps_1 of (1.22), as certified",
)


@dataclass(frozen=True)
class Extreme:
    """The true extreme lies between `found`, which is attained, and `certified`."""

    found: float
    certified: float

    @property
    def exact(self) -> bool:
        return self.found == self.certified


def embedding_distortion(
    X: ArrayLike, q: float, width: float, *, starts: int = 4, steps: int = 60, seed: Any = 0
) -> xr.Dataset:
    """Bracket how far a design is from embedding Euclidean space in l_q' without distortion.

    The distortion is the least eps such that, for every unit vector v and with `1/q + 1/q' = 1`::

        1 - eps <= |X'v|_q' / width <= 1 + eps

    That is Shang's (1.22). The extremes are hard to compute unless q = 2. So a search finds values
    that are attained, and norm inequalities certify values that none can pass.

    Parameters
    ----------
    X : array of shape (n, p)
        The design, usually its columns outside J.
    q : float
        The exponent of the interpolant's norm, at least 1.
    width : float
        The scale, usually the `gaussian_width` of those columns.
    starts : int
        The search starts from this many random vectors, and as many chosen ones.
    steps : int
        The most steps that it takes.
    seed : int or Generator
        Anything that `numpy.random.default_rng` takes.

    Returns
    -------
    Dataset
        `found_min`, `found_max` and `found_distortion`, and the same three as `certified_*`. The
        true distortion lies between the found and the certified one. They meet where `min_is_exact`
        and `max_is_exact`: at q = 2, for the maximum at q = 1, and for the minimum at q = 1 with at
        most four rows.

    Examples
    --------
    >>> found = fsd.embedding_distortion(np.diag([0.9, 1.2]), q=2, width=1)
    >>> round(float(found.found_min), 6), round(float(found.certified_distortion), 6)
    (0.9, 0.2)
    """
    return DISTORTION.dataset(**Embedding(X, starts, steps, seed).distortion(q, width))


def covariance_geometry(
    covariance: CovarianceLike, q: float, *, draws: int = 2000, seed: Any = 0
) -> xr.Dataset:
    """Estimate the width, diameter and Dvoretzky dimension for a covariance that is not diagonal.

    They are those of `Sigma^(1/2) B_q`, as `gaussian_width`, `diameter` and `dvoretzky_dimension`
    define them.

    Parameters
    ----------
    covariance : array of shape (p, p), or Covariance
        Sigma, which is symmetric and positive semidefinite.
    q : float
        The exponent of the ball, at least 1.
    draws : int
        The number of Gaussian vectors over which the width is averaged.
    seed : int or Generator
        Anything that `numpy.random.default_rng` takes.

    Returns
    -------
    Dataset
        `width` and its standard error `width_error`. The diameter lies between `found_diameter` and
        `certified_diameter`, which meet at q = 1 and 2. So, up to that error, the dimension lies
        between `least_d_star` and `d_star`.

    Examples
    --------
    >>> found = fsd.covariance_geometry([[2.5, 1.5], [1.5, 2.5]], q=2)
    >>> round(float(found.found_diameter), 6)  # the root of the top eigenvalue
    2.0
    """
    values, vectors = as_covariance(covariance).eigen
    root, r = (vectors * np.sqrt(values)).T[values > 0], conjugate(exponent(q))
    rng, draws = np.random.default_rng(seed), whole("draws", draws, least=2)
    sizes = [rows.stop - rows.start for rows in chunks(draws, root.shape[1], BATCH_ENTRIES)]
    norms = np.hstack([lq_norm(rng.standard_normal((size, len(root))) @ root, r) for size in sizes])
    embedding = Embedding(root, 8, 200, rng)
    reach = embedding.largest(r)
    width = norms.mean()
    found = reach.found * embedding.unit
    most = reach.certified * embedding.unit
    return dataset(
        {
            "width": variable(width, "Gaussian mean width l_*, by Monte Carlo"),
            "width_error": variable(norms.std(ddof=1) / np.sqrt(draws), "its standard error"),
            "found_diameter": variable(found, "diameter, as found"),
            "certified_diameter": variable(most, "diameter, as certified"),
            "d_star": variable((width / found) ** 2, "Dvoretzky dimension, as found"),
            "least_d_star": variable((width / most) ** 2, "Dvoretzky dimension, as certified"),
        }
    )


class Embedding:
    """X over its largest entry `unit`, with what the bounds and the searches need of it."""

    def __init__(self, X: ArrayLike, starts: int, steps: int, seed: Any) -> None:
        X = finite_array("X", X, ndim=2)
        self.unit = float(max(X.max(), -X.min())) or 1.0
        self.X, (self.n, self.p) = X / self.unit, X.shape
        self.starts, self.steps = whole("starts", starts), whole("steps", steps)
        self.rng = np.random.default_rng(seed)
        self.lengths = np.sqrt(np.einsum("ij,ij->j", self.X, self.X))
        self.singular, self.directions = _left_singular(self.X)
        # The search only proposes vectors. What they attain is measured on X itself.
        is_round = self.singular[-1] < SINGLE_CONDITION_LIMIT * self.singular[0]
        self.rough: Any = self.X.astype(np.float32) if is_round else self.X

    def distortion(self, q: float, width: float) -> dict[str, Any]:
        """The variables of `DISTORTION`."""
        r, unit = conjugate(exponent(q)), self.unit / positive("width", width)
        least, largest = self.least(r), self.largest(r)
        values: dict[str, Any] = {"min_is_exact": least.exact, "max_is_exact": largest.exact}
        for kind in ("found", "certified"):
            low, high = getattr(least, kind) * unit, getattr(largest, kind) * unit
            values |= {f"{kind}_min": low, f"{kind}_max": high}
            values[f"{kind}_distortion"] = max(1 - low, high - 1)
        return values

    def largest(self, r: float) -> Extreme:
        top, column = self.singular[-1], self.lengths.max()
        if r in (2, np.inf) or top == 0:
            return _exactly(top if r == 2 else column)
        if self.n == 1:
            return _exactly(lq_norm(self.X[0], r))
        # Hoelder's inequality, interpolation between l_2 and l_inf, and Cauchy-Schwarz by column.
        bound = self.p ** (1 / r - 0.5) * top if r < 2 else top ** (2 / r) * column ** (1 - 2 / r)
        bound = min(bound, lq_norm(self.lengths, r))
        found = lq_norm(self._search(self._starts(r, -1), r, +1) @ self.X, r).max()
        return Extreme(float(min(found, bound)), float(bound))

    def least(self, r: float) -> Extreme:
        bottom, column = self.singular[0], self.lengths.max()
        if self.n > self.p or bottom <= EPS * self.p * self.singular[-1]:
            return _exactly(0.0)
        if r == 2 or self.n == 1:
            return _exactly(bottom if r == 2 else lq_norm(self.X[0], r))
        if r == np.inf and self.n <= MAX_HULL_ROWS and bottom > 1e-6 * self.singular[-1]:
            return _exactly(self._inradius())
        bound = (
            self.p ** (1 / r - 0.5) * bottom if r > 2 else bottom * (bottom / column) ** (2 / r - 1)
        )
        bound = max(bound, bottom) if r < 2 else bound
        points = self._starts(r, 0)
        found = lq_norm(points @ self.X, r).min()
        for order in [order for order in SMOOTH_ORDERS if order < r] + [r] * (r < np.inf):
            points = self._search(points, order, -1)
            found = min(found, lq_norm(points @ self.X, r).min())
        return Extreme(float(max(found, bound)), float(bound))

    def _inradius(self) -> float:
        """The least l_inf norm is the inradius of the hull of the columns and their negatives."""
        from scipy.spatial import ConvexHull

        return float(-ConvexHull(np.vstack([self.X.T, -self.X.T])).equations[:, -1].max())

    def _starts(self, r: float, end: int) -> Array:
        """Random vectors, a singular vector, and the most extreme rows and columns.

        Extremes of a design that is not Gaussian sit near a row or a long column. `end` is 0 for
        the least norm and -1 for the largest.
        """
        row = np.eye(1, self.n, np.argsort(lq_norm(self.rough, r))[end])
        longest = np.argsort(-self.lengths)[: max(self.starts - 2, 1)]
        random = self.rng.standard_normal((self.starts, self.n))
        columns = self.X.T[longest[self.lengths[longest] > 0]]
        return _unit_rows(np.vstack([random, self.directions[:, end], row, columns]))

    def _search(self, points: Array, r: float, sign: int) -> Array:
        """Gradient steps on sign * log |X'lambda|_r from all points at once; the best of each.

        Barzilai and Borwein's step lengths do not climb at every step, and need not: any unit
        vector is a fair witness. A step of 1 upwards is the power iteration.
        """
        best, scores = points.copy(), np.full(len(points), -np.inf)
        points, slopes, live = points.copy(), np.zeros_like(points), np.arange(len(points))
        moves, steps = np.zeros_like(points), np.full(len(points), 0.5 if sign > 0 else 0.5 / r)
        for _ in range(self.steps):
            here = points[live]
            norms, gradient = norm_and_gradient(here.astype(self.rough.dtype) @ self.rough, r)
            slope = sign * (gradient @ self.rough.T / norms[:, None] - here)
            better = sign * norms > scores[live]
            best[live[better]], scores[live[better]] = here[better], sign * norms[better]
            bent, steepness = slopes[live] - slope, np.sqrt(np.vecdot(slope, slope))
            curvature = np.vecdot(moves[live], bent)
            secant = curvature / np.maximum(np.vecdot(bent, bent), 1e-300)
            step = np.where(curvature > 0, secant, 2 * steps[live])
            step = np.minimum(step, 0.5 / np.maximum(steepness, 1e-12))
            points[live] = _unit_rows(here + step[:, None] * slope)
            moves[live], slopes[live], steps[live] = points[live] - here, slope, step
            if not len(live := live[steepness > 1e-4]):
                break
        return best


def _left_singular(X: Array) -> tuple[Array, Array]:
    """Singular values, rising, and their left vectors; from the Gram matrix where that is safe."""
    if len(X) <= X.shape[1]:
        squares, vectors = np.linalg.eigh(X @ X.T)
        if squares[-1] < GRAM_CONDITION_LIMIT * squares[0]:
            return np.sqrt(squares), vectors
    vectors, values, _ = np.linalg.svd(X, full_matrices=False)
    return values[::-1], vectors[:, ::-1]


def _exactly(value: float) -> Extreme:
    return Extreme(float(value), float(value))


def _unit_rows(points: Array) -> Array:
    return points / np.linalg.norm(points, axis=1, keepdims=True)
