"""The excess 0-1 risk of a linear classifier, split as in Shang's (1.16) to (1.18)."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from fsdlib.components import component
from fsdlib.core.arrays import Array
from fsdlib.core.gives import Gives
from fsdlib.core.linalg import factorize
from fsdlib.errors import InputError
from fsdlib.problems.base import require
from fsdlib.problems.classification.margin_laws import HingeOracle, hinge_oracle
from fsdlib.problems.classification.models import ClassificationProblem
from fsdlib.problems.subspace import Subspace

CLASSIFIER_SPLIT = Gives(
    risk="probability of a wrong sign",
    excess_risk="error rate, less the Bayes risk",
    free_term="(1.16): what the part on V_Jc adds to the error rate",
    estimation_term="(1.17): error rate of the part on V_J, less the oracle's",
    approximation_term="(1.18): error rate of the oracle, less the Bayes risk",
    estimation_error="Sigma-norm of the part on V_J less the oracle",
    excess_hinge_risk="squared-hinge risk of the part on V_J, less the oracle's",
    head_norm="Sigma-norm of the part on V_J",
    free_norm="Sigma-norm of the part on V_Jc",
)
ORACLE_HINGE = Gives(
    oracle_hinge_risk="squared-hinge risk of beta*_J",
    curvature="L_1 of Assumption 7 at a small radius",
    l4_norm="L^4 norm of the hinge at beta*_J",
)
ORACLE = Gives("coordinate", coef="beta*_J, which is 0 past the last entry")
ORACLE |= Gives(risk="its error rate") | ORACLE_HINGE


@dataclass(frozen=True)
class HingeOnSubspace:
    """The squared-hinge risk on V_J, whose orthonormal `rows` list leading coordinates only."""

    problem: ClassificationProblem
    rows: Array

    @classmethod
    def of(
        cls, problem: ClassificationProblem, given: Subspace | None, k: Any, basis: Any
    ) -> HingeOnSubspace:
        """By default V_J is the line of the Bayes classifier."""
        bayes = require(problem, ClassificationProblem).bayes_direction
        basis = bayes if given is None and k is None and basis is None else basis
        if len(rows := Subspace.of(problem, given, k, None, basis).rows) == 0:
            raise InputError("V_J must have at least one dimension")
        return cls(problem, np.pad(rows, [(0, 0), (0, max(len(problem.mu) - rows.shape[1], 0))]))

    def project(self, coef: Array) -> Array:
        return _padded(self.rows @ coef[: self.rows.shape[1]] @ self.rows, len(coef))

    @cached_property
    def covariance(self) -> Array:
        """Lambda on V_J, in the coordinates of `rows`."""
        return (self.rows * self.problem.spectrum.expanded(self.rows.shape[1])) @ self.rows.T

    @cached_property
    def oracle(self) -> tuple[Array, HingeOracle]:
        """The leading coordinates of beta*_J, and its risk and curvature.

        Its direction is the one in V_J nearest to Bayes' in Lambda's inner product: any other part
        would add independent noise to the margin, which by Jensen's inequality cannot help.
        """
        deviations = np.sqrt(self.problem.spectrum.expanded(self.rows.shape[1]))
        bayes = _padded(self.problem.bayes_direction, len(deviations)) * deviations
        direction = factorize((self.rows * deviations).T, np.inf).interpolate(bayes) @ self.rows
        margin, length = self.problem.margin(direction)
        best = hinge_oracle(margin)
        return direction * (best.scale / length), best


def _padded(vector: Array, length: int) -> Array:
    return np.append(vector, np.zeros(length - len(vector)))


def squared_hinge_oracle(
    problem: ClassificationProblem,
    k: int | None = None,
    *,
    basis: ArrayLike | None = None,
    subspace: Subspace | None = None,
) -> xr.Dataset:
    """Find the classifier in V_J with the least squared-hinge risk on the population.

    It minimises `E (1 - Y <X, b>)_+^2` over b in V_J. That is what the max-margin classifier
    estimates there: the beta*_J of Shang's (4.5).

    Parameters
    ----------
    problem : GaussianMixture or LogisticProblem
        The population.
    k : int, optional
        V_J is spanned by the top k eigendirections of Lambda. With none of `k`, `basis` and
        `subspace`, it is the line of the Bayes classifier, `Lambda^-1 mu`.
    basis : array of shape (p, k), optional
        V_J is spanned by these columns.
    subspace : Subspace, optional
        V_J as an object.

    Returns
    -------
    Dataset
        `coef` lists the leading coordinates over `coordinate`, and the rest are 0. `risk` is its
        error rate and `oracle_hinge_risk` the minimum. `curvature` and `l4_norm` enter
        `max_margin_rate`.

    Examples
    --------
    >>> problem = fsd.GaussianMixture(spectrum=[1, 1], signal=[1, 0])
    >>> oracle = fsd.squared_hinge_oracle(problem)
    >>> round(float(oracle.risk), 4), round(problem.bayes_risk, 4)
    (0.1587, 0.1587)
    """
    coef, best = HingeOnSubspace.of(problem, subspace, k, basis).oracle
    axes, risk = {"coordinate": np.arange(1, len(coef) + 1)}, problem.margin(coef)[0].error_rate()
    return ORACLE.dataset(axes, coef=coef, risk=risk, **hinge_values(best))


def hinge_values(best: HingeOracle) -> dict[str, float]:
    return dict(zip(ORACLE_HINGE, (best.risk, best.curvature, best.l4_norm), strict=True))


def has_oracle(problem: ClassificationProblem, subspace: Subspace | None) -> None:
    """The precheck of components that need beta*_J."""
    _ = HingeOnSubspace.of(problem, subspace, None, None).oracle


@component("decomposition", "classifier_split", gives=CLASSIFIER_SPLIT, precheck=has_oracle)
def decompose_classifier(
    problem: ClassificationProblem,
    coef: ArrayLike,
    k: int | None = None,
    *,
    basis: ArrayLike | None = None,
    subspace: Subspace | None = None,
) -> xr.Dataset:
    """Split the exact error rate of a linear classifier over a subspace V_J and its complement.

    Write R for the probability of a wrong sign, `coef_J` for the projection on V_J, and `oracle`
    for the `squared_hinge_oracle`. The excess over the Bayes risk is the sum of Shang's (1.16) to
    (1.18)::

        free_term          = R(coef) - R(coef_J)
        estimation_term    = R(coef_J) - R(oracle)
        approximation_term = R(oracle) - R(Bayes)

    Parameters
    ----------
    problem : GaussianMixture or LogisticProblem
        The population.
    coef : array of shape (p,), or Fit
        The classifier.
    k : int, optional
        V_J is spanned by the top k eigendirections of Lambda. With none of `k`, `basis` and
        `subspace`, it is the line of the Bayes classifier, `Lambda^-1 mu`.
    basis : array of shape (p, k), optional
        V_J is spanned by these columns.
    subspace : Subspace, optional
        V_J as an object.

    Returns
    -------
    Dataset
        `risk`, `excess_risk` and its three terms, of which the first can be negative. `head_norm`,
        `free_norm` and `estimation_error` are the Sigma-norms of `coef_J`, of the rest, and of
        `coef_J - oracle`. `excess_hinge_risk` is the squared-hinge risk of `coef_J`, less the
        oracle's.

    Examples
    --------
    >>> problem = fsd.GaussianMixture(spectrum=[1, 1], signal=[1, 0])
    >>> parts = fsd.decompose_classifier(problem, coef=[1, 1])
    >>> round(float(parts.risk), 3), round(float(parts.free_term), 3)
    (0.24, 0.081)
    """
    split = HingeOnSubspace.of(problem, subspace, k, basis)
    coef = problem.coefficients(coef)
    head, (oracle, best) = split.project(coef), split.oracle
    oracle = _padded(oracle, len(coef))
    risk, head_risk, oracle_risk = map(problem.risk, (coef, head, oracle))
    bayes_risk, parts = problem.bayes_risk, np.array([head - oracle, head, coef - head])
    values = [risk, risk - bayes_risk, risk - head_risk, head_risk - oracle_risk]
    values.append(oracle_risk - bayes_risk)
    error, head_norm, free_norm = np.sqrt(problem.second_moments(parts, parts))
    values += [error, problem.hinge_risk(head) - best.risk, head_norm, free_norm]
    return CLASSIFIER_SPLIT.dataset(**dict(zip(CLASSIFIER_SPLIT, values, strict=True)))
