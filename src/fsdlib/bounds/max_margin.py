"""The rate of the max-margin classifier and its hypotheses (Shang, (4.11) and Theorem 11)."""

from __future__ import annotations

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from fsdlib.bounds.triple_norm import triple_norm
from fsdlib.components import NonNegative, Positive, component
from fsdlib.core.arrays import Array, positive, whole
from fsdlib.core.gives import Gives
from fsdlib.decomposition.classification import (
    ORACLE_HINGE,
    HingeOnSubspace,
    has_oracle,
    hinge_values,
)
from fsdlib.errors import InputError
from fsdlib.problems.classification.models import ClassificationProblem, along
from fsdlib.problems.subspace import Subspace

MARGIN_RATE = Gives(
    rate="rate (4.11), corrected",
    noise_term="term of the noise on V_J",
    bias_term="term of the self-regularization",
    distortion_term="term of the distortion",
    printed_rate="rate (4.11) as printed",
    free_term_bound="bound (4.26) on (1.16)",
    oracle_norm="Sigma-norm of beta*_J",
    free_trace="Tr Sigma_Jc",
    d_star="Tr Sigma_Jc / |Sigma_Jc|",
    delta4="distortion delta_4",
    margin_rip="margin of dim V_J <= kappa n",
    margin_dm="margin of the Dvoretzky-Milman condition",
    margin_technical="margin of (4.14)",
    admissible="whether (4.12) holds",
)
MARGIN_RATE |= ORACLE_HINGE


@component("bounds", gives=MARGIN_RATE, precheck=has_oracle)
def max_margin_rate(
    problem: ClassificationProblem,
    n: int,
    k: int | None = None,
    *,
    basis: ArrayLike | None = None,
    subspace: Subspace | None = None,
    delta4: NonNegative | None = None,
    curvature: Positive | None = None,
    c_radius: Positive = 1.0,
    kappa_rip: Positive = 0.25,
    kappa_dm: Positive = 1.0,
) -> xr.Dataset:
    """Bound the error of the max-margin classifier on V_J, up to a constant, term by term.

    The error is the Sigma-norm of the distance to the `squared_hinge_oracle`. Let R be that
    oracle's risk, L its `curvature`, k the dimension of V_J, T the trace of Sigma on V_Jc, and G
    the oracle's `triple_norm`. The rate is the sum of::

        noise_term      = l4_norm sqrt(k/n) / L
        bias_term       = T G / (n L)
        distortion_term = sqrt(delta4 R / L)

    This is the corrected (4.11) of Shang's Theorem 11.

    Parameters
    ----------
    problem : GaussianMixture or LogisticProblem
        The population.
    n : int
        The sample size.
    k : int, optional
        V_J is spanned by the top k eigendirections of Lambda. With none of `k`, `basis` and
        `subspace`, it is the line of the Bayes classifier, `Lambda^-1 mu`.
    basis : array of shape (p, k), optional
        V_J is spanned by these columns.
    subspace : Subspace, optional
        V_J as an object.
    delta4 : float, optional
        The distortion on V_Jc; by default `sqrt(n |Sigma_Jc| / T)`.
    curvature : float, optional
        It replaces L, which is the L_1 of Assumption 7.
    c_radius : float
        G has the radius `c_radius sqrt(n/T)`.
    kappa_rip : float
        The constant of the hypothesis `k <= kappa_rip n`.
    kappa_dm : float
        That of the Dvoretzky-Milman condition, `n |Sigma_Jc| <= kappa_dm T`.

    Returns
    -------
    Dataset
        It has no dimension.

        - `rate` and its terms. Its square bounds the excess squared-hinge risk, and `printed_rate`
          is the thesis's form.
        - `free_term_bound`: a bound on the `free_term` (1.16) of `decompose_classifier`.
        - `margin_*`: each holds from 1 up. `admissible` joins the two hypotheses above, which are
          (4.12). Condition (4.14), with its constants set to 1, is `margin_technical`. It is not
          enforced, since the conclusions hold without it in simulation.

    Examples
    --------
    >>> problem = fsd.GaussianMixture(fsd.Spectrum([1, 1e-4], [1, 10_000]), signal=[1])
    >>> bound = fsd.max_margin_rate(problem, n=100)
    >>> round(float(bound.delta4), 3), round(float(bound.rate), 2), bool(bound.admissible)
    (0.1, 0.84, True)
    """
    split, n = HingeOnSubspace.of(problem, subspace, k, basis), whole("n", n)
    (oracle, best), dimension = split.oracle, len(split.rows)
    trace, top = _free_trace_and_norm(split)
    load = n * top / trace
    delta4 = np.sqrt(load) if delta4 is None else positive("delta4", delta4, or_zero=True)
    L1 = best.curvature if curvature is None else positive("curvature", curvature)

    mean = along(split.rows, problem.class_mean)
    variances, axes = np.linalg.eigh(split.covariance + np.outer(mean, mean))
    radius = positive("c_radius", c_radius) * np.sqrt(n / trace)
    pull = triple_norm(split.rows @ oracle @ axes, np.maximum(variances, 0), 2, radius)
    noise, bias = best.l4_norm * np.sqrt(dimension / n) / L1, trace / n * pull / L1
    distortion = np.sqrt(delta4 * best.risk / L1)
    rate = noise + bias + distortion
    printed = (best.risk * np.sqrt(dimension / n) + delta4 * np.sqrt(best.risk)) / L1 + bias

    size = np.sqrt(problem.second_moments(oracle, oracle))
    room = max(size - rate, 0) ** 2 - (size + rate) / 2
    technical = max(1 - delta4, 0) ** 2 * max(room, 0) / (best.risk * load)
    rip = positive("kappa_rip", kappa_rip) * n / dimension
    dm = positive("kappa_dm", kappa_dm) / load
    return MARGIN_RATE.dataset(
        rate=rate,
        noise_term=noise,
        bias_term=bias,
        distortion_term=distortion,
        printed_rate=printed,
        free_term_bound=np.sqrt(load * best.risk),
        **hinge_values(best),
        oracle_norm=size,
        free_trace=trace,
        d_star=trace / top,
        delta4=delta4,
        margin_rip=rip,
        margin_dm=dm,
        margin_technical=technical,
        admissible=min(rip, dm) >= 1,
    )


def _free_trace_and_norm(split: HingeOnSubspace) -> tuple[float, float]:
    """Of P Sigma P, where P projects on V_Jc. Past the listed coordinates it is diagonal."""
    problem, rows = split.problem, split.rows
    spectrum, listed = problem.spectrum, rows.shape[1]
    variances = spectrum.expanded(listed)
    left = spectrum.multiplicities - spectrum.counts_within(listed)
    trace, top = float(left @ spectrum.values), float(spectrum.values[left > 0].max(initial=0))
    if listed > len(rows):
        mean = np.pad(problem.class_mean, (0, listed - len(problem.class_mean)))
        mean -= split.project(mean)
        trace += variances @ np.maximum(1 - np.sum(rows**2, axis=0), 0) + mean @ mean
        top = max(top, _top_eigenvalue(split, variances, mean)) if trace else 0.0
    if top == 0:
        raise InputError("V_J leaves no variance for the free subspace V_Jc")
    return trace, top


def _top_eigenvalue(split: HingeOnSubspace, variances: Array, mean: Array) -> float:
    """Of P diag(variances) P + mean mean', by Lanczos. The shift keeps the operator from 0."""
    from scipy.sparse.linalg import LinearOperator, eigsh

    size, shift = len(variances), 1e-12 * variances.max()

    def apply(vector: Array) -> Array:
        image = variances * (vector - split.project(vector))
        return (image - split.project(image) + mean * (mean @ vector)) / shift + vector

    start = np.random.default_rng(0).standard_normal(size)
    operator = LinearOperator((size, size), apply, dtype=float)
    top = eigsh(operator, 1, v0=start, tol=1e-8, return_eigenvectors=False)[0]
    return float(max(top - 1, 0) * shift)
