"""The risk of a method, predicted without unknown constants and without simulation."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from fsdlib.components import Count, Grid, Index, component
from fsdlib.core.arrays import finite_array, whole
from fsdlib.core.gives import Gives
from fsdlib.core.stand_in import replaceable
from fsdlib.errors import InfeasibleError, InputError
from fsdlib.filters import Filters
from fsdlib.prediction.coordinates import split_along_coordinates
from fsdlib.prediction.interface import Method, OneMethod, as_method
from fsdlib.prediction.linear_method import LinearMethod
from fsdlib.prediction.spectral.method import Spectral
from fsdlib.prediction.variables import EVERY_PREDICTION
from fsdlib.problems.base import HasModes, Problem, require
from fsdlib.problems.covariances import Covariance, CovarianceLike
from fsdlib.problems.linear_model import LinearModel
from fsdlib.problems.shift import covariance_for, shifted
from fsdlib.problems.subspace import Subspace, check_dimensions, from_zero

MAX_N = 10**15
Dimensions = Index | list[Index] | None
DEFINED = Gives(defined="whether the estimator exists, and has a finite risk")


def chosen(filter: Any, t: Grid | None, method: Any, finite_size: bool = False) -> Method:
    """The method that these arguments name. It may also stand in the place of the filter."""
    if method is None and issubclass(filter if isinstance(filter, type) else type(filter), Method):
        filter, method = None, filter
    if method is None:
        if filter is None:
            raise InputError("give filter and t for a spectral method, or else a method")
        return Spectral(filter, t, finite_size)
    method = as_method(method)
    if filter is not None or t is not None or finite_size:
        raise InputError(f"filter, t and finite_size are for spectral methods, not {method.name}")
    return method


def sample_size(n: int) -> int:
    if (n := whole("n", n)) > MAX_N:
        raise InputError(f"n must be at most {MAX_N:.0e}, got {n:.3g}")
    return n


def split_of(problem: HasModes, method: Method, k: Dimensions, coordinates: Any) -> Any:
    """V_J as a predictor takes it. A spectral method has a k for each t, and any other just one."""
    if coordinates is not None:
        return Subspace(require(problem, Problem), k, coordinates)
    if k is None:
        return None
    p = (problem.linear_model.modes if isinstance(problem, Problem) else problem.modes).p
    sizes, count = finite_array("k", k, ndim=(0, 1)), len(method.values)
    check_dimensions(sizes, p)
    if not isinstance(method, Spectral):
        return whole("k", k, least=0)
    if sizes.size not in (1, count):
        raise InputError(f"k has {sizes.size} entries for {count} values of t")
    return np.broadcast_to(sizes, count).copy()


def shift_of(problem: HasModes, method: Method, given: CovarianceLike | None) -> Covariance | None:
    """The test covariance, once it is known that the prediction covers it and the problem."""
    if given is not None and not isinstance(method, LinearMethod):
        raise InputError(
            "test_covariance is predicted for the spectral filters, SignedRidge, RandomFeatures "
            f"and SGD, and not for {method.name}; simulate_risk and decompose have no such limit"
        )
    method.check(problem)
    return covariance_for(problem, given)


def as_tested(problem: HasModes, test: Covariance | None) -> HasModes:
    """What a predictor takes in place of the problem."""
    return problem if test is None else shifted(require(problem, LinearModel), test)


@replaceable  # worst_case confirms a witness by simulating in its place
def predict_risk(
    problem: HasModes,
    n: int,
    filter: Filters | None = None,
    t: Grid | None = None,
    k: Dimensions = None,
    finite_size: bool = False,
    *,
    method: Method | None = None,
    coordinates: ArrayLike | None = None,
    test_covariance: CovarianceLike | None = None,
) -> xr.Dataset:
    """Predict the mean risk of a method, without simulation and without unknown constants.

    The risk is `(b - beta*)' Sigma (b - beta*)` for an estimate b, or the error rate of a
    classifier. A target outside the model acts as noise, and its own energy is part of the bias on
    V_Jc. The prediction is checked numerically and not proved.

    Parameters
    ----------
    problem : Problem or Modes
        The population.
    n : int
        The sample size.
    filter : str, Filter or callable, or a list of them, optional
        A spectral method, such as "ridge". Give it with `t`, or else give `method`.
    t : float or array of shape (T,), optional
        Its tuning parameter, which is one over ridge's penalty on the mean loss. inf is the
        minimum-norm fit.
    k : int or list of int, optional
        Split the risk over the top k eigendirections and the rest. A spectral method takes one k
        for each t.
    finite_size : bool
        Whether a spectral method's risk includes the term of order 1/n for a real Gaussian design.
        PCR has none.
    method : Method, optional
        Any other estimator, such as `Lasso(0.1)`.
    coordinates : array of int or of bool, optional
        In place of `k`, split over these columns of X, as indices from 0 or as a mask.
    test_covariance : array of shape (p,) or (p, p), or Covariance, optional
        A covariance T in the coordinates of X, which measures every risk by `v'Tv`. It serves the
        filters, `SignedRidge`, `RandomFeatures` and `SGD`.

    Returns
    -------
    Dataset
        Over `t` for a spectral method. A list of filters, or a parameter that is a list, is an axis
        too.

        - `risk`, and `validated`, which is false outside the range where it has been compared with
          simulation.
        - For `SGD`, `SignedRidge` and `RandomFeatures`, `bias` and `variance`.
        - For a spectral method, those two and more. `next_term` is the relative size of the term
          of order 1/n. `truncation_effect` is how far ridge's risk at this t would move if the
          spectrum went on decaying past its last entry.
        - For the others, the `norm` of the estimate, its `support_size` or `support_share`, and the
          threshold `recovery_n` or `separable_p`, where they have those.
        - With `k` or `coordinates`, the parts that `decompose` or `decompose_classifier` measures.

    Raises
    ------
    InputError
        For a problem that the prediction does not cover.
    InfeasibleError
        Where the estimator is singular or does not exist.
    ConvergenceError
        If the numbers cannot be confirmed to six digits.

    Examples
    --------
    For Sigma = I, the interpolant has the bias `1 - n/p` and the variance `noise_std^2 n/(p - n)`.

    >>> problem = fsd.LinearProblem(fsd.Spectrum([1], [400]), signal=[1], noise_std=0.6)
    >>> found = fsd.predict_risk(problem, n=100, filter="ridge", t=np.inf)
    >>> round(found.bias.item(), 4), round(found.variance.item(), 4)
    (0.75, 0.12)
    """
    method = chosen(filter, t, method, finite_size)
    test = shift_of(problem, method, test_covariance)
    split = split_of(problem, method, k, coordinates)
    table = _table(problem, sample_size(n), method, split, test)
    gives = method.outputs(split is not None)
    return gives.dataset(method.axes, **{name: table[name] for name in gives})


def _table(
    problem: HasModes, n: int, method: Method, split: Any, test: Covariance | None
) -> dict[str, Any]:
    if isinstance(split, Subspace) and isinstance(method, LinearMethod):
        parts = split_along_coordinates(method, n, split, test)
        return _table(problem, n, method, None, test) | parts
    return method.predictor(as_tested(problem, test), n, split).table(method.values)


def _can_predict(
    problem: Problem,
    filter: Any,
    t: Any,
    k: Dimensions,
    finite_size: bool,
    method: Any,
    at: Any,
    test_covariance: CovarianceLike | None,
) -> None:
    method = chosen(filter, t, method, finite_size)
    shift_of(problem, method, test_covariance)
    split_of(problem, method, k, _coordinates(problem, at))


def _coordinates(problem: Problem, at: list[int] | None) -> ArrayLike | None:
    return None if at is None else from_zero(at, problem.linear_model.modes.p)


def _predicted(filter: Any, t: Any, k: Dimensions, method: Any, at: Any) -> Gives:
    method = chosen(filter, t, method)
    axes, gives = method.dimensions, method.outputs(k is not None or at is not None)
    if not method.always_defined:
        gives = gives.where("defined") | gives.pick("validated") | DEFINED.along(" ".join(axes))
    return gives.keeping(axes).labelled(**axes)


@component(
    "bounds",
    "predict_risk",
    gives=EVERY_PREDICTION | DEFINED,
    gives_with=_predicted,
    follows=["filter", "t", "method", "test_covariance"],
    either=[["method"], ["filter", "t"]],
    precheck=_can_predict,
)
def predicted_or_flagged(
    problem: Problem,
    n: int,
    filter: Filters | None = None,
    t: Grid | None = None,
    k: Dimensions = None,
    finite_size: bool = False,
    method: OneMethod | None = None,
    at: list[Count] | None = None,
    test_covariance: CovarianceLike | None = None,
) -> xr.Dataset:
    """The risk of whatever was fitted, without constants. Where it has none, `defined` is false."""
    gives, method = _predicted(filter, t, k, method, at), chosen(filter, t, method, finite_size)
    asked: dict[str, Any] = {"k": k, "coordinates": _coordinates(problem, at)}
    asked["test_covariance"] = shift_of(problem, method, test_covariance)

    def flagged(case: Method) -> Mapping[Any, Any]:
        try:
            return {**predict_risk(problem, n, method=case, **asked).variables, "defined": True}
        except InfeasibleError:
            return dict.fromkeys(gives, np.nan) | {"validated": False, "defined": False}

    try:
        result = predict_risk(problem, n, method=method, **asked)
        if "defined" in gives:
            result = result.assign(gives.dataset(method.axes, defined=True))
    except InfeasibleError:  # some of its values may still have a risk
        rows = list(map(flagged, method.cases()))
        table = {name: np.reshape([row[name] for row in rows], method.shape) for name in gives}
        result = gives.along(" ".join(method.dimensions)).dataset(method.dimensions, **table)
    return result if len(result.coords) == len(result.sizes) else result.reset_coords(drop=True)
