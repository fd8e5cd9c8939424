"""What a user's function may return, as a dataset."""

from typing import Any

import numpy as np
import xarray as xr

from fsdlib.components import ESTIMATES
from fsdlib.core.fits import Fit
from fsdlib.core.labelled import in_order
from fsdlib.errors import InputError


def returned_dataset(stage: str, result: Any) -> xr.Dataset:
    """A fit may return a vector of coefficients or a `Fit`, and any component a dict."""
    if stage == "fit" and isinstance(result, Fit):
        result = {"coef": result.coef, "gap": result.gap}
    elif stage == "fit" and isinstance(result, np.ndarray | list) and np.ndim(result) == 1:
        result = {"coef": result}
    if isinstance(result, dict):
        result = xr.Dataset({name: _labelled(stage, name, one) for name, one in result.items()})
    if not isinstance(result, xr.Dataset):
        shown = (
            f"an array of shape {result.shape}"
            if isinstance(result, np.ndarray)
            else f"{result!r:.60}"
        )
        vector = "a vector of coefficients, " * (stage == "fit")
        raise InputError(f"it must return {vector}a dict or an xarray Dataset, not {shown}")
    return _along_coordinates(result) if stage == "fit" else result


def _labelled(stage: str, name: str, value: Any) -> Any:
    if isinstance(value, xr.DataArray | xr.Variable | tuple) or np.ndim(value) == 0:
        return value
    if stage == "fit" and name in ("coef", "coef_variance", "dual") and np.ndim(value) == 1:
        return xr.Variable("coordinate", np.asarray(value), {"long_name": "fitted coefficient"})
    if np.size(value) == 1:
        return np.reshape(value, ())
    raise InputError(
        f"'{name}' is an array, so name its dimensions: write ('step', values), or a DataArray"
    )


def _along_coordinates(fit: xr.Dataset) -> xr.Dataset:
    """Coefficients run last along `coordinate`, counted from 1, whatever their fit called that."""
    name = next((name for name in ESTIMATES if name in fit.data_vars), None)
    if name is None:
        return fit
    ordered = in_order(name, fit[name])
    along = ordered.dims[-1]
    if along in fit.coords:
        fit = fit.sel({along: ordered[along]})
    fit = fit.rename({along: "coordinate"}) if along != "coordinate" else fit
    return fit.transpose(..., "coordinate").assign_coords(
        coordinate=np.arange(1, ordered.shape[-1] + 1)
    )
