"""A table taken as a population, so that a risk and its split are known exactly."""

import numpy as np

from fsdlib.core.arrays import Array
from fsdlib.problems.base import Draw
from fsdlib.problems.linear import LinearProblem


class Pool(LinearProblem):
    """The uniform law on a table's centred rows, written in the eigenbasis of their covariance.

    The signal is least squares on all rows and the noise is its residual, which is uncorrelated
    with the features but not independent of them. So the risk of a fit is its mean squared error
    over the table, less that of least squares. `directions` are the left singular vectors.
    """

    def __init__(self, directions: Array, eigenvalues: Array, y: Array) -> None:
        order = np.argsort(-eigenvalues)
        directions, lengths = directions[:, order], np.sqrt(len(y) * eigenvalues[order])
        self.X, self.y = directions * lengths, y - y.mean()
        signal = self.y @ directions / lengths
        super().__init__(eigenvalues[order], signal, float(np.std(self.y - self.X @ signal)))
        self.design = self._features

    def _features(self, rng: np.random.Generator, shape: int | tuple[int, ...]) -> Array:
        """The law of the whitened rows, which tells the predictor that they are not Gaussian."""
        return rng.choice(self.X / self.X.std(axis=0), np.atleast_1d(shape)[0])

    def draw(self, n: int, rng: np.random.Generator) -> Draw:
        rows = rng.integers(len(self.y), size=n)
        return Draw(self.X[rows], self.y[rows])
