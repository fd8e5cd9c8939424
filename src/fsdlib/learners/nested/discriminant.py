"""From a regression on the classes' indicators to linear discriminant analysis.

Taking the largest fitted indicator can hide a class that lies between two others. The fitted
values span the discriminants, though, so a small matrix turns the one into the other.
"""

import numpy as np

from fsdlib.core.arrays import Array
from fsdlib.learners.training import Training

# An interpolant separates the training classes perfectly, which would divide by 0.
MOST_SEPARATION = 0.99


def discriminant(training: Training, weights: Array) -> tuple[Array, Array]:
    """A and b such that the likeliest class has the largest (fitted - shares) @ A + b."""
    shares = training.label_mean
    root = np.sqrt(np.where(shares > 0, shares, np.inf))
    overlap = training.components @ (weights * training.reach).T / training.n / np.outer(root, root)
    separation, axes = np.linalg.eigh((overlap + overlap.T) / 2)
    separation = np.clip(separation, 0, MOST_SEPARATION)
    axes = axes / root[:, None]
    priors = np.log(shares, where=shares > 0, out=np.full_like(shares, -np.inf))
    return (axes / (1 - separation)) @ axes.T, priors - axes**2 @ (
        separation / (1 - separation)
    ) / 2
