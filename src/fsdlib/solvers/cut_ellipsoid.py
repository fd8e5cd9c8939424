"""max <g, u> subject to |s u|_2 <= 1 and sum_j alpha_q(x_j, u_j) <= 1, for g > 0.

If one constraint binds there may be a closed form. Otherwise each has a price, at which the
coordinates separate, and Newton's method finds the two prices. cvxpy is the last resort.
"""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from fsdlib.core.arrays import Array
from fsdlib.core.norms import conjugate, lq_norm, norm_and_gradient
from fsdlib.errors import ConvergenceError
from fsdlib.solvers.certificate import GAP
from fsdlib.solvers.conic import solve_conic

MAX_TRIALS = 80


def support(g: Array, s: Array, x: Array, q: float) -> float:
    if s.all():
        on_ellipsoid = lq_norm(g / s, 2)
        best = g / s / on_ellipsoid / s
        if (alpha(x, best, q).sum() if x.any() else lq_norm(best, q)) <= 1:
            return float(on_ellipsoid)
    if q == 1:
        return _under_l1(g, s)
    if not x.any():
        best = norm_and_gradient(g, conjugate(q))[1]
        if lq_norm(s * best, 2) <= 1:
            return float(g @ best)
    with np.errstate(all="ignore"):
        if value := _dual_newton(g, s, x, q):
            return value
    # Clarabel can stall on a thousand power cones. Second-order cones are quicker and surer, but
    # unless q is a short fraction they need it rounded, by up to 1e-3.
    short = q <= 100 and float(Fraction(q).limit_denominator(10)) == q
    try:
        return _conic(g, s, x, q, approx=short)
    except ConvergenceError:
        if not 1.001 <= q <= 1000:
            raise
        return _conic(g, s, x, q, approx=not short)


def alpha(x: Array, y: Array, q: float) -> Array:
    """alpha_q(x, y) of (4.6): quadratic in y up to x, and like |y|^q beyond."""
    share = np.minimum(np.abs(y), x) / np.where(x > 0, x, 1)
    return x**q * (q / 2 * share**2) + (np.maximum(np.abs(y), x) ** q - x**q)


def _under_l1(g: Array, s: Array) -> float:
    """At q = 1 the maximum is the least of price + |(g - price)_+ / s|_2, which is convex."""
    low, high = float(g[s == 0].max(initial=0)), float(g.max())
    g, s = g[s > 0], s[s > 0]
    # The slope is at most 1, so a price that is slightly too high costs no more than its excess.
    while high - low > 1e-13 * high > 1e-300:
        gains = np.maximum(g - (price := (low + high) / 2), 0) / s
        low, high = (price, high) if np.sum(gains / s) > lq_norm(gains) else (low, price)
    return float(high + lq_norm(np.maximum(g - high, 0) / s))


class _Response(NamedTuple):
    """At given prices: the value of a feasible point, and the dual bound with its derivatives."""

    attained: float
    bound: float
    gradient: Array
    hessian: Array


def _dual_newton(g: Array, s: Array, x: Array, q: float) -> float | None:
    """The maximum, if two bounds on it can be brought within the certified gap."""
    # In this unit the maximum is of order 1 or less, and so are the prices.
    on_body = lq_norm(g, conjugate(q)) + (lq_norm(g * x ** (1 - q / 2)) if x.any() else 0)
    unit = np.fmin(lq_norm(g / s), on_body)
    g, prices, step = g / unit, np.array([0.25, 0.5 if q < 2 else 1 / q]), np.zeros(2)
    now = _respond(g, s, x, q, prices)
    while not now.bound < 10 and prices[1] < 1e3:  # near q = 1, a low price lets u run off
        now = _respond(g, s, x, q, prices := prices * [1, 2])
    attained = now.attained
    for _ in range(MAX_TRIALS):
        if now.bound - attained <= GAP / 100 * attained:
            return float(attained * unit)
        step = step / 4 if step.any() else _step(prices, now)
        trial = _respond(g, s, x, q, prices + step)
        attained = np.fmax(attained, trial.attained)
        if trial.bound <= now.bound * (1 + 1e-15) + 0.01 * now.gradient @ step:
            prices, now, step = prices + step, trial, np.zeros(2)
    return None


def _step(prices: Array, at: _Response) -> Array:
    """The least of the quadratic model among prices that are within a factor of 30."""
    hessian = at.hessian + np.diag(1e-12 / prices)
    (a, b), (_, c) = hessian
    low, high = prices / 30 - prices, 29 * prices
    trials = [np.array([[-c, b], [b, -a]]) @ at.gradient / (a * c - b * b)]
    if not np.all((low <= trials[0]) & (trials[0] <= high)):
        for first, second in (low, high):
            trials.append(np.array([first, -(at.gradient[1] + b * first) / c]))
            trials.append(np.array([-(at.gradient[0] + b * second) / a, second]))
    steps = np.clip(np.nan_to_num(trials), low, high)
    return steps[np.argmin(np.vecdot(steps, at.gradient + steps @ hessian / 2))]


def _respond(g: Array, s: Array, x: Array, q: float, prices: Array) -> _Response:
    """Each u_j maximises g_j u less the priced constraints: g = linear u + power u^(q-1)."""
    linear, power = 2 * prices[0] * s**2, q * prices[1]
    # In logarithms the right side is convex, so Newton's steps fall to the root from above.
    u = np.minimum(g / linear, (g / power) ** (1 / (q - 1)))
    for _ in range(30):
        first, second = linear * u, power * u ** (q - 1)
        fall = np.log((first + second) / g) * (first + second) / (first + (q - 1) * second)
        u *= np.exp(-(fall := np.fmax(fall, 0)))
        if fall.max() < 1e-7:
            break
    u = np.where(u < x, g / (linear + power * x ** (q - 2)), u)
    ratio = np.where(u > 0, np.maximum(u, x) ** (q - 2), 0)
    curvature = linear + power * ratio * np.where(u < x, 1, q - 1)
    slopes = np.array([2 * s**2 * u, q * ratio * u])
    used = np.array([(s * u) @ (s * u), alpha(x, u, q).sum()])
    # alpha is convex and 0 at 0, so shrinking u by what it uses makes it feasible.
    excess = max(used[0] ** 0.5, used[1], 1)
    hessian = np.where(u > 0, slopes / curvature, 0) @ slopes.T
    return _Response(g @ u / excess, g @ u + prices @ (1 - used), 1 - used, hessian)


def _conic(g: Array, s: Array, x: Array, q: float, approx: bool) -> float:
    """The convex program, with each coordinate in units of the most that it can be alone."""
    import cvxpy as cp

    small = np.minimum(x, 1e100) ** q * q / 2 < 1
    reach = np.where(
        small, np.abs(1 + (1 - q / 2) * x**q) ** (1 / q), np.sqrt(2 / q * x ** max(2 - q, 0))
    )
    unit = reach / np.maximum(s * reach, 1)
    gains = g * unit
    v = cp.Variable(len(g), nonneg=True)
    constraints = [cp.norm2(cp.multiply(s * unit, v)) <= 1]
    if x.any():
        # v is a quadratic part up to the knee, plus a part beyond it that costs a q-th power.
        knee = np.minimum(x / unit, 1)
        quadratic, beyond = cp.Variable(len(g), bounds=[0, 1]), cp.Variable(len(g), nonneg=True)
        cost = alpha(x, knee * unit, q) @ cp.square(quadratic)
        cost += unit**q @ (cp.power(knee + beyond, q, approx=approx) - knee**q)
        constraints += [v <= cp.multiply(knee, quadratic) + beyond, v <= 1, cost <= 1]
    else:
        scaled = cp.multiply(unit, v)
        constraints.append(cp.pnorm(scaled, q, approx=approx) <= 1)
    program = cp.Problem(cp.Maximize(gains / gains.max() @ v), constraints)
    solve_conic(program)
    if max(np.max(one.violation()) for one in constraints) > 1e-6:
        raise ConvergenceError("cvxpy could not compute the norm (4.7) to within 1e-6")
    return float(program.value * gains.max())
