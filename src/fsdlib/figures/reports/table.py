"""The plots of `fsd analyze`."""

from functools import partial

import numpy as np
import xarray as xr

from fsdlib.figures.layers import Colour, band, guide, line, points, scatter
from fsdlib.figures.reports.page import Layer, Picture, log_limits

DIFFERENCES = ("difference", "difference_se")
PARTS: tuple[tuple[str, Colour, str], ...] = (
    ("risk", "black", "total"),
    ("estimation_risk", "blue", "on $V_J$"),
    ("free_risk", "red", "on $V_{J^c}$"),
)


def _with_band(name: str) -> list[Layer]:
    return [
        partial(band, x="t", y=f"{name} - {name}_se", to=f"{name} + {name}_se", by="filter"),
        partial(line, x="t", y=name, by="filter"),
    ]


def held_out(result: xr.Dataset) -> list[Picture]:
    data = result.isel(t=np.isfinite(result["t"].values))
    mean, least = float(result["mean_cv_risk"]), float(result["best_cv_risk"].min())
    end = float(result["interpolation_cv_risk"])
    ceiling = max(1.3 * mean, min(1.2 * end, 10 * mean))
    # The second panel zooms in on the values of t at which some method is nearly the best.
    spread = float(result["best_cv_risk_se"].min())
    reach = max(2 * spread, 1.5 * float(result["best_difference"].max()), 1e-12 * mean)
    near = data["t"].values[(data["difference"] <= reach).any("filter").values]
    near = near if len(near) else data["t"].values
    end_name = "interpolation" if result["interpolates"] else "least squares"
    return [
        Picture(
            "Held-out error along the path",
            data,
            [
                *_with_band("cv_risk"),
                partial(guide, y=mean, dash="dotted", label="the mean"),
                partial(guide, y=end, colour="black", label=end_name),
            ],
            "mean squared error",
            y_limits=log_limits([max(least - spread, least / 2), ceiling], 8),
        ),
        Picture(
            "Paired difference from the best",
            data.assign({name: data[name] / mean * 100 for name in DIFFERENCES}),
            [*_with_band("difference"), partial(guide, y=0.0)],
            "% of the target's variance",
            log="x",
            y_limits=(-30 * reach / mean, 100 * reach / mean),
            x_limits=(near.min() / 2, near.max() * 2),
        ),
    ]


def spectrum(result: xr.Dataset, rows: int) -> list[Picture]:
    k, energy = int(result["k"]), result["target_energy"]
    cut = [partial(guide, x=k + 0.5, colour="red", label=f"$k^* = {k}$")]
    variance = float(result["target_variance"])
    noise = float(result["best_cv_risk"].min()) / rows / variance
    data = result.assign(
        share=energy / variance, total=(energy / variance).cumsum("direction", skipna=False)
    )
    x_label = "direction $j$, by decreasing eigenvalue"
    return [
        Picture(
            "The sample's spectrum",
            data,
            [partial(scatter, x="direction", y="sample_eigenvalue", colour="blue"), *cut],
            "sample eigenvalue",
            x_label,
        ),
        Picture(
            "The target along it",
            data,
            [
                partial(scatter, x="direction", y="share", colour="blue", label="on direction $j$"),
                partial(line, x="direction", y="total", label="up to $j$"),
                partial(guide, y=noise, dash="dotted", colour="black", label="typical noise"),
                *cut,
            ],
            "share of the target's variance",
            x_label,
            y_limits=log_limits([1, noise / 30], 8),
        ),
    ]


def learning(result: xr.Dataset) -> list[Picture]:
    mean = float(result["mean_cv_risk"])
    unseen = result[["unseen_risk", "unseen_interpolation"]].mean("replicate").to_dataarray()
    split = [
        partial(draw, x="n", y=f"{kind}_{part}", colour=colour, label=label)
        for part, colour, label in PARTS
        for draw, kind in ((line, "predicted"), (points, "table"))
    ]
    measured = result[[f"table_{part[0]}" for part in PARTS]].mean("replicate").to_dataarray()
    predicted = result[[f"predicted_{part[0]}" for part in PARTS]].to_dataarray()
    curves: tuple[tuple[str, Colour, str], ...] = (
        ("unseen_risk", "blue", "ridge, tuned"),
        ("unseen_interpolation", "black", r"$t=\infty$"),
    )
    return [
        Picture(
            "Error on the rows not drawn",
            result,
            [
                *(
                    partial(points, x="n", y=y, colour=c, label=s, joined=True)
                    for y, c, s in curves
                ),
                partial(guide, y=mean, dash="dotted", label="the mean"),
            ],
            "mean squared error",
            y_limits=log_limits([*np.ravel(unseen), mean], 10, above=100 * mean),
        ),
        Picture(
            "The split, with the table as population",
            result,
            split,
            "excess risk over the table",
            y_limits=log_limits([measured, predicted], 6),
        ),
    ]
