"""The norm (4.7), the rates (4.8) and (4.11), and Propositions 14 and 16."""

import cvxpy as cp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from references import INTERPOLANTS

from fsdlib.bounds.free_energy import free_norm_bound
from fsdlib.bounds.interpolants import interpolant_rate
from fsdlib.bounds.lasso import lasso_lower_bound
from fsdlib.bounds.max_margin import max_margin_rate
from fsdlib.bounds.triple_norm import triple_norm
from fsdlib.decomposition.regression import decompose
from fsdlib.errors import InputError
from fsdlib.estimators.lasso import lasso_path
from fsdlib.estimators.min_norm import min_norm_interpolant
from fsdlib.geometry.distortion import embedding_distortion
from fsdlib.geometry.width import dvoretzky_dimension, gaussian_width
from fsdlib.problems.classification.models import GaussianMixture, LogisticProblem
from fsdlib.problems.laws import StudentT
from fsdlib.problems.linear import LinearProblem
from fsdlib.problems.spectra import Spectrum
from fsdlib.solvers import cut_ellipsoid
from fsdlib.solvers.cut_ellipsoid import alpha

SPECTRUM = Spectrum([4, 0.25, 1e-4], [1, 1, 100_000])


def values(result, *names):
    return [float(result[name]) for name in names]


def printed_alpha(x, y, q):
    """(4.6) as the thesis writes it."""
    return np.where(
        np.abs(y) <= x, q / 2 * x ** (q - 2) * y**2, np.abs(y) ** q + (q / 2 - 1) * x**q
    )


@pytest.mark.parametrize("q", [1, 1.5, 2, 3])
def test_reference_triple_norm(q):
    case = INTERPOLANTS[f"triple_norm_q{q}"]
    beta, variances, radius = (case["inputs"][key] for key in ("beta_J", "variances_J", "t"))
    g = np.sign(beta) * np.abs(beta) ** (q - 1)
    assert triple_norm(g, variances, q, radius, beta) == pytest.approx(case["value"], rel=1e-7)


@given(st.integers(0, 10_000), st.sampled_from([1, 1.01, 1.3, 2**0.5, 1.9, 2, 3, 40]))
def test_triple_norm_matches_a_search_over_the_boundary(seed, q):
    rng = np.random.default_rng(seed)
    g, variances, x = rng.normal(size=2), rng.lognormal(size=2), rng.lognormal(0, 3, size=2)
    angles = np.linspace(0, np.pi / 2, 4001)
    rays = np.column_stack([np.cos(angles), np.sin(angles)])
    low, high = np.zeros(len(rays)), (rays**2 @ variances) ** -0.5
    for _ in range(35):
        u = rays * (middle := (low + high) / 2)[:, None]
        inside = (printed_alpha(x, u, q) if 1 < q < 2 else u**q).sum(axis=1) <= 0.9**q
        low, high = np.where(inside, middle, low), np.where(inside, high, middle)
    best, unit = (low * (rays @ np.abs(g))).max(), 10.0 ** rng.integers(-40, 40)
    found = triple_norm(g, variances / unit**2, q, 0.9 * unit, x * unit) / unit
    assert best * (1 - 1e-6) <= found <= best * 1.003


@pytest.mark.parametrize("q", [1, 1.1, 1.5, 2, 3, 8])
@pytest.mark.parametrize("seed", range(4))
def test_triple_norm_needs_no_cvxpy_and_agrees_with_it(q, seed, monkeypatch):
    rng = np.random.default_rng(seed)
    g, s = 10 ** rng.uniform(-1, 1, (2, 12))
    s[: seed % 2] = 0
    x = rng.uniform(0, 0.5, 12) * (1 < q < 2) * (seed > 1)
    if q == 1:
        u = cp.Variable(12)
        limits = [cp.norm2(cp.multiply(s, u)) <= 1, cp.norm1(u) <= 1]
        expected = cp.Problem(cp.Maximize(g @ u), limits).solve(cp.CLARABEL)
    else:
        expected = cut_ellipsoid._conic(g, s, x, q, approx=False)
    monkeypatch.delattr(cut_ellipsoid, "_conic")
    assert triple_norm(g, s**2, q, 1, x) == pytest.approx(expected, rel=1e-6)


def test_triple_norm_in_a_thousand_coordinates():
    g, s = np.random.default_rng(0).lognormal(size=(2, 1000)) / [[1], [4]]
    u = cp.Variable(1000)
    peer = cp.Problem(cp.Maximize(g @ u), [cp.norm2(cp.multiply(s, u)) <= 1, cp.pnorm(u, 3) <= 1])
    assert triple_norm(g, s**2, 3, 1) == pytest.approx(peer.solve(cp.CLARABEL), rel=1e-5)


@pytest.mark.parametrize("q", [1.1, 1.5, 2])
def test_alpha_and_lemma_26(q):
    x, step = np.random.default_rng(0).standard_cauchy((2, 1000))
    assert alpha(np.abs(x), step, q) == pytest.approx(printed_alpha(np.abs(x), step, q))
    tangent = np.abs(x) ** q + q * np.abs(x) ** (q - 2) * x * step
    assert (np.abs(x + step) ** q >= tangent + (q - 1) / (q * 2**q) * alpha(abs(x), step, q)).all()


@pytest.mark.parametrize("name", ["q1", "q1.5", "q1.5_as_printed", "q2", "q3"])
def test_reference_interpolant_rates(name):
    case = INTERPOLANTS[f"rate_4_8_{name}"]
    given_ = case["inputs"]
    problem = LinearProblem(SPECTRUM, [*given_["beta_J"], 10], given_["sigma_xi"])
    found = interpolant_rate(
        problem, 16, given_["q"], 2, width=given_["ell"], eps1=given_.get("eps1")
    )
    names = {
        "q1": ["noise_term", "tail_term", "bias_term", "distortion_term", "rate"],
        "q1.5_as_printed": ["printed_noise_term", "tail_term", "printed_bias_term", "printed_rate"],
    }.get(name, ["noise_term", "tail_term", "bias_term", "rate"])
    assert values(found, *names) == pytest.approx(case["value"], rel=1e-6)


@pytest.mark.parametrize("q", [1, 1.2, 1.5, 2, 3, 100])
def test_only_the_corrected_rate_scales_with_the_labels(q):
    small, large = (
        interpolant_rate(LinearProblem(SPECTRUM, c * np.array([1, -0.25, 3]), c / 2), 30, q, 2) / c
        for c in (1e-5, 1e5)
    )
    assert values(small, "rate", "free_rate") == pytest.approx(values(large, "rate", "free_rate"))
    assert (small.printed_rate > 10 * large.printed_rate) == (q < 2)


def test_printed_rate_by_hand():
    problem = LinearProblem(SPECTRUM, [1, -0.25, 10], 0.5)
    printed = interpolant_rate(problem, 32, 1, 2, eps1=0.04).printed_rate
    assert printed == pytest.approx(0.25 + 0.1 + 0.02)
    unchanged = interpolant_rate(problem, 32, 3, 2)
    assert unchanged.printed_rate == unchanged.rate


def test_free_rate_and_margins_by_hand():
    problem = LinearProblem(SPECTRUM, [1, -0.25], 0.5)
    for q in (1, 1.5, 3):
        found = interpolant_rate(problem, 40, q, 2)
        tail = Spectrum([1e-4], [100_000])
        d_star, width = dvoretzky_dimension(tail, q), gaussian_width(tail, q)
        assert found.free_rate - found.rate == pytest.approx(0.5 * (40 / d_star) ** 0.5)
        margins = values(found, "margin_rip", "margin_dm", "margin_noise", "margin_sparsity")
        noise = 0.5 / float(found.rate) if q == 1.5 else np.inf
        sparsity = 10 / (4.25 * width**2) if q == 1 else np.inf
        assert margins == pytest.approx([5, d_star / 40, noise, sparsity])
        assert found.admissible == (q > 1)
    given_ = interpolant_rate(problem, 40, 3, 2, eps1=0.01)
    assert given_.margin_dm == pytest.approx(1e-4 * d_star / 40) and not given_.admissible
    assert not interpolant_rate(problem, 7, 2, 2).admissible


def test_laws_enter_the_hypotheses_and_the_rate():
    def rate(q, **laws):
        return interpolant_rate(LinearProblem(SPECTRUM, [1, -0.25], 0.5, **laws), 40, q, 2)

    heavy = rate(3, design=StudentT(8))
    assert heavy.rate / rate(3).rate == pytest.approx(np.log(1e5) ** 1.5) and heavy.admissible
    assert rate(3, design="rademacher").rate == rate(3).rate
    assert not rate(3, design=StudentT(3)).admissible
    assert (
        not rate(1.5, design="rademacher").laws_hold and not rate(1.5, noise="rademacher").laws_hold
    )


def test_the_log_enters_the_dvoretzky_milman_condition():
    spectrum = Spectrum([9, 1, 1e-12], [1, 1, 10**6])
    gaussian, signs = (
        interpolant_rate(LinearProblem(spectrum, [1], 1, design), 8, 2, 1)
        for design in ("gaussian", "rademacher")
    )
    logs = np.log(1000 / float(signs.d_star)) ** 2
    assert gaussian.margin_dm / signs.margin_dm == pytest.approx(logs, rel=1e-5)


@pytest.mark.parametrize("q", [1, 1.5, 2, 3])
def test_no_noise_no_signal_or_no_head(q):
    assert np.isfinite(interpolant_rate(LinearProblem(SPECTRUM, [1, 1]), 20, q, 2).rate)
    assert interpolant_rate(LinearProblem(SPECTRUM, [0], 1), 20, q, 2).bias_term == 0
    assert interpolant_rate(LinearProblem(SPECTRUM, [1]), 20, q, 0).rate == 2


@pytest.mark.parametrize("q", [1, 1.5, 2, 3])
def test_proposition_14_holds_with_the_certified_distortion(q):
    problem = LinearProblem(Spectrum([1, 1e-3], [2, 2000]), [1, -1], 0.5)
    X, y = problem.sample(4, 0)
    coef = min_norm_interpolant(X, y, q).coef
    free = float(decompose(problem, coef, 2).free_energy) ** 0.5
    least = embedding_distortion(X[:, 2:], q, gaussian_width([1e-3] * 2000, q)).certified_min
    bound = free_norm_bound(problem, X, y, coef, q, 2, eps1=1 - float(least))
    assert free <= bound and (q != 2 or free > 0.9 * bound)
    assert free_norm_bound(problem, X, y, coef, q, 2) == pytest.approx(bound * float(least))
    assert free_norm_bound(problem, X, y, coef, q, 2, eps1=1) == np.inf


def test_reference_max_margin_rate():
    problem = GaussianMixture(Spectrum([1, 2e-9], [1, 10**9]), [1], bartlett=True)
    found = max_margin_rate(problem, 100, delta4=0.1)
    terms = values(found, "noise_term", "bias_term", "distortion_term", "rate")
    assert terms == pytest.approx(INTERPOLANTS["rate_4_11_gmm"]["value"], rel=1e-8)
    scale, risk, curvature = INTERPOLANTS["oracle_gmm_m1.0"]["value"]
    assert found.printed_rate == pytest.approx(0.1 * (risk + risk**0.5) / curvature + terms[1])
    assert found.free_term_bound == pytest.approx((100 * risk / 1e9) ** 0.5)
    assert values(found, "margin_rip", "margin_dm", "margin_technical") == pytest.approx(
        [25, 1e7, 0]
    )

    late = max_margin_rate(problem, 10**6, delta4=1e-4)
    size, rate = scale * 2**0.5, float(late.rate)
    allowed = (1 - 1e-4) ** 2 * ((size - rate) ** 2 - (size + rate) / 2) / risk
    assert late.margin_technical == pytest.approx(allowed / 1e-3) and late.admissible
    assert max_margin_rate(problem, 1000).delta4 == pytest.approx(1e-3)
    assert not max_margin_rate(problem, 2 * 10**9).admissible


@given(st.integers(0, 999), st.sampled_from([GaussianMixture, LogisticProblem]), st.integers(1, 3))
def test_free_trace_and_norm_for_any_subspace(seed, model, dimension):
    rng = np.random.default_rng(seed)
    spectrum, mu = rng.exponential(size=6), rng.normal(size=6) * [1, 1, 1, 1, seed % 2, 0]
    basis = rng.normal(size=(6, dimension)) * (np.arange(6) < 4)[:, None]
    free = np.eye(6) - basis @ np.linalg.pinv(basis)
    moment = free @ (np.diag(spectrum) + np.outer(mu, mu) * (model is GaussianMixture)) @ free
    found = max_margin_rate(model(spectrum, mu), 1000, basis=basis)
    assert found.free_trace == pytest.approx(np.trace(moment))
    assert found.d_star == pytest.approx(np.trace(moment) / np.linalg.norm(moment, 2))


def test_max_margin_noise_term_grows_with_the_dimension():
    problem = LogisticProblem(Spectrum([1, 1e-4], [4, 10_000]), [1])
    one, four = (max_margin_rate(problem, 50, k) for k in (1, 4))
    assert four.noise_term / one.noise_term == pytest.approx(2)


def test_proposition_16():
    problem, lam = LinearProblem(Spectrum([1], [4000]), [3, -3, 3], 1), np.array([0.1, 0.4, 0.6, 9])
    X, y = problem.sample(200, 0)
    coef = np.array([fit.coef for fit in lasso_path(X, y, lam)])
    found, threshold = (
        lasso_lower_bound(problem, X, y, coef, lam),
        (np.log(4000 * np.e / 3) / 200) ** 0.5,
    )
    assert found.event.values.tolist() == [False, True, True, False]
    assert found.admissible.values.tolist() == [False, True, True, True]
    assert values(found, "rate", "margin_p") == pytest.approx(
        [threshold * 3**0.5, 4000 / 3 / np.e**7]
    )
    assert found.lower_bound.values == pytest.approx((lam * 3**0.5 - 0.03**0.5).clip(0) / 10)
    on_event = found.sel(lam=found.event)
    assert (on_event.identity_error < 1e-8).all() and (on_event.error > on_event.lower_bound).all()
    assert (on_event.lower_bound > on_event.rate / 20).all()
    assert lasso_lower_bound(problem, X, y, 1.1 * coef[1], 0.4).identity_error > 0.1
    assert not lasso_lower_bound(problem, X, y + 0.5 * X[:, 0], coef[1], 0.4).event
    assert not lasso_lower_bound(problem, 4 * X, 4 * X[:, :3] @ [3, -3, 3], coef[1], 0.4).event


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: triple_norm([1, 2], [1], 2, 1), "variances has 1 entries"),
        (lambda: triple_norm([1], [-1], 2, 1), "negative"),
        (lambda: interpolant_rate(LinearProblem(SPECTRUM, [1]), 9, 2), "exactly one of k"),
        (lambda: interpolant_rate(GaussianMixture(SPECTRUM, [1]), 9, 2, 1), "LinearProblem"),
        (lambda: max_margin_rate(LinearProblem(SPECTRUM, [1]), 9), "mixture or logistic"),
        (lambda: max_margin_rate(GaussianMixture([1, 1], [1, 1]), 9, 2), "leaves no variance"),
        (lambda: lasso_lower_bound(LinearProblem([1], [0]), [[1]], [1], [1], 1), "signal is not 0"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()
