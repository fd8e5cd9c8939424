"""The plots of `fsd predict`. All their curves are theory."""

from functools import partial

import numpy as np
import xarray as xr

from fsdlib.figures.layers import Colour, guide, line, points, shade
from fsdlib.figures.reports.page import Picture, log_limits


def against_t(result: xr.Dataset) -> list[Picture]:
    best = result.sel(filter=result["best_filter"].item())
    risk, end = result["risk"].values, float(result["interpolation_risk"])
    limits = log_limits(np.append(risk, end), 12, above=30 * risk[:, 0].max() or None)
    parts: dict[str, Colour] = {"risk": "black", "bias": "blue", "variance": "red"}
    return [
        Picture(
            "Predicted risk along the path",
            result,
            [
                partial(line, x="t", y="risk", by="filter"),
                partial(points, x="best_t", y="best_risk", by="filter", label="best $t$"),
                partial(guide, y=end, colour="black", label=r"$t=\infty$"),
            ],
            "excess risk",
            y_limits=limits,
            x_limits=(result["t"].values[0], result["t"].values[-1]),
        ),
        Picture(
            "Bias and variance of the best method",
            best,
            [
                partial(line, x="t", y=name, colour=colour, label=name)
                for name, colour in parts.items()
            ],
            "excess risk",
            y_limits=(limits[0] / 10, limits[1]),
        ),
    ]


def against_n(result: xr.Dataset, n: int, target: float | None) -> list[Picture]:
    tuned = result["ridge_risk"].values
    shown = np.append([tuned, result["unregularised_risk"].values], target or tuned[0])
    layers = [
        partial(line, x="n", y="ridge_risk", colour="blue", label="ridge, tuned"),
        partial(line, x="n", y="unregularised_risk", label=r"$t=\infty$", gaps=True),
        partial(guide, x=float(n), label=f"$N = {n}$"),
        *(
            [partial(guide, y=target, colour="red", dash="dotted", label="target")]
            if target
            else []
        ),
    ]
    limits = log_limits(shown, 12, above=100 * tuned.max() or None)
    return [
        Picture(
            "Predicted risk against the sample size",
            result,
            layers,
            "excess risk",
            None,
            "xy",
            limits,
        ),
        _spectrum(result),
    ]


def _spectrum(result: xr.Dataset) -> Picture:
    """Each level is a step from its first direction to its last."""
    last = result["multiplicity"].values.cumsum()
    ranks = np.column_stack([last - result["multiplicity"].values + 1, last]).ravel()
    values = result["eigenvalue"].values.repeat(2)
    shown = np.unique(np.geomspace(1, len(ranks), 2000).round().astype(int) - 1)
    data = xr.Dataset(
        {"j": ("corner", ranks[shown]), "sigma": ("corner", values[shown])}, {"corner": shown}
    )
    k = int(result["best_k"].sel(filter=result["best_filter"].item()))
    layers = [
        partial(line, x="j", y="sigma", colour="blue"),
        partial(guide, x=k + 0.5, colour="red", label=f"$k^* = {k}$"),
    ]
    limits = log_limits(values, 16)
    return Picture("The spectrum", data, layers, r"$\sigma_j$", "direction $j$", y_limits=limits)


def rate(best: xr.Dataset) -> list[Picture]:
    data = best.assign(error=best["risk"] ** 0.5)
    failing = partial(shade, x="t", unless="admissible")
    errors = [
        failing,
        partial(line, x="t", y="rate", dash="dashed", label="rate (3.6)"),
        partial(line, x="t", y="error", colour="blue", label="predicted error"),
    ]
    dimension = [failing, partial(line, x="t", y="k", colour="red", label="$k^*(t)$")]
    limits = log_limits([data["error"], data["rate"]], 8)
    return [
        Picture("The rate and the error", data, errors, "error", y_limits=limits),
        Picture(
            "The dimension of $V_J$",
            data,
            dimension,
            "directions estimated",
            y_limits=log_limits(np.append(data["k"], [1, 2]), 16),
        ),
    ]
