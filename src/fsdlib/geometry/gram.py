"""The spectrum of the sample covariance."""

import numpy as np
import xarray as xr

from fsdlib.components import NonNegative, component
from fsdlib.core.arrays import Array
from fsdlib.core.labelled import dataset, variable
from fsdlib.core.linalg import factorize


@component("decomposition")
def gram_spectrum(X: Array, shift: NonNegative = 0.0) -> xr.Dataset:
    """The top min(n, p) eigenvalues of X'X/n + shift I."""
    found = np.sort(factorize(X, np.inf).eigenvalues)[::-1]
    values = np.pad(found, (0, min(X.shape) - len(found))) + shift
    return dataset(
        {"sample_eigenvalue": variable(values, "eigenvalue of X'X/n + shift I", "rank")},
        rank=np.arange(1, len(values) + 1),
    )
