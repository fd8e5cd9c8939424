"""Minimum l_1 norm."""

import numpy as np
from scipy.optimize import linprog

from fsdlib.arrays import Array
from fsdlib.estimators.solvers.certificate import Candidates


def basis_pursuit(A: Array, y: Array) -> Candidates:
    n, p = A.shape
    scale = np.abs(y).max()
    kept = np.argsort(-np.abs(y @ A))[: 4 * n]
    for _ in range(100):
        result = linprog(
            np.ones(2 * len(kept)), A_eq=np.c_[A[:, kept], -A[:, kept]], b_eq=y / scale
        )
        if not result.success:
            return
        coef = np.zeros(p)
        coef[kept] = scale * np.subtract(*result.x.reshape(2, -1))
        yield coef, result.eqlin.marginals
        kept = np.union1d(kept, np.argsort(-np.abs(result.eqlin.marginals @ A))[: 3 * n])
