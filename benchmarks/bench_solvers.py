"""Minimum-norm interpolants and max margin.

Every contender stops at a relative duality gap of 1e-8, except that with fewer than 64 rows fsdlib
goes on to rounding level. The targets hold at 500 x 5,000.
"""

from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np
import solver_peers as peers
from harness import Row, cpu_seconds, race, standard_instances

from fsdlib.errors import InfeasibleError
from fsdlib.estimators.max_margin import least_norm_with_margins, max_margin
from fsdlib.estimators.min_norm import min_norm_interpolant

MARGIN = None  # stands in for q
TARGETS = {1.1: 4, 1.5: 2.5, 3: 2, 6: 12, 1: 6, MARGIN: 2}


def title(q):
    return {MARGIN: "Max margin", 1: "Basis pursuit"}.get(q) or f"l_q, q = {q:g}"


def ours(q):
    return max_margin if q is MARGIN else partial(min_norm_interpolant, q=q)


def peers_for(q, instances, kind=peers.DualLbfgs):
    if q is MARGIN:
        return {"PIQP on the dual": peers.piqp_dual}
    if q == 1:
        return {"lars_path": peers.lars}
    if q == 2:
        return {"Gram matrix and Cholesky": peers.cholesky}
    if q > 3:
        return {"damped IRLS": partial(peers.irls, q=q)}
    # Near q = 1 the other settings take several times longer, and often miss the gap.
    rivals = {"whitened L-BFGS": kind(q, whiten=True, squared=True)}
    if q > 1.2:
        rivals["whitened L-BFGS, r-th power"] = kind(q, whiten=True, squared=False)
    if q > 2:
        rivals["L-BFGS, r-th power"] = kind(q, whiten=False, squared=False)
    for rival, instance in product(rivals.values(), instances):
        rival.rehearse(*instance)
    return rivals


def labelled(instances, q):
    return [(X, np.sign(y) if q is MARGIN else y) for X, y in instances]


def reaches_gap(X, y, q, coef):
    """Whether a peer's answer is feasible and as short as the certified one, to 1e-8."""
    miss = np.max(1 - y * (X @ coef)) if q is MARGIN else peers.norm(X @ coef - y, 2)
    excess = peers.norm(coef, q or 2) / peers.norm(ours(q)(X, y).coef, q or 2) - 1
    return excess <= 2e-8 and miss <= 1e-8 * (1 if q is MARGIN else peers.norm(y, 2))


def compare(q, instances, kind="", target=None, rivals=None):
    instances, answers = labelled(instances, q), {}

    def recorded(name, peer):
        def solve(X, y):
            try:
                coef = peer(X, y)
            except np.linalg.LinAlgError:  # it then counts as a miss, at the time it took to fail
                coef = np.full(X.shape[1], np.nan)
            answers.setdefault(name, []).append(coef)

        return solve

    rivals = peers_for(q, instances) if rivals is None else rivals
    X = instances[0][0]
    workload = ", ".join(filter(None, [title(q), "{:,} x {:,}".format(*X.shape), kind]))
    contenders = {name: recorded(name, peer) for name, peer in rivals.items()}
    row = race(workload, instances, ours(q), contenders, target)
    pairs = zip(instances, answers.get(row.peer, []), strict=False)
    missed = sum(not reaches_gap(*instance, q, coef) for instance, coef in pairs)
    note = f"memory {row.peak_mb * 1e6 / X.nbytes:.1f} times X"
    if missed:
        note += f"; the peer missed the gap in {missed} of {len(instances)}"
    return replace(row, note=note)


def few_rows(instances):
    """Here the usual peers give four digits of the coefficients, so they also go on to ours."""
    for q in TARGETS:
        yield compare(q, instances)
    for q in (1.1, 1.5, 3):
        rivals = peers_for(q, instances, peers.ToRounding)
        rivals = {f"{name}, then Newton": rival for name, rival in rivals.items()}
        yield compare(q, instances, "both to rounding level", target=1, rivals=rivals)


def against_cvxpy(q, instance):
    peer = peers.cvxpy_max_margin if q is MARGIN else partial(peers.cvxpy_min_norm, q=q)
    return compare(q, [instance], "one instance", target=100, rivals={"cvxpy": peer})


def drawn(design, n, p, count=3, support=None):
    """Noise for labels, or with `support` a noiseless signal on that many coordinates."""
    rng = np.random.default_rng(2000)
    for _ in range(count):
        X = design(rng, (n, p))
        yield X, X[:, :support] @ rng.normal(size=support) if support else rng.normal(size=n)


def gaussian(rng, shape):
    return rng.standard_normal(shape)


HARD_DESIGNS = {
    "Student t(2)": lambda rng, shape: rng.standard_t(2, shape),
    "variances j^-4": lambda rng, shape: gaussian(rng, shape) / np.arange(1, shape[1] + 1) ** 2,
    "random walks": lambda rng, shape: gaussian(rng, shape).cumsum(axis=1),
}


def refusal(q, n, p):
    ((X, y),) = labelled(drawn(gaussian, n, p, count=1), q)

    def refuse():
        try:
            ours(q)(X, y)
        except InfeasibleError:
            return
        raise AssertionError("these data should be infeasible")

    return Row(f"{title(q)}, {n:,} x {p:,}, refusing infeasible data", cpu_seconds(refuse))


def rows():
    instances = list(standard_instances(500, 5000, count=6))
    for q, target in TARGETS.items():
        yield compare(q, instances, target=target)
    yield compare(2, instances)
    for q in (1.001, 100):
        yield compare(q, instances[:2], rivals={})
    margins = [(X, y / np.std(y)) for X, y in instances]
    yield race("Margins of any sign, 500 x 5,000", margins, least_norm_with_margins)

    for n, p, count in [(20, 200, 30), (200, 2000, 6), (400, 600, 4)]:
        sized = list(standard_instances(n, p, count))
        for q in TARGETS:
            yield compare(q, sized)
    large = list(standard_instances(1000, 20_000, count=1))
    for q in TARGETS:  # the peers of the others take over ten seconds
        yield compare(q, large, rivals=None if q in (1.5, 3, MARGIN) else {})
    yield from few_rows(list(standard_instances(30, 3000, 6)))
    yield from few_rows(list(standard_instances(40, 20_000, 4)))
    yield from few_rows(list(drawn(gaussian, 10, 1_000_000, count=2)))

    for kind, design in HARD_DESIGNS.items():
        for q in TARGETS:
            yield compare(q, drawn(design, 300, 2000), kind)
    yield compare(1, drawn(gaussian, 500, 5000, support=50), "noiseless, 50 non-zeros")
    repeated = [(np.vstack([X, X]), np.tile(y, 2)) for X, y in drawn(gaussian, 250, 5000)]
    for q in (1, 1.5):
        yield compare(q, repeated, "every row twice", rivals={})

    for n, p in [(1000, 600), (5000, 300), (100_000, 20)]:
        tall = list(drawn(gaussian, n, p, count=2, support=p))
        yield compare(MARGIN, tall, rivals={"PIQP on the primal": peers.piqp_primal})
        yield compare(1.5, tall, rivals={"lstsq": lambda X, y: np.linalg.lstsq(X, y)[0]})
    for q in (1.5, MARGIN):
        yield refusal(q, 5000, 300)

    for q in TARGETS:  # at 500 x 5,000, cvxpy takes about a minute for each
        yield against_cvxpy(q, next(standard_instances(200, 2000)))
