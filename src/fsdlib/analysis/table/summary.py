"""summary.json of a table."""

from typing import Any

import xarray as xr

from fsdlib.analysis.table.answer import explained
from fsdlib.analysis.table.compute import Study
from fsdlib.learners.forecast.curve import CURVE, NEEDED, QUOTED


def summary_of(study: Study) -> dict[str, Any]:
    table, result, how, kernel = study.table, study.result, study.validation, study.model.kernel

    def errors(data: xr.Dataset, prefix: str) -> dict[str, Any]:
        keys = ("cv_risk", "cv_risk_se", "difference", "difference_se")
        return {key: data[f"{prefix}_{key}"] for key in keys}

    def tuned(one: xr.Dataset, prefix: str) -> dict[str, Any]:
        setting = {key: one[f"best_{key}"] for key in ("t", "components", "scale")}
        alpha = len(table.y) / one["best_t"] if one["filter"] == "ridge" else None
        return {"filter": one["filter"], **setting, "alpha": alpha} | errors(one, prefix)

    best = tuned(study.best, "best")
    if not table.classes:
        best |= {"rmse": result["best_cv_risk"] ** 0.5, "r2": explained(result)}
    margin = None
    if "margin" in result:
        margin = {key: result[key] for key in ("separable", "margin", "support_vectors")}
        margin["margin_error"] = result["margin_cv_risk"]
        margin["margin_error_se"] = result["margin_cv_risk_se"]
    forecast = None
    if not study.no_forecast:
        sizes = result.sel(n=[factor * len(table.y) for factor in QUOTED])
        keys = ["n", *CURVE, *(key for key in NEEDED if key in result)]
        forecast = {key: sizes[key].values.tolist() for key in keys}
    return {
        "n_rows": len(table.y),
        "n_features": table.X.shape[1],
        "target": table.target,
        "task": "classification" if table.classes else "regression",
        "classes": table.classes or None,
        "best": best,
        "kernel": kernel and vars(kernel),
        "learns": study.learns,
        "validation": {
            "folds": len(how.plan.scored),
            "groups": how.group_count,
            "group_columns": list(table.identifiers),
            "near_copies": how.near_copies,
            "order": table.order,
        },
        "forecast": forecast,
        "no_forecast": study.no_forecast or None,
        "filters": [tuned(result.sel(filter=name), "tuned") for name in result["filter"].values],
        "interpolation": {"interpolates": result["interpolates"]} | errors(result, "interpolation"),
        "mean": errors(result, "mean"),
        "k": result["k"],
        "max_margin": margin,
    }
