"""The rate of kernel ridge regression against reference values and a loop over k."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from references import SPECTRAL, reference_problem

from fsdlib.bounds.kernel import kernel_ridge_rate
from fsdlib.errors import InputError
from fsdlib.problems.kernel.circle import SobolevProblem
from fsdlib.problems.kernel.inner_product import InnerProductProblem
from fsdlib.problems.kernel.kernels import DegreeKernel
from fsdlib.problems.linear import LinearProblem
from fsdlib.problems.spectra import Spectrum

NAMES = {"bias_head": "bias_J", "bias_tail": "bias_Jc", "variance_tail": "variance_Jc"}


def written_out(sigma, beta, noise, n, lam, k, a=0.0, ratio=1.0, large_k=False):
    """The rate at k as the thesis writes it, and whether k is admissible."""
    head, tail = sigma[:k], np.append(sigma[k:], 0)
    T, T2 = tail.sum(), tail @ tail
    h = (4 * lam + T) / (4 * n)
    rate = (
        noise * np.sqrt(np.sum(head >= h) / n)
        + noise * np.sqrt(head[head < h].sum() / (4 * lam + T))
        + np.linalg.norm(beta[:k] / np.sqrt(np.maximum(head, h))) * (2 * lam + 3 * T) / n
        + np.sqrt(sigma[k:] @ beta[k:] ** 2)
        + noise * np.sqrt(n * T2) / ((4 if a else 1) * lam + T)
        + a * (1 + ratio * np.sqrt(n * (T2 + n * tail[0] ** 2)) / (4 * lam + T))
    )
    size = np.minimum(head / h, 1).sum() if large_k else k
    return rate, size <= n / 2 and n * tail[0] <= lam + T and sigma[0] > h


@pytest.mark.parametrize("case", SPECTRAL["krr_rate_2_4_corrected"])
def test_reference_values(case):
    found = kernel_ridge_rate(
        reference_problem(case),
        case["N"],
        case["lam_unnormalised"],
        k=case["k"],
        kappa_dm=case["kappa_DM"],
    )
    for name in ["size_J1", "variance_J1", "variance_J2", *NAMES, "rate"]:
        assert float(found[NAMES.get(name, name)]) == pytest.approx(case[name], rel=2e-9)
    assert bool(found.admissible) == case["admissible_with_defaults"]


@given(st.integers(0, 10**6), st.integers(2, 150), st.floats(0, 2.5), st.booleans())
def test_it_is_the_least_rate_over_the_admissible_k(seed, n, decay, large_k):
    rng = np.random.default_rng(seed)
    sigma = np.sort(rng.uniform(0.5, 1, 90) * np.arange(1.0, 91) ** -decay)[::-1]
    beta, grid = rng.normal(size=90), [1e-3, 0.3, 10, 1000]
    found = kernel_ridge_rate(LinearProblem(sigma, beta, 0.7), n, grid, large_k=large_k)
    for lam in grid:
        each = [written_out(sigma, beta, 0.7, n, lam, k, large_k=large_k) for k in range(1, 91)]
        least = min((rate for rate, holds in each if holds), default=np.nan)
        assert float(found.rate.sel(lam=lam)) == pytest.approx(least, rel=1e-9, nan_ok=True)
        assert bool(found.admissible.sel(lam=lam)) == np.isfinite(least)


def test_it_says_so_where_no_k_is_admissible():
    kernel = DegreeKernel([1, 1, 0.03] + [2.5e-4] * 4)
    cube = InnerProductProblem("hypercube", 24, kernel, [0, 1, 0.5], 0.5)
    for n in [25, 301]:
        found = kernel_ridge_rate(cube, n, 0)
        assert found.status == "no admissible k"
        assert np.isnan(found.rate) and np.isnan(found.k) and not found.admissible
    assert kernel_ridge_rate(cube, 620, 0).k == 301


def test_proposition_25_adds_the_target_outside_the_rkhs():
    cube = InnerProductProblem("hypercube", 12, DegreeKernel([1, 1, 0.1]), [0, 1, 0, 0.8], 0.2)
    sigma = np.repeat([1, 1 / 12, 0.1 / 66], [1, 12, 66])
    beta = np.repeat([0, 1, 0], [1, 12, 66]) * 1.0
    expected, _ = written_out(sigma, beta, 0.2, 60, 0.5, 13, a=0.8, ratio=1.5)
    found = kernel_ridge_rate(cube, 60, 0.5, k=13, residual_ratio=1.5)
    assert float(found.rate) == pytest.approx(expected, rel=1e-12)
    assert float(found.rate_within + found.residual_Jc + 0.8) == pytest.approx(expected)


def test_theorem_6_reaches_past_n_but_not_to_an_unbounded_interpolant():
    j = np.arange(1.0, 2001)
    steep = LinearProblem(j**-2, 1 / j, 0.5)
    assert not kernel_ridge_rate(steep, 50, 1, k=200).admissible
    wide = kernel_ridge_rate(steep, 50, 1, k=200, large_k=True)
    threshold = (4 + np.sum(j[200:] ** -2)) / 200
    assert wide.admissible
    assert wide.margin_rip.item() == pytest.approx(
        25 / np.minimum(j[:200] ** -2 / threshold, 1).sum()
    )
    assert kernel_ridge_rate(steep, 50, 1, large_k=True).rate < kernel_ridge_rate(steep, 50, 1).rate
    assert not kernel_ridge_rate(steep, 50, 0, k=2000, large_k=True).admissible


def test_the_trace_that_is_not_listed_counts():
    sigma = np.append(1, np.repeat(np.arange(1.0, 2e6) ** -2, 2))
    beta = np.pad([0, 0.5**0.5, 0.5**0.5], (0, len(sigma) - 3))
    expected, _ = written_out(sigma, beta, 0.3, 100, 1e-3, 41)
    circle = SobolevProblem([0, 1], 1, 0.3)
    assert float(kernel_ridge_rate(circle, 100, 1e-3, k=41).rate) == pytest.approx(expected, 2e-5)
    assert not kernel_ridge_rate(circle, 10**6, 0, large_k=True).admissible


def test_least_squares_and_huge_problems():
    assert kernel_ridge_rate(LinearProblem([1, 0.5, 0], [1, 1, 1], 1), 200, 0).rate == 0.1
    wide = LinearProblem(Spectrum([1, 1e-15], [10**6, 10**15]), [1.0], 1)
    assert kernel_ridge_rate(wide, 10**9, 0).k == 10**6


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"lam": -1}, "lam must be at least 0"),
        ({"lam": np.inf}, "lam must be finite"),
        ({"lam": 1, "k": 3}, "k must be at most 2"),
        ({"lam": 1, "c_dm": 0}, "c_dm must be positive"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(InputError, match=message):
        kernel_ridge_rate(LinearProblem([1, 0.5], [1, 1]), 10, **arguments)
