"""The quantities that define feature learning (Shang, Definition 16)."""

from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from fsdlib.components import Count, Grid, Index, component
from fsdlib.core.arrays import Array, finite_array, tuning_grid, whole
from fsdlib.core.gives import Gives
from fsdlib.core.labelled import coordinate
from fsdlib.estimators.network import Network, stored_networks
from fsdlib.estimators.spectral import spectral_path
from fsdlib.problems.base import Problem
from fsdlib.problems.features import ConjugateKernelProblem

FEATURES = Gives("t", latent_risk="ridge to the oracle", latent_distance="network to ridge")
FEATURES |= Gives(
    approximation_risk="f* to the oracle",
    unaligned_energy="oracle beyond k",
    network_risk="network to f*",
)
FEATURES |= Gives("top", tail_energy="oracle beyond top")


def feature_learning(
    problem: Problem,
    network: Network,
    X: ArrayLike,
    y: ArrayLike,
    t: Grid,
    k: int | None = None,
    points: int = 20_000,
    seed: Any = 0,
) -> xr.Dataset:
    """Definition 16 for a network trained on (X, y), as squared L2 norms on fresh points.

    H_fea is the RKHS of the conjugate kernel, and the latent estimator is ridge on the features
    at each t. Where training has converged, the network is that estimator at t = 1/weight_decay.
    Items 1 to 4 are `latent_risk`, `latent_distance`, `approximation_risk` and `unaligned_energy`,
    which is taken beyond the top k eigenfunctions. By default k is the dimension of the input.
    """
    X, t = finite_array("X", X, ndim=2), tuning_grid(t)
    k = X.shape[1] if k is None else whole("k", k, least=0)
    latent = spectral_path(network.features(X), y, "ridge", t=t)
    learnt = ConjugateKernelProblem(problem, network.features, points, seed)
    modes, top = learnt.modes, np.arange(learnt.p + 1)

    def squared(coef: Array) -> Array:
        return np.sum(learnt.root(coef) ** 2, axis=-1)

    risk = squared(network.coef - learnt.coef) + learnt.residual
    return FEATURES.dataset(
        {"t": t, "top": top},
        latent_risk=squared(latent - learnt.coef),
        latent_distance=squared(latent - network.coef),
        approximation_risk=learnt.residual,
        unaligned_energy=modes.tail_sum(modes.energy, k),
        network_risk=risk,
        tail_energy=modes.tail_sum(modes.energy, top),
    )


@component(
    "decomposition",
    gives=FEATURES.along("steps *"),
    reads=["inner"],
)
def learnt_features(
    problem: Problem,
    fit: xr.Dataset,
    X: Array,
    y: Array,
    rng: np.random.Generator,
    t: Grid,
    k: Index | None = None,
    points: Count = 20_000,
) -> xr.Dataset:
    """Definition 16 for each stored network, all measured on the same fresh points."""
    seed = rng.integers(2**63)
    each = [
        feature_learning(problem, net, X, y, t, k, points, seed) for net in stored_networks(fit)
    ]
    return xr.concat(each, "steps").assign_coords(steps=coordinate("steps", fit["steps"].values))
