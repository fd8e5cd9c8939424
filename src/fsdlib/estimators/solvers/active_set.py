"""min |v|_2 subject to A v >= m, by finding the support vectors."""

import numpy as np
from scipy.linalg import lstsq
from scipy.optimize import nnls

from fsdlib.errors import InfeasibleError
from fsdlib.estimators.solvers.certificate import Candidates, Constraints, norm
from fsdlib.estimators.solvers.normal_equations import Cholesky


def block_pivoting(constraints: Constraints) -> Candidates:
    m, scales = constraints.target, constraints.scales
    gram = constraints.X @ constraints.X.T * scales * scales[:, None]
    support = m > 0
    for _ in range(30):
        dual = np.zeros(len(m))
        dual[support] = Cholesky(gram[support][:, support]).solve(m[support])
        wrong = np.where(support, dual < 0, gram @ dual < m - 1e-12)
        if not wrong.any():
            yield constraints.combine(dual), dual
            return
        support ^= wrong


def least_distance(constraints: Constraints, refusal: str) -> Candidates:
    A, m = constraints.matrix(), constraints.target
    u = nnls(np.vstack([A.T, m / m.max()]), np.r_[np.zeros(A.shape[1]), 1], maxiter=30 * len(m))[0]
    if norm(u @ A) < 1e-12 * norm(u):
        raise InfeasibleError(refusal)
    coef, dual = lstsq(A[u > 0], m[u > 0])[0], np.zeros(len(m))
    dual[u > 0] = lstsq(A[u > 0].T, coef)[0]
    yield coef, dual
