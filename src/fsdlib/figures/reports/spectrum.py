"""The plots of `fsd predict`. All their curves are theory."""

from functools import partial
from typing import Any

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
            "The risk against t",
            "On the left a method is too cautious, and on the right it fits noise. The dashed line "
            "is the risk with no regularisation.",
            result,
            [
                partial(line, x="t", y="risk", by="filter"),
                partial(points, x="best_t", y="best_risk", by="filter", label="best $t$"),
                partial(guide, y=end, colour="black", label="no regularisation"),
            ],
            "excess risk",
            y_limits=limits,
            x_limits=(result["t"].values[0], result["t"].values[-1]),
        ),
        Picture(
            "Bias and variance of the best method",
            "The risk is their sum, so the best t balances the two.",
            best,
            [
                partial(line, x="t", y=name, colour=colour, label=name)
                for name, colour in parts.items()
            ],
            "excess risk",
            y_limits=(limits[0] / 10, limits[1]),
        ),
    ]


def against_n(best: xr.Dataset, n: int, target: float | None) -> list[Picture]:
    risk, tested = best["winner_risk"], best["winner_validated"]
    name = str(best["filter"].item()).replace("_", " ")
    data = xr.Dataset({"risk": risk, "tested": risk.where(tested)})
    layers = [
        partial(
            line,
            x="size",
            y="risk",
            colour="blue",
            dash="dotted",
            label="" if tested.all() else "not validated",
        ),
        partial(line, x="size", y="tested", colour="blue", label=f"{name}, tuned", gaps=True),
        partial(guide, x=float(n), label=f"given, $n$ = {n:,}"),
    ]
    if target:
        layers.append(partial(guide, y=target, colour="black", dash="dotted", label="target"))
        if np.isfinite(needed := float(best["target_n"])):
            layers.append(
                partial(guide, x=needed, colour="red", label=f"needed, $n$ = {needed:,.0f}")
            )
    return [
        Picture(
            "The risk against the sample size",
            "The best method's mean excess risk, with t chosen afresh for each size.",
            data,
            layers,
            "excess risk",
            "sample size $n$",
            y_limits=log_limits([*risk.values, target or risk.values[0]], 12),
        )
    ]


def overfitting(result: xr.Dataset, n: int) -> list[Picture]:
    tuned = result["ridge_risk"].values
    layers: list[Any] = []
    for name, label, curve in (
        ("ridge", "ridge, tuned", partial(line, x="n", gaps=True, colour="blue")),
        ("unregularised", "no regularisation", partial(line, x="n", gaps=True)),
    ):
        risk, tested = result[f"{name}_risk"], result[f"{name}_validated"] == 1
        result = result.assign({f"{name}_tested": risk.where(tested)})
        if not tested.all():
            remark = f"{label}: not validated"
            layers.append(partial(curve, y=f"{name}_risk", dash="dotted", label=remark))
        layers.append(partial(curve, y=f"{name}_tested", label=label))
    layers.append(partial(guide, x=float(n), label=f"given, $n$ = {n:,}"))
    shown = [tuned, result["unregularised_risk"].values]
    return [
        Picture(
            "With and without regularisation",
            "Overfitting is benign where the black curve keeps falling, tempered where it levels "
            "off, and catastrophic where it rises. It peaks where n is the number of eigenvalues.",
            result,
            layers,
            "excess risk",
            "sample size $n$",
            y_limits=log_limits(shown, 12, above=100 * tuned.max() or None),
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
        partial(guide, x=k + 0.5, colour="red", label=f"{k:,} learnt"),
    ]
    limits = log_limits(values, 16)
    caption = "The best method learns the signal left of the line. A long tail absorbs the noise."
    return Picture(
        "The eigenvalues", caption, data, layers, "eigenvalue", "direction", y_limits=limits
    )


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
        Picture(
            "The rate and the error",
            "Where the hypotheses hold, the two should run parallel.",
            data,
            errors,
            "error",
            y_limits=limits,
        ),
        Picture(
            "The directions learnt",
            "k* counts the eigenvalues above 1/(2t). The thesis calls their span V_J.",
            data,
            dimension,
            "directions estimated",
            y_limits=log_limits(np.append(data["k"], [1, 2]), 16),
        ),
    ]
