"""The spectral methods as scikit-learn estimators."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import MultiOutputMixin, RegressorMixin
from sklearn.utils.metadata_routing import UNUSED, MetadataRouter, MethodMapping

from fsdlib.core.arrays import Array, tuning_grid, whole
from fsdlib.errors import InputError
from fsdlib.filters import FilterLike, as_filter
from fsdlib.learners.base import LinearEstimator
from fsdlib.learners.cross_validation import Split, shuffled_splits
from fsdlib.learners.selection import choose_t, on_one_grid, standard_error
from fsdlib.learners.similarity import Similarity
from fsdlib.learners.training import Preprocessing, Training, ridge_alone


def _shaped_like(y: Array, coef: Array, intercept: Array) -> tuple[Array, Any]:
    return (coef, intercept) if y.ndim == 2 else (coef[0], float(intercept[0]))


class _Spectral(MultiOutputMixin, RegressorMixin, LinearEstimator):
    def _solve(self, training: Training, t: Array | float, y: Array) -> tuple[Array, Any]:
        return _shaped_like(y, *training.solution(as_filter(self.filter), t))

    def _one_t(self) -> float:
        if np.ndim(self.t):
            raise InputError("t must be one number; SpectralRegressorCV chooses among several")
        return float(tuning_grid(self.t)[0])

    def _train(self, X: Array, y: Array, model: Preprocessing) -> tuple[Training, float]:
        t = self._one_t()
        return Training(X, y.reshape(len(y), -1), model, t), t

    def predict(self, X: ArrayLike) -> Array:
        """The fitted function at each row of X."""
        return self._values(X)


class _Tuned(_Spectral):
    __metadata_request__fit: ClassVar = {"groups": UNUSED}  # they are the splitter's to ask for

    def get_metadata_routing(self) -> MetadataRouter:
        router = MetadataRouter(type(self).__name__).add_self_request(self)
        if not hasattr(self.cv, "split"):
            return router
        to_split = MethodMapping().add(caller="fit", callee="split")
        return router.add(splitter=self.cv, method_mapping=to_split)

    def _tune(self, X: Array, y: Array, model: Preprocessing, groups: ArrayLike | None) -> Training:
        counted = isinstance(self.cv, Integral)
        folds = whole("cv", self.cv, least=2) if counted else 0
        if not counted and self.rule in ("loo", "gcv"):
            raise InputError(f"rule '{self.rule}' has no folds, so it cannot follow cv")
        if counted and groups is not None:
            raise InputError("groups needs a splitter that uses them, such as cv=GroupKFold()")

        def splits() -> Iterator[Split]:
            from sklearn.model_selection import check_cv

            yield from (
                shuffled_splits(len(X), folds) if counted else check_cv(self.cv).split(X, y, groups)
            )

        labels, filter = y.reshape(len(y), -1), as_filter(self.filter)
        rule = "kfold" if self.rule == "auto" and not counted else self.rule
        training, chosen = choose_t(
            X, labels, filter, model, self.t, rule, splits(), self.noise_std
        )

        def by_target(values: list[Any]) -> Any:
            return np.array(values) if y.ndim == 2 else values[0]

        self.t_, self.rule_ = by_target([one.t for one in chosen]), chosen[0].rule
        noise = [one.noise_std for one in chosen]
        self.noise_std_ = None if None in noise else by_target(noise)
        losses = np.mean([one.losses(filter, np.array([one.t]))[0] for one in chosen], axis=0)
        self.cv_risk_, self.cv_risk_se_ = float(losses.mean()), float(standard_error(losses))
        curves = on_one_grid(chosen, filter, training)
        self.cv_results_ = {
            "t": curves[0].t,
            "risk": by_target([curve.risk for curve in curves]),
            "risk_se": by_target([curve.standard_error for curve in curves]),
        }
        return training


class SpectralRegressor(_Spectral):
    """Ridge, gradient descent or another spectral method at one t, as a scikit-learn estimator.

    On the centred data, `coef = phi_t(X'X/n) X'y/n` (Shang, Definition 17). Ridge minimises
    `|y - X coef - intercept|^2/n + |coef|^2/t`, so scikit-learn's alpha is n/t.

    Parameters
    ----------
    filter : str, Filter or callable
        The method: a name that `Filter` lists, or a function `phi(x, t)`.
    t : float
        The tuning parameter, which is positive. At inf the fit is least squares of minimum norm.
    fit_intercept : bool
        Whether to fit an intercept, which is never penalised.
    scale : bool
        Whether each column is given variance 1 first. `coef_` stays in the units of X.

    Attributes
    ----------
    coef_ : ndarray of shape (p,) or (targets, p)
        The coefficients.
    intercept_ : float or ndarray of shape (targets,)
        The intercept.

    Examples
    --------
    >>> model = fsd.SpectralRegressor("ridge", t=1).fit([[-1], [1]], [3, 7])
    >>> model.coef_.round(6).tolist(), round(model.intercept_, 6)
    ([1.0], 5.0)
    """

    def __init__(
        self,
        filter: FilterLike = "ridge",
        t: float = 10.0,
        fit_intercept: bool = True,
        *,
        scale: bool = False,
    ) -> None:
        self.filter, self.t, self.fit_intercept, self.scale = filter, t, fit_intercept, scale

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to X of shape (n, p) and y of shape (n,) or (n, targets), and return self."""
        X, y = self._sample(X, y, several=True)
        model = Preprocessing(self.fit_intercept, self.scale)
        is_ridge = as_filter(self.filter).closed_form
        if is_ridge and (found := ridge_alone(X, y.reshape(len(y), -1), model, self._one_t())):
            self.coef_, self.intercept_ = _shaped_like(y, *found)
        else:
            self.coef_, self.intercept_ = self._solve(*self._train(X, y, model), y)
        return self


class SpectralRegressorCV(_Tuned):
    """A spectral method with t chosen from the data, as a scikit-learn estimator.

    It is scaled as `SpectralRegressor`, and each target gets its own t. The centring and the
    scaling are learnt inside each fold.

    Parameters
    ----------
    filter : str, Filter or callable
        The method: a name that `Filter` lists, or a function `phi(x, t)`.
    t : array of shape (T,), optional
        The values to choose from; by default a grid that spans the sample's spectrum, and inf.
    rule : {"auto", "loo", "kfold", "gcv", "discrepancy", "lepski"}
        How t is chosen. "auto" is exact leave-one-out for ridge without `scale`, and K-fold
        otherwise.
    fit_intercept : bool
        Whether to fit an intercept, which is never penalised.
    scale : bool
        Whether each column is given variance 1 first.
    cv : int or splitter
        A number of shuffled folds, or a scikit-learn splitter, which makes "auto" use it.
    noise_std : float, optional
        The noise level for "discrepancy" and "lepski". It is estimated if not given.

    Attributes
    ----------
    coef_, intercept_ : ndarray or float
        The fit to all rows at `t_`, shaped as in `SpectralRegressor`.
    t_ : float or ndarray of shape (targets,)
        The value chosen.
    rule_ : str
        The rule that chose it.
    noise_std_ : float, ndarray of shape (targets,) or None
        The noise level that the rule used.
    cv_risk_, cv_risk_se_ : float
        The held-out mean squared error at `t_`, averaged over the targets, and its standard error.
        Having chosen `t_`, it is a little too low.
    cv_results_ : dict
        The whole curve, under the keys t, risk and risk_se, with a row for each target.

    Examples
    --------
    >>> j = np.arange(1.0, 201)
    >>> problem = fsd.LinearProblem(spectrum=j**-1.5, signal=1 / j, noise_std=0.5)
    >>> X, y = problem.sample(n=100, seed=0)
    >>> model = fsd.SpectralRegressorCV(t=[0.1, 30, np.inf]).fit(X, y)
    >>> float(model.t_), model.rule_
    (30.0, 'loo')
    """

    def __init__(
        self,
        filter: FilterLike = "ridge",
        t: ArrayLike | None = None,
        rule: str = "auto",
        fit_intercept: bool = True,
        *,
        scale: bool = False,
        cv: Any = 5,
        noise_std: float | None = None,
    ) -> None:
        self.filter, self.t, self.rule, self.fit_intercept = filter, t, rule, fit_intercept
        self.scale, self.cv, self.noise_std = scale, cv, noise_std

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Choose t, fit all rows and return self. `groups` labels the rows for a splitter."""
        X, y = self._sample(X, y, several=True)
        training = self._tune(X, y, Preprocessing(self.fit_intercept, self.scale), groups)
        self.coef_, self.intercept_ = self._solve(training, self.t_, y)
        return self


class KernelSpectralRegressor(_Tuned):
    """Kernel ridge regression or another spectral method on a kernel, for scikit-learn.

    It fits `sum_i a_i K(., X_i) + intercept`, with `a = phi_t(K/n) y/n` on the centred K and y. So
    ridge is kernel ridge regression with lambda = n/t.

    Parameters
    ----------
    filter : str, Filter or callable
        The method: a name that `Filter` lists, or a function `phi(x, t)`.
    t : float or array of shape (T,), optional
        One number; or a grid, or None, to choose it as `SpectralRegressorCV` does.
    kernel : str or callable
        "rbf", "laplacian", "polynomial", "linear", "cosine", "precomputed", or a function from two
        arrays of rows to their matrix.
    gamma : float, optional
        As in scikit-learn. The default makes units irrelevant: for "rbf" it is 1 over the sum of
        the columns' variances.
    degree : int
        The degree of the polynomial kernel.
    coef0 : float
        Its constant term.
    fit_intercept : bool
        Whether to fit an intercept, which is never penalised.
    scale : bool
        Whether each column is given variance 1 first.
    rule : str
        How t is chosen, as in `SpectralRegressorCV`.
    cv : int or splitter
        The folds for that rule.
    noise_std : float, optional
        The noise level for the rules that need one.

    Attributes
    ----------
    dual_coef_ : ndarray of shape (n,) or (targets, n)
        The weights a.
    intercept_ : float or ndarray of shape (targets,)
        The intercept.
    gamma_ : float or None
        The value used, or None for a kernel that has none.
    t_ : float or ndarray of shape (targets,)
        The value used. If it was chosen, `rule_`, `noise_std_` and the `cv_*` attributes of
        `SpectralRegressorCV` are there too.

    Examples
    --------
    >>> X = np.linspace(-2, 2, 40)[:, None]
    >>> model = fsd.KernelSpectralRegressor(t=1e6).fit(X, X[:, 0] ** 2)
    >>> model.predict([[1.5]]).round(2).tolist()
    [2.25]
    """

    def __init__(
        self,
        filter: FilterLike = "ridge",
        t: ArrayLike | None = None,
        kernel: str | Callable[[Array, Array], Array] = "rbf",
        *,
        gamma: float | None = None,
        degree: int = 3,
        coef0: float = 1.0,
        fit_intercept: bool = True,
        scale: bool = False,
        rule: str = "auto",
        cv: Any = 5,
        noise_std: float | None = None,
    ) -> None:
        self.filter, self.t, self.fit_intercept, self.scale = filter, t, fit_intercept, scale
        self.kernel, self.gamma, self.degree, self.coef0 = kernel, gamma, degree, coef0
        self.rule, self.cv, self.noise_std = rule, cv, noise_std

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Fit, choosing t if need be, and return self. `groups` labels the rows for a splitter."""
        X, y = self._sample(X, y, several=True)
        kernel = Similarity(self.kernel, self.gamma, self.degree, self.coef0)
        model = Preprocessing(self.fit_intercept, self.scale, kernel)
        if self.t is None or np.ndim(self.t):
            training = self._tune(X, y, model, groups)
        else:
            training, self.t_ = self._train(X, y, model)
            for name in ("rule_", "noise_std_", "cv_risk_", "cv_risk_se_", "cv_results_"):
                self.__dict__.pop(name, None)  # they would describe an earlier fit
        self.dual_coef_, self.intercept_ = self._solve(training, self.t_, y)
        self._embed = training.embed
        self.gamma_ = kernel.gamma_for(training.embed.training) if kernel.has_gamma else None
        return self

    def predict(self, X: ArrayLike) -> Array:
        """The fitted function at each row of X, or of its precomputed kernel with the sample."""
        rows = self._rows(X)
        return self._embed(rows) @ self.dual_coef_.T + self.intercept_
