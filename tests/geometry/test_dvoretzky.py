"""Width, diameter, Dvoretzky dimension, distortion, and Propositions 13 and 17."""

from math import lgamma

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from references import INTERPOLANTS

from fsdlib.errors import InputError
from fsdlib.geometry.distortion import covariance_geometry, embedding_distortion
from fsdlib.geometry.isomorphy import design_isomorphy
from fsdlib.geometry.width import (
    diameter,
    dvoretzky_dimension,
    gaussian_width,
    plateau_of_width,
    width_bounds,
)
from fsdlib.problems.linear import LinearProblem
from fsdlib.problems.signals import whitened
from fsdlib.problems.spectra import Spectrum
from fsdlib.problems.subspace import Subspace

EXPONENTS = [1, 1.001, 1.2, 1.5, 2, 3, 6, 100, 1e6]
each_q = pytest.mark.parametrize("q", EXPONENTS)


def dual_norms(rows, q):
    peaks = np.abs(rows).max(axis=-1)
    order = np.inf if q == 1 else q / (q - 1)
    return peaks * np.linalg.norm(rows / peaks[:, None], order, axis=-1)


@pytest.mark.parametrize("q", [1, 1.5, 2, 3])
def test_reference_geometry(q):
    case = INTERPOLANTS[f"width_diam_dstar_q{q}"]
    measures = (gaussian_width, diameter, dvoretzky_dimension)
    found = [measure(case["inputs"]["variances"], q) for measure in measures]
    assert found == pytest.approx(case["value"], rel=1e-8)


@pytest.mark.parametrize(("p", "q"), [(1000, 1), (10, 2)])
def test_reference_isotropic_width(p, q):
    expected = INTERPOLANTS[f"width_isotropic_p{p}_q{q}"]["value"]
    assert gaussian_width(np.ones(p), q) == pytest.approx(expected, rel=1e-8)


@each_q
def test_width_matches_simulation_and_lemma_17(q):
    spectrum = 0.01 / np.sqrt(np.arange(1, 301))
    norms = dual_norms(np.random.default_rng(0).standard_normal((4000, 300)) * spectrum**0.5, q)
    width, (low, high) = gaussian_width(spectrum, q), width_bounds(spectrum, q)
    assert abs(width - norms.mean()) < 4 * norms.std() / 4000**0.5
    assert low <= width * (1 + 1e-6) and width <= high * (1 + 1e-6)


@each_q
def test_width_in_one_dimension_and_any_unit(q):
    for unit in (1e-150, 1, 1e150):
        assert gaussian_width([0, unit**2], q) / unit == pytest.approx((2 / np.pi) ** 0.5, rel=1e-7)
    assert width_bounds([4.0], q)[0] == pytest.approx(2 * (2 / np.pi) ** 0.5)


def test_width_in_huge_dimension():
    chi_mean = np.sqrt(2) * np.exp(lgamma(50_000.5) - lgamma(50_000))
    assert gaussian_width(Spectrum([1], [10**5]), 2) == pytest.approx(chi_mean, rel=1e-7)
    for q in (1.5, 2, 3, 50):
        flat = Spectrum([1], [10**15])
        assert gaussian_width(flat, q) == pytest.approx(width_bounds(flat, q)[1], rel=1e-7)
    assert dvoretzky_dimension(Spectrum([1], [10**9]), 1) == pytest.approx(38.4, abs=0.05)


@pytest.mark.parametrize("q", [1, 1.2, 2, 3, 6])
def test_dense_geometry_agrees_with_the_diagonal_formulas(q):
    spectrum = 0.01 / np.sqrt(np.arange(1, 41))
    dense = covariance_geometry(np.diag(spectrum), q)
    assert abs(dense.width - gaussian_width(spectrum, q)) < 4 * dense.width_error
    assert dense.found_diameter == pytest.approx(diameter(spectrum, q), rel=1e-5)
    assert dense.certified_diameter >= diameter(spectrum, q) * (1 - 1e-12)
    assert dense.least_d_star <= dense.d_star


def test_dense_geometry_of_rank_one():
    v = np.array([1.0, -2.0, 0.5])
    dense, length = covariance_geometry(np.outer(v, v), 1.5), np.linalg.norm(v, 3)
    assert dense.found_diameter == pytest.approx(length)
    assert abs(dense.width - length * (2 / np.pi) ** 0.5) < 4 * dense.width_error


def test_reference_extremes_at_q_1():
    case = INTERPOLANTS["dm_extremes_qprime_inf"]
    found = embedding_distortion(case["inputs"]["X"], 1, width=1)
    assert np.array([found.certified_min, found.certified_max]) == pytest.approx(case["value"])
    assert found.min_is_exact and found.max_is_exact


@pytest.mark.parametrize("q", [1, 1.1, 1.5, 2, 3, 10])
def test_search_matches_a_grid_of_angles(q):
    X, angles = np.random.default_rng(2).standard_normal((2, 200)), np.linspace(0, np.pi, 5000)
    norms = dual_norms(np.column_stack([np.cos(angles), np.sin(angles)]) @ X, q) / 3
    found = embedding_distortion(X, q, width=3, starts=12)
    assert found.found_min == pytest.approx(norms.min(), rel=2e-3)
    assert found.found_max == pytest.approx(norms.max(), rel=2e-3)
    assert found.found_distortion == pytest.approx(np.abs(norms - 1).max(), rel=5e-3)


@given(st.integers(0, 999), st.integers(1, 7), st.integers(1, 30), st.sampled_from(EXPONENTS))
def test_no_direction_passes_the_certificate(seed, n, p, q):
    rng = np.random.default_rng(seed)
    X, directions = (
        rng.standard_t(3, (n, p)) * 10.0 ** rng.integers(-90, 90),
        rng.normal(size=(500, n)),
    )
    unit = np.abs(X).max()
    norms = dual_norms(directions @ X / unit, q) / np.linalg.norm(directions, axis=1)
    found = embedding_distortion(X, q, width=unit)
    assert found.certified_min <= norms.min() * (1 + 1e-9)
    assert found.certified_max >= norms.max() * (1 - 1e-9)
    assert found.certified_min <= found.found_min <= found.found_max <= found.certified_max


@pytest.mark.parametrize("q", [1.5, 3])
def test_certificate_is_attained_by_the_identity(q):
    found, flat = embedding_distortion(np.eye(6), q, 1), 6 ** (0.5 - 1 / q)
    for kind in ("certified", "found"):
        extremes = np.array([found[f"{kind}_min"], found[f"{kind}_max"]])
        assert extremes == pytest.approx(sorted([1, flat]), rel=1e-4)


def test_signs_break_theorem_3_at_q_1():
    X = np.random.default_rng(0).choice([-1.0, 1.0], (8, 4000))
    assert embedding_distortion(X, 1, gaussian_width(np.ones(4000), 1)).found_min < 0.27


def test_isomorphy_and_upper_side():
    spectrum = np.append([0.1, 9.0, 4.0], np.linspace(0.5, 0.1, 300))
    problem = LinearProblem(spectrum, np.zeros(303))
    X = problem.sample(60, 0)[0]
    found, tail = design_isomorphy(problem, X, 2), np.delete(spectrum, [1, 2])
    head = np.linalg.svd(X[:, 1:3] / [3, 2] / 60**0.5, compute_uv=False)
    assert np.array([found.head_max, found.head_min]) == pytest.approx(head)
    assert found.upper_side == pytest.approx(np.linalg.norm(np.delete(X, [1, 2], 1) * tail**0.5, 2))
    assert found.upper_side_bound == pytest.approx(np.linalg.norm(tail) + 60**0.5 * 0.5)
    assert found.head_min > 0.5 and 0.7 < found.upper_side / found.upper_side_bound < 1.05
    assert design_isomorphy(problem, X[:2], 3).head_min == 0


@given(st.lists(st.sampled_from([0.5, 1.0, 2.0]), min_size=2, max_size=9), st.data())
def test_a_subspace_takes_the_top_directions(variances, data):
    variances, beta = np.array(variances), np.arange(1.0, len(variances) + 1)
    k = data.draw(st.integers(0, len(variances) - 1))
    split, top = (
        Subspace(LinearProblem(variances, beta), k),
        np.argsort(-variances, kind="stable")[:k],
    )
    assert split.head.tolist() == sorted(top)
    assert split.head_signal.tolist() == beta[split.head].tolist()
    assert split.tail.expanded().tolist() == np.delete(variances, top).tolist()
    assert split.tail_norm**2 == pytest.approx(np.delete(variances * beta**2, top).sum())


def test_calibrated_population():
    problem = LinearProblem(plateau_of_width(500, 2, 1.5, 0.7), whitened([1, -1, 0.1]))
    split = Subspace(problem, 2)
    assert gaussian_width(split.tail, 1.5) == pytest.approx(0.7)
    assert split.tail_norm == pytest.approx(0.1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gaussian_width([1, -1], 2), "negative variance"),
        (lambda: diameter([1], 0.5), "q must be at least 1"),
        (lambda: embedding_distortion([[1, np.inf]], 2, 1), "X must be finite"),
        (lambda: embedding_distortion([[1, 2]], 2, 0), "width must be positive"),
        (lambda: covariance_geometry([[1, 2], [0, 1]], 2), "symmetric"),
        (lambda: covariance_geometry([[1, 2], [2, 1]], 2), "positive semidefinite"),
        (lambda: Subspace(LinearProblem([1, 1], [0, 0]), 2).tail, "leaves no variance"),
        (lambda: Subspace(LinearProblem([1, 1], [0, 0]), coordinates=[2]), "from 0 to 1"),
        (lambda: design_isomorphy(LinearProblem([1, 1], [0, 0]), np.eye(3), 1), "3 columns"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()
