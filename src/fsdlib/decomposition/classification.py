"""The excess 0-1 risk of a linear classifier, split as in Shang's (1.16) to (1.18)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from fsdlib.components import Count, component
from fsdlib.core.arrays import Array, finite_array
from fsdlib.core.labelled import dataset, variable
from fsdlib.errors import InputError
from fsdlib.problems.classification.margin_laws import HingeOracle, hinge_oracle
from fsdlib.problems.classification.models import (
    ClassificationProblem,
    along,
    require_classification,
)
from fsdlib.problems.subspace import top_directions

LONG_NAMES = {
    "risk": "probability of a wrong sign",
    "excess_risk": "that, less the Bayes risk",
    "free_term": "(1.16): what the part on V_Jc adds to the error rate",
    "estimation_term": "(1.17): error rate of the part on V_J, less the oracle's",
    "approximation_term": "(1.18): error rate of the oracle, less the Bayes risk",
    "estimation_error": "Sigma-norm of the part on V_J less the oracle",
    "excess_hinge_risk": "squared-hinge risk of the part on V_J, less the oracle's",
    "head_norm": "Sigma-norm of the part on V_J",
    "free_norm": "Sigma-norm of the part on V_Jc",
}


@dataclass(frozen=True)
class EstimationSubspace:
    """V_J in a classification problem, by orthonormal `rows` that list leading coordinates only."""

    problem: ClassificationProblem
    rows: Array

    @classmethod
    def of(
        cls, problem: ClassificationProblem, k: int | None = None, basis: ArrayLike | None = None
    ) -> "EstimationSubspace":
        require_classification(problem)
        if k is not None and basis is not None:
            raise InputError("give at most one of k and basis")
        if k is not None:
            top = top_directions(problem.spectrum, k)
            rows = 1.0 * (top[:, None] == np.arange(top.max(initial=0) + 1))
        else:
            rows = _orthonormal(problem.bayes_direction if basis is None else basis, problem.p)
        if len(rows) == 0:
            raise InputError("V_J must have at least one dimension")
        if rows.shape[1] > problem.features.explicit_columns:
            raise InputError("V_J reaches into the Bartlett tail, where only norms keep their law")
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
        pull = along(self.rows, self.problem.mu)
        direction = np.linalg.lstsq(self.covariance, pull)[0] @ self.rows
        margin, length = self.problem.margin(direction)
        best = hinge_oracle(margin)
        return direction * (best.scale / length), best


def _orthonormal(basis: ArrayLike, p: int) -> Array:
    span = finite_array("basis", basis, ndim=(1, 2))
    span = span.reshape(len(span), -1)
    if len(span) > p:
        raise InputError(f"basis has {len(span)} rows but the problem has {p} coordinates")
    span = span[: np.nonzero(span)[0].max(initial=0) + 1]
    peaks = np.abs(span).max(axis=0)
    _, values, rows = np.linalg.svd((span / np.where(peaks > 0, peaks, 1)).T, full_matrices=False)
    return rows[values > 1e-12 * values[0]]


def _padded(vector: Array, length: int) -> Array:
    return np.append(vector, np.zeros(length - len(vector)))


def squared_hinge_oracle(
    problem: ClassificationProblem, k: int | None = None, *, basis: ArrayLike | None = None
) -> xr.Dataset:
    """beta*_J of (4.5), the vector of V_J with the least squared-hinge risk.

    V_J is spanned by the top `k` eigendirections of Lambda, or by the columns of `basis`, or by
    default by Lambda^-1 mu. `coef` lists the leading coordinates, and the rest are 0.
    """
    coef, best = EstimationSubspace.of(problem, k, basis).oracle
    variables = {
        "coef": variable(coef, "beta*_J, which is 0 past the last entry", "coordinate"),
        "risk": variable(problem.margin(coef)[0].error_rate(), "its error rate"),
        **oracle_variables(best),
    }
    return dataset(variables, coordinate=np.arange(1, len(coef) + 1))


def oracle_variables(best: HingeOracle) -> dict[str, xr.Variable]:
    return {
        "oracle_hinge_risk": variable(best.risk, "squared-hinge risk of beta*_J"),
        "curvature": variable(best.curvature, "L_1 of Assumption 7 at a small radius"),
        "l4_norm": variable(best.l4_norm, "L^4 norm of the hinge at beta*_J"),
    }


def decompose_classifier(
    problem: ClassificationProblem,
    coef: ArrayLike,
    k: int | None = None,
    *,
    basis: ArrayLike | None = None,
) -> xr.Dataset:
    """The exact risks of `coef`, with V_J as in `squared_hinge_oracle` and V_Jc its complement.

    The three `*_term` add up to `excess_risk`. The first, (1.16), can be negative.
    """
    subspace = EstimationSubspace.of(problem, k, basis)
    coef = problem.coefficients(coef)
    head, (oracle, best) = subspace.project(coef), subspace.oracle
    oracle = _padded(oracle, len(coef))
    risk, head_risk, oracle_risk = map(problem.risk, (coef, head, oracle))
    bayes_risk, parts = problem.bayes_risk, np.array([head - oracle, head, coef - head])
    values = [risk, risk - bayes_risk, risk - head_risk, head_risk - oracle_risk]
    values.append(oracle_risk - bayes_risk)
    error, head_norm, free_norm = np.sqrt(problem.second_moments(parts, parts))
    values += [error, problem.hinge_risk(head) - best.risk, head_norm, free_norm]
    return _labelled(values)


def _labelled(values: list[float]) -> xr.Dataset:
    pairs = zip(LONG_NAMES.items(), values, strict=True)
    return dataset({name: variable(value, meaning) for (name, meaning), value in pairs})


def has_oracle(problem: ClassificationProblem, k: int | None) -> None:
    """The precheck of components that take `k` for V_J in a classification problem."""
    squared_hinge_oracle(problem, k)


@component("decomposition", precheck=has_oracle)
def classifier_split(
    problem: ClassificationProblem, fit: xr.Dataset, k: Count | None
) -> xr.Dataset:
    """(1.16) to (1.18). V_J is the top k eigendirections of Lambda, or Bayes' line if k is null."""
    coef = fit["coef"].values
    if np.isnan(coef).any():
        return _labelled([np.nan] * len(LONG_NAMES))
    return decompose_classifier(problem, coef, k)
