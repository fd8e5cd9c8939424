"""The plots of `fsd analyze`. No name of the user's is drawn, so none can be cut or misread."""

from functools import partial

import numpy as np
import xarray as xr

from fsdlib.figures.layers import band, guide, line, scatter
from fsdlib.figures.reports.page import Picture, log_limits

MOST_POINTS = 3000


def held_out(result: xr.Dataset) -> list[Picture]:
    data = result[["measured", "predicted"]].isel(
        row=slice(None, None, -(-result.sizes["row"] // MOST_POINTS))
    )
    low, high = float(data["measured"].min()), float(data["measured"].max())
    span = high - low or abs(high) or 1.0
    # Ticks stay short if a far origin and a large or small unit go into the label.
    shift = float(f"{low:.6g}") if abs(low) > 100 * span else 0.0
    power = 0 if 0.5 < span < 1000 else int(np.floor(np.log10(span)))
    unit = f", less {shift:g}" * bool(shift) + f" ($\\times 10^{{{power}}}$)" * bool(power)
    data = (data - shift) / 10.0**power
    ends = (np.array([low - span / 8, high + span / 8]) - shift) / 10.0**power
    outside = int(((data["predicted"] < ends[0]) | (data["predicted"] > ends[1])).sum())
    data = data.assign(ends=("end", ends)).assign_coords(end=[0, 1])
    return [
        Picture(
            "Predicted against measured",
            "Each point is a row, predicted by a model that never saw it. A perfect one would "
            "lie on the line." + f" Points beyond the frame: {outside:,}." * bool(outside),
            data,
            [
                partial(line, x="ends", y="ends", colour="grey", dash="dashed"),
                partial(scatter, x="measured", y="predicted", colour="blue"),
            ],
            f"predicted{unit}",
            f"measured{unit}",
            log="",
            y_limits=(ends[0], ends[1]),
            x_limits=(ends[0], ends[1]),
        )
    ]


def forecast(result: xr.Dataset, power: float) -> list[Picture]:
    """`power` turns a ratio of squared errors into one of the errors that the report quotes."""
    data = 100 * result[["ratio", "ratio_low", "ratio_high"]] ** power
    return [
        Picture(
            "The error with more rows",
            "The line is the forecast, and the band its 90% interval. Today's error is 100%.",
            data,
            [
                partial(band, x="n", y="ratio_low", to="ratio_high", colour="blue"),
                partial(line, x="n", y="ratio", colour="blue"),
            ],
            "% of today's error",
            "rows",
            log="",
            y_limits=(0, 105),
        )
    ]


def tuning(result: xr.Dataset) -> list[Picture]:
    relative = 100 * result["tuning_risk"] / result["target_variance"]
    data = xr.Dataset(
        {"setting": result["setting"], "error": relative.where(np.isfinite(result["setting"]))}
    )
    least = max(float(relative.min()), 1e-3)
    counted = np.isfinite(result["best_components"].values)
    # With t in units of the top eigenvalue, curves of either scaling share one axis.
    data["setting"] = data["setting"] * result["top_eigenvalue"].where(~counted, 1)
    data["filter"] = ["PLS" if name == "pls" else name for name in data["filter"].values.tolist()]
    return [
        Picture(
            title,
            f"The held-out squared error by which the setting was chosen. {reading}",
            data.isel(filter=shown),
            [partial(line, x="setting", y="error", by="filter")],
            "% of the target's variance",
            x_label,
            y_limits=log_limits([least, max(130, 2 * least)], 6),
        )
        for shown, title, x_label, reading in (
            (
                ~counted,
                "How much to regularise",
                r"$t\,\times$ top eigenvalue (right: less regularised)",
                "On the left the model is too simple; a rise on the right is fitted noise.",
            ),
            (counted, "How many components", "components", "Too many components fit noise."),
        )
        if shown.any()
    ]


def spectrum(result: xr.Dataset) -> list[Picture]:
    share = 100 * result["target_energy"] / result["target_variance"]
    data = xr.Dataset(
        {
            "features": 100 * result["sample_eigenvalue"] / result["sample_eigenvalue"].sum(),
            "target": share,
            "fitted": 100 * result["fitted_share"],
        }
    )
    x_label = "direction, from most to least variation"
    return [
        Picture(
            "Where the features and the target vary",
            "The share of each along every direction. Noise spreads evenly, so only the target's "
            "points that stand above the rest are signal.",
            data,
            [
                partial(line, x="direction", y="features", label="features"),
                partial(scatter, x="direction", y="target", colour="blue", label="target"),
            ],
            "% of the variance",
            x_label,
            y_limits=log_limits([data["features"], data["target"]], 6),
        ),
        Picture(
            "How much of each direction is fitted",
            "At 100% the model follows the data along a direction, and at 0% it ignores it. The "
            "dotted line is at a third.",
            data,
            [
                partial(guide, y=100 / 3, dash="dotted"),
                partial(scatter, x="direction", y="fitted", colour="blue"),
            ],
            "% fitted",
            x_label,
            log="x",
        ),
    ]
