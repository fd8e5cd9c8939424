"""Minimum-norm interpolation and max margin as scikit-learn estimators."""

from __future__ import annotations

import warnings
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from fsdlib.core.arrays import Array, refuse_masked
from fsdlib.core.norms import exponent
from fsdlib.errors import InfeasibleError, InputError, one_of
from fsdlib.learners.base import LinearEstimator
from fsdlib.learners.intercept import hard_margin, least_norm_fit, soft_margin


class MinNormRegressor(RegressorMixin, LinearEstimator):
    """The least-squares fit of least l_q norm, as a scikit-learn estimator.

    Among the minimisers of `|y - X coef - intercept|_2`, it has the least `|coef|_q`. So it
    interpolates whenever that is possible.

    Parameters
    ----------
    q : float
        Any exponent from 1 up; 1 is basis pursuit.
    fit_intercept : bool
        Whether to fit an intercept, which is never penalised.

    Attributes
    ----------
    coef_ : ndarray of shape (p,)
        The coefficients.
    intercept_ : float
        The intercept.
    interpolates_ : bool
        Whether every label is met.
    gap_ : float
        The relative duality gap that certifies the norm.

    Examples
    --------
    >>> model = fsd.MinNormRegressor(q=1).fit([[0, 0], [1, 2]], [1, 5])
    >>> model.coef_.round(6).tolist(), model.interpolates_
    ([0.0, 2.0], True)
    """

    def __init__(self, q: float = 2.0, fit_intercept: bool = True) -> None:
        self.q, self.fit_intercept = q, fit_intercept

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to X of shape (n, p) and y of shape (n,), and return self."""
        X, y = self._sample(X, y)
        q = exponent(self.q, or_inf=True)
        self.coef_, self.intercept_, self.gap_ = least_norm_fit(X, y, q, self.fit_intercept)
        miss = np.linalg.norm(X @ self.coef_ + self.intercept_ - y)
        self.interpolates_ = bool(miss <= 1e-7 * np.linalg.norm(y))
        return self

    def predict(self, X: ArrayLike) -> Array:
        """The fitted function at each row of X."""
        return self._values(X)


class MaxMarginClassifier(ClassifierMixin, LinearEstimator):
    """The hard-margin support vector machine for two classes, as a scikit-learn estimator.

    With the classes coded as -1 and +1, it minimises `|coef|_2` subject to
    `y_i (<x_i, coef> + intercept) >= 1`.

    Parameters
    ----------
    fit_intercept : bool
        Whether to fit an intercept, which is never penalised.
    if_inseparable : {"soften", "raise"}
        Where no hyperplane separates the classes there is no such classifier. "raise" raises
        `InfeasibleError`. "soften" warns, and minimises the summed squared hinge loss plus each
        coefficient's square times the variance of its column.

    Attributes
    ----------
    classes_ : ndarray of shape (2,)
        The labels, of which the second is +1.
    coef_ : ndarray of shape (1, p)
        The coefficients.
    intercept_ : ndarray of shape (1,)
        The intercept.
    separable_ : bool
        Whether this is the hard margin. If not, the next three are NaN, NaN and empty.
    margin_ : float
        The distance from the hyperplane to the nearest row.
    gap_ : float
        The duality gap that certifies it.
    support_ : ndarray of int
        The indices of the support vectors.

    Examples
    --------
    >>> model = fsd.MaxMarginClassifier().fit([[0], [4], [9]], ["no", "yes", "yes"])
    >>> round(model.margin_, 6), model.support_.tolist(), model.predict([[3]]).tolist()
    (2.0, [0, 1], ['yes'])
    """

    def __init__(self, fit_intercept: bool = True, *, if_inseparable: str = "soften") -> None:
        self.fit_intercept, self.if_inseparable = fit_intercept, if_inseparable

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to X of shape (n, p) and n labels of two classes, and return self."""
        one_of("if_inseparable", self.if_inseparable, ("soften", "raise"))
        refuse_masked(X=X, y=y)
        rows, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if (count := len(self.classes_)) != 2:
            raise InputError(
                f"Only binary classification is supported. y has {count} class"
                + ("es: wrap the classifier in OneVsRestClassifier" if count > 2 else "")
            )
        signs = 2.0 * codes - 1
        try:
            fit, intercept = hard_margin(rows, signs, self.fit_intercept)
        except InfeasibleError:
            cause = "the classes cannot be separated by a hyperplane"
            if self.if_inseparable == "raise":
                raise InfeasibleError(f"{cause}, so there is no max-margin classifier") from None
            warnings.warn(f"{cause}, so a soft margin is fitted instead", stacklevel=2)
            coef, intercept = soft_margin(rows, signs, self.fit_intercept)
            self.margin_, self.gap_, self.support_ = np.nan, np.nan, np.empty(0, np.intp)
        else:
            coef, self.gap_, self.support_ = fit.coef, fit.gap, np.flatnonzero(fit.dual > 0)
            self.margin_ = float(1 / np.linalg.norm(coef))
        self.separable_ = not np.isnan(self.gap_)
        self.coef_, self.intercept_ = coef[None], np.array([intercept])
        return self

    def decision_function(self, X: ArrayLike) -> Array:
        """Positive for `classes_[1]`, and at least 1 in size on the rows that were separated."""
        return self._values(X)[:, 0]

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The class of each row of X."""
        positive = self.decision_function(X) > 0
        return self.classes_[positive.astype(int)]
