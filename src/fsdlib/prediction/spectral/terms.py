"""Bias and variance of any filter at one sample size, each confirmed by a second quadrature."""

from collections.abc import Callable
from functools import cached_property
from statistics import NormalDist

import numpy as np

from fsdlib.core.arrays import Array
from fsdlib.core.quadrature import Complex
from fsdlib.errors import ConvergenceError, InputError
from fsdlib.filters import Filter, Iterative
from fsdlib.prediction.spectral import contours
from fsdlib.prediction.spectral.equivalent import Equivalent
from fsdlib.prediction.spectral.resolvents import Nodes, ridge_terms
from fsdlib.prediction.spectral.top import Top, top_eigenvalue
from fsdlib.problems.modes import Modes

ORDERS = (8, 12, 18, 27, 40)
SLOPES = (1.0, 0.25, 0.06)
TOLERANCE = 1e-6
# A bias below this share of the signal's energy is lost in rounding.
BIAS_FLOOR = 1e-16
NEXT_TERM_SLACK = np.array([1, 1000])[:, None, None]  # that term needs only three digits
BATCH = 200  # values of t that share a contour
FEW_STEPS = 30
WORTH_THINNING = 1000  # eigenvalues
QUANTILES = np.array([NormalDist().inv_cdf((i + 0.5) / 9) for i in range(9)])
NO_CUTS = np.empty(0)
# Filters whose step is set, each with its values of t.
Runs = list[tuple[Filter, Array]]
# The nodes z, kappa there, and the weights of the bias and of the variance at each t.
Rule = tuple[Complex, Complex, Complex, Complex]


class FilterTerms:
    """What all filters share at one sample size.

    Its tables of terms have the axes (bias or variance, order in 1/n, part, t), and hold the
    variance for noise of variance 1.
    """

    def __init__(
        self, modes: Modes, n: int, cuts: Array = NO_CUTS, finite_size: bool = False
    ) -> None:
        self.modes, self.finite_size, self.unit = modes, finite_size, modes.variance[0]
        self.model = Equivalent.of(modes, n, cuts)
        self.noise = modes.unexplained
        self.floor = BIAS_FLOOR * modes.tested.energy.sum()

    @cached_property
    def _top(self) -> Top:
        return top_eigenvalue(self.modes, self.model.n)

    @cached_property
    def support(self) -> contours.Support:
        return contours.Support(self.model.gap, self._top.edge)

    def risk(self, filter: Filter, t: Array) -> tuple[Array, Array]:
        """The risk at each t, and the variance in it."""
        bias, variance = self.combine(self.terms(filter, t))[0].sum(axis=1)
        return bias + variance + self.modes.residual, variance

    def terms(self, filter: Filter, t: Array) -> Array:
        closed = np.isinf(t) | filter.closed_form
        terms = np.empty((2, 2, len(self.model.runs), len(t)))
        if closed.any():
            terms[..., closed] = self._ridge(1 / (t[closed] * self.unit))
        if closed.all():
            return terms
        if (cuts := filter.cut(t[~closed])) is not None:
            terms[..., ~closed] = np.concatenate([self._pcr(c / self.unit) for c in cuts], axis=-1)
        else:
            for batch in np.split(np.flatnonzero(~closed), range(BATCH, (~closed).sum(), BATCH)):
                terms[..., batch] = self._analytic(filter, t[batch])
        return terms

    def combine(self, terms: Array) -> tuple[Array, Array]:
        """Bias and variance by part, and the relative size of the next term."""
        terms = np.array([terms[0], self.noise * terms[1] if self.noise else 0 * terms[0]])
        leading, following = np.maximum(terms[:, 0], 0), terms[:, 1]
        total, change = leading.sum(axis=1, keepdims=True), following.sum(axis=1, keepdims=True)
        next_term = _share(change.sum(axis=(0, 1)), total.sum(axis=(0, 1)) + self.modes.residual)
        if not self.finite_size:
            return leading, next_term
        # The term corrects the logarithm, which is exact to more orders for a lone spike.
        corrected = total * np.exp(np.clip(_share(change, total), -3, 3))
        moved = np.subtract(corrected, total, out=np.zeros_like(total), where=total < np.inf)
        parts = np.maximum(leading + following * _share(moved, change), 0)
        scaled = _share(parts, parts.sum(axis=1, keepdims=True)) * np.nan_to_num(corrected)
        return np.where(total < np.inf, scaled, leading), next_term

    def _ridge(self, penalty: Array) -> Array:
        model = self.model
        kappa = model.ridge_kappa(penalty)
        singular = (kappa == 0) & (model.rank == model.n)
        terms = np.zeros((2, 2, len(model.runs), len(kappa)))
        terms[..., ~singular] = ridge_terms(model, kappa[~singular])
        if singular.any():
            terms[1, 0][:, singular] = np.where(self._totals(model.loads) > 0, np.inf, 0)
        if not (terms[:, 0] >= 0).all():
            raise ConvergenceError("t is too large to tell from inf at this n; use t = inf")
        return terms

    def _totals(self, weights: Array) -> Array:
        model = self.model
        return model.asked(model.by_part(np.ones((1, len(model.sigma))), weights))

    def _pcr(self, cut: float, confirm: bool = True) -> Array:
        if cut <= self.support.low:
            return self._ridge(np.zeros(1)) * [[[1]], [[0]]]
        model = self.model
        terms = np.zeros((2, 2, len(model.runs), 1))
        if cut >= self.support.high:
            terms[0, 0] = self._totals(model.energies)
            return terms
        below, branch = contours.either_side(self.support, cut)
        model = model.focused(below[-2])

        def integrate(order: int, first: bool) -> Array:
            z, w = contours.rule(below, order)
            nodes = Nodes(model, z, model.kappa(z.reshape(-1, order)), next_order=False)
            bias = nodes.bias((w * nodes.kappa / z)[None])
            climb = nodes.variance(np.where(z.real == cut, -w / z / z, 0)[None])
            z, w = contours.rule(branch, order)
            nodes = Nodes(model, z, model.kappa(z.reshape(-1, order)), next_order=False)
            return np.array([bias, climb + nodes.variance((w / z / z)[None])])

        if not confirm:
            return integrate(ORDERS[0], True)
        return self._confirmed(integrate, f"pcr at b/t = {cut * self.unit:.4g}")

    def variants(self, filter: Filter, t: Array) -> tuple[Runs, Array]:
        """The filter as the fit would set it up, by group of t, and the weights that average them.

        The default step follows the sample's top eigenvalue. Where the steps are few, their number
        then varies from draw to draw, and the risk with it.
        """
        top = self._top
        # At a tiny n the fit's step is too bold for the equivalent's wider spectrum.
        tops = self.unit * np.maximum(top.mean + top.deviation * QUANTILES, top.edge / 1.6)
        typical = filter.for_spectrum(tops[len(tops) // 2])
        few = np.zeros(len(t), bool)
        if isinstance(typical, Iterative) and typical != filter:
            few = typical.schedule(t)[0] <= FEW_STEPS
        variants = [(typical, t[~few]), *((filter.for_spectrum(one), t[few]) for one in tops)]
        rows = np.concatenate([np.flatnonzero(~few), *[np.flatnonzero(few)] * len(tops)])
        weights = (rows[:, None] == np.arange(len(t))) / np.where(few, len(tops), 1)
        return [(one, times) for one, times in variants if len(times)], weights

    def likely_tops(self) -> Array:
        """The sample's top eigenvalue from low to high, with the typical one in the middle.

        At the edge of a bulk it lies below the equivalent's, by about n^(-2/3) of it.
        """
        top = self._top
        lag, spread = top.mean * self.model.n ** (-2 / 3), 2 * top.deviation
        tops = top.mean + np.array([-1, -0.5, 0, 0.5, 1]) * np.repeat(
            [max(spread, 3.5 * lag), max(spread, lag)], [2, 3]
        )
        return self.unit * np.maximum(tops, top.edge / 1.6)

    def roughly(self, filter: Filter, runs: Runs) -> tuple[Array, Array]:
        """The risk of these runs and its next term, from one quadrature that is not confirmed."""
        cuts = filter.cut(np.concatenate([times for _, times in runs]))
        with np.errstate(all="ignore"):
            if cuts is None:
                terms = self._integral(filter, runs)(ORDERS[0], True)
            else:
                terms = np.concatenate([self._pcr(c / self.unit, False) for c in cuts], axis=-1)
            parts, next_term = self.combine(terms)
        return parts.sum(axis=(0, 1)) + self.modes.residual, next_term

    def _analytic(self, filter: Filter, t: Array) -> Array:
        variants, average = self.variants(filter, t)
        what = f"{filter.name} up to t = {t.max():g}"
        terms = self._confirmed(self._integral(filter, variants), what) @ average
        if len(variants) >= len(QUANTILES):
            few = average.max(axis=0) < 1
            first = next(i for i, run in enumerate(self.model.runs) if run.stop > 0)
            terms[0, 0, first, few] += self._step_follows_spike(variants[-len(QUANTILES) :])
        return terms

    def _integral(self, filter: Filter, variants: Runs) -> Callable[[int, bool], Array]:
        model, rule = self.quadrature(filter, variants)

        def integrate(order: int, first: bool) -> Array:
            z, kappa, c, weights = rule(order)
            nodes = Nodes(model, z, kappa, next_order=first or self.finite_size)
            return np.array([nodes.bias(c), nodes.variance(weights)])

        return integrate

    def quadrature(
        self, filter: Filter, variants: Runs
    ) -> tuple[Equivalent, Callable[[int], Rule]]:
        """The spectrum as the contour sees it, and the rule of each order."""
        model, unit, t_max = self.model, self.unit, max(times.max() for _, times in variants)

        def tables(z: Complex) -> tuple[Complex, Complex]:
            gains = np.vstack([one.gains(z * unit, times) for one, times in variants]) * unit
            if type(filter).psi is Filter.psi:  # a second call would repeat the work
                return gains, 1 - z * gains
            return gains, np.vstack([one.residuals(z * unit, times) for one, times in variants])

        edges = self._contour(filter, t_max * unit, tables)
        if len(model.sigma) > WORTH_THINNING:
            model = model.focused((edges[1:] + edges[:-1]) / 2)

        def rule(order: int) -> Rule:
            z, w = contours.rule(edges, order)
            kappa, (phi, psi) = model.kappa(z.reshape(-1, order)), tables(z)
            c, weights = w * psi * kappa / z, w * phi**2
            if edges[0].real > 0 and model.kappa_zero > 0:
                # The null space lies outside the contour. It is one node, which the mirror doubles.
                z, kappa = np.append(z, 0), np.append(kappa, model.kappa_zero)
                c = np.pad(c, ((0, 0), (0, 1)), constant_values=model.kappa_zero / 2)
                weights = np.pad(weights, ((0, 0), (0, 1)))
            return z, kappa, c, weights

        return model, rule

    def _step_follows_spike(self, variants: Runs) -> Array:
        """The bias that the average misses by pairing each step with every top eigenvalue."""
        top, modes = self._top, self.modes
        x = self.unit * np.maximum(top.mean + top.deviation * QUANTILES, 0)
        squares = np.array([one.residuals(x, times) ** 2 for one, times in variants])
        matched = np.diagonal(squares, axis1=0, axis2=2).mean(axis=1) - squares.mean(axis=(0, 2))
        overlap = self.model.n * top.deviation**2 / 2 / top.mean  # of the two top eigenvectors
        return modes.tested.energy[0] / modes.multiplicity[0] * overlap**2 * matched

    def _contour(
        self, filter: Filter, t_max: float, tables: Callable[[Complex], tuple[Complex, Complex]]
    ) -> Complex:
        """The widest contour inside which Cauchy's formula gives the filter back."""
        support = self.support
        x = np.geomspace(min(max(support.low, 0.1 / t_max), support.high), support.high, 40)
        exact = tables(x)  # type: ignore[arg-type]
        for slope in SLOPES if filter.analytic else ():
            try:
                with np.errstate(all="ignore"):  # probing is meant to find where psi blows up
                    edges = contours.around_spectrum(
                        support, t_max, lambda z: np.abs(tables(z)[1]).max(axis=0), slope
                    )
                    z, w = contours.rule(edges, ORDERS[1])
                    phi, psi = (2 * ((f * w) @ (1 / (z[:, None] - x))).real for f in tables(z))
            except TypeError as error:
                raise InputError(f"filter {filter.name} must take complex x: {error}") from None
            except ConvergenceError as error:
                raise ConvergenceError(
                    f"{filter.name} cannot be predicted up to t = {t_max / self.unit:g}: {error}; "
                    "use a smaller t or step, or t = inf"
                ) from None
            gain, residual = (np.abs(table).max(axis=1, keepdims=True) for table in exact)
            if (np.abs(phi - exact[0]) <= 1e-6 * gain).all() and (
                np.abs(psi - exact[1]) <= 1e-6 * np.maximum(residual, 1)
            ).all():
                return edges
        raise ConvergenceError(
            f"filter {filter.name} is not analytic in x around the spectrum, so its risk cannot be "
            "predicted; for a sharp cut-off use 'pcr'"
        )

    def _confirmed(self, integrate: Callable[[int, bool], Array], what: str) -> Array:
        """Integrate with more nodes until two results agree and neither part is negative."""
        with np.errstate(all="ignore"):  # an overflow fails the comparison
            first = coarse = integrate(ORDERS[0], True)
            for order in ORDERS[1:]:
                fine = integrate(order, False)
                if not self.finite_size:  # the next term only sets a flag, so it may stay rough
                    fine[:, 1] = coarse[:, 1] = first[:, 1]
                bias, variance = np.abs(fine[:, 0]).sum(axis=1)
                allowed = TOLERANCE * np.array([bias + self.noise * variance, variance])
                allowed = (allowed + np.array([[self.floor], [1e-12 / self.model.n]]))[
                    :, None, None
                ]
                agree = np.abs(fine - coarse) <= allowed * NEXT_TERM_SLACK
                if agree.all() and (fine >= -allowed)[:, 0].all():
                    return fine
                coarse = fine
        raise ConvergenceError(f"the contour integral for {what} did not converge")


def _share(part: Array, whole: Array) -> Array:
    usable = (whole != 0) & np.isfinite(whole)
    return np.divide(part, whole, out=np.zeros(np.broadcast(part, whole).shape), where=usable)
