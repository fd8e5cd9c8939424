import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import pairwise_kernels

from fsdlib.errors import InputError
from fsdlib.estimators.kernel import kernel_path
from fsdlib.estimators.spectral import spectral_path
from fsdlib.filters import FILTERS


@pytest.mark.parametrize("kernel", ["rbf", "laplacian", "poly", "linear"])
def test_predictions_agree_with_scikit_learn(kernel):
    rng = np.random.default_rng(0)
    X, new, y = rng.normal(size=(120, 3)), rng.normal(size=(40, 3)), rng.normal(size=(120, 2))
    t = np.array([0.1, 10, 1000])
    path = kernel_path(pairwise_kernels(X, metric=kernel), y, t=t)
    for dual, one in zip(path, t, strict=True):
        expected = KernelRidge(alpha=120 / one, kernel=kernel).fit(X, y).predict(new)
        found = pairwise_kernels(new, X, metric=kernel) @ dual.T
        np.testing.assert_allclose(found, expected, atol=1e-9, rtol=0)


@pytest.mark.parametrize("p", [8, 90])
def test_the_linear_kernel_gives_the_linear_fit_for_every_filter(p):
    rng = np.random.default_rng(1)
    X, y, t = rng.normal(size=(30, p)), rng.normal(size=30), [0.5, 20, np.inf]
    dual = kernel_path(X @ X.T, y, list(FILTERS), t=t)
    np.testing.assert_allclose(dual @ X, spectral_path(X, y, list(FILTERS), t=t), atol=1e-10)


@pytest.mark.parametrize(
    ("K", "y", "message"),
    [
        (np.ones((2, 3)), [1, 2], "square"),
        (np.eye(3), [1, 2], "3 rows but y has 2"),
        ([[1, 0.5], [0, 1]], [1, 2], "symmetric"),
        ([[1, 2], [2, 1]], [1, 2], "positive semidefinite"),
        ([[1, np.nan], [np.nan, 1]], [1, 2], "K must be finite"),
    ],
)
def test_bad_input_is_named(K, y, message):
    with pytest.raises(InputError, match=message):
        kernel_path(K, y, t=1)
