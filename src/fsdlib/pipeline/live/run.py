"""Running one experiment in this process, through the code of the workflow's jobs."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import scipy.linalg  # noqa: F401  (its BLAS must be loaded before its threads can be limited)
import xarray as xr
from threadpoolctl import threadpool_limits

from fsdlib.core.progress import progress_bar
from fsdlib.errors import InputError, choices
from fsdlib.pipeline.config.loading import read_settings, read_yaml, retyped
from fsdlib.pipeline.config.mistakes import in_file
from fsdlib.pipeline.config.models import Settings
from fsdlib.pipeline.config.validation import validated
from fsdlib.pipeline.execute.stage import compute_stage, config_of
from fsdlib.pipeline.live.functions import Functions
from fsdlib.pipeline.live.result import ExperimentResult
from fsdlib.pipeline.plan import resources
from fsdlib.pipeline.plan.build import experiment_requests
from fsdlib.pipeline.store.artifacts import provenance
from fsdlib.pipeline.store.columns import Columns
from fsdlib.pipeline.store.layout import Request, known_experiments

UNNAMED = "experiment"


def run_experiment(
    experiment: str | PathLike[str] | Mapping[str, Any],
    *,
    overrides: Mapping[str, Any] | None = None,
    seed: int | None = None,
    size: Literal["quick", "default", "full"] | None = None,
    replicates: int | None = None,
    progress: bool = True,
) -> ExperimentResult:
    """Run an experiment here and now, with the workflow's numbers. Nothing is written.

    Parameters
    ----------
    experiment : str, path or dict
        The name of one of this folder's experiments or of a built-in one, the path of a YAML file,
        or a dict with the same keys. In a dict, a function may stand wherever `module:function`
        may, and an array wherever a list may.
    overrides : dict, optional
        New values by dotted path, as in `{"problem.n": 50}`.
    seed : int, optional
        The seed of all draws. This and the next two are as in `config/config.yaml`, which gives
        those that are left out if this folder has one.
    size : {"quick", "default", "full"}, optional
        Which of the experiment's sizes to run.
    replicates : int, optional
        The number of samples drawn for each cell.
    progress : bool
        Show a bar in a terminal or a notebook, once a stage has taken a second.

    Returns
    -------
    ExperimentResult
        `result["decomposition"]` is a stage's dataset, `result.checks` a table, and `result.plot()`
        the figure.

    Examples
    --------
    >>> result = fsd.run_experiment("error_split", size="quick", overrides={"replicates": 3})
    >>> result["decomposition"].risk.sizes["replicate"]
    3
    """
    functions = Functions()
    name, origin, written = _read(experiment)
    with in_file("run_experiment"):
        given = {"seed": seed, "size": size, "replicates": replicates, "overrides": overrides}
        shared = {key: one for key, one in read_settings().items() if key in Settings.model_fields}
        saved = (shared.get("overrides") or {}).get(name, {})
        given = functions.plain({key: one for key, one in given.items() if one is not None})
        if not isinstance(changes := given.pop("overrides", {}), dict):
            raise InputError("overrides must be a dict, as in {'problem.n': 50}")
        given["overrides"] = {name or UNNAMED: saved | changes}
        settings = validated(Settings, retyped(shared | given))
    with functions.findable(), threadpool_limits(1):
        with in_file(origin):
            planned = experiment_requests(name or UNNAMED, functions.plain(written), settings)
        requests = json.loads(json.dumps(planned))  # as a job would read them
        figure = requests.pop("figure")
        _refuse_too_large(requests, figure["replicates"], settings)
        stages = _computed(requests, range(figure["replicates"]), progress)
        return ExperimentResult(figure, stages, functions)


def _read(experiment: Any) -> tuple[str, str, Mapping[str, Any]]:
    """Its name, if this folder knows it by one, what a message calls it, and its content."""
    if isinstance(experiment, Mapping):
        return "", UNNAMED, {"claim": ""} | dict(experiment)
    if not isinstance(experiment, str | PathLike):
        kind = type(experiment).__name__
        raise InputError(f"experiment must be a name, a path or a dict, not a {kind}")
    known, path = known_experiments(), Path(experiment).expanduser()
    if experiment not in known and not (path.suffix or path.is_file() or len(path.parts) > 1):
        raise InputError(f"there is no experiment '{experiment}': {choices(experiment, known)}")
    path = known.get(experiment, path)  # type: ignore[arg-type]
    with in_file(path):
        written = read_yaml(path)
    # A file elsewhere must not take the saved overrides of its namesake here.
    is_known = path.stem in known and path.samefile(known[path.stem])
    return path.stem if is_known else "", str(path), written


def _refuse_too_large(requests: Mapping[str, Request], count: int, settings: Settings) -> None:
    needed = max(resources.memory_mb(one["cost"], count) for one in requests.values())
    if needed > (limit := settings.max_memory_mb or resources.machine_mb()):
        raise InputError(
            f"this needs about {needed:,} MB of memory, and the limit is {limit:,.0f} MB: lower "
            "replicates, problem.n or the dimension, or run it in blocks with `fsd run`"
        )


def _computed(
    requests: Mapping[str, Request], replicates: range, progress: bool
) -> dict[str, xr.Dataset]:
    stages: dict[str, xr.Dataset] = {}

    def obtain(piece: tuple[int, int | None], compute: Callable[[], Columns]) -> Columns:
        columns = compute()
        bar.update(piece[1] is not None)
        return columns

    for stage, request in requests.items():
        total = len(request["cells"]) * len(replicates)
        with progress_bar(stage, total, "draws", progress) as bar:
            table = compute_stage(requests, stage, replicates, stages.__getitem__, obtain)
        so_far = {one: requests[one] for one in (*stages, stage)}
        stages[stage] = table.assign_attrs(provenance(config_of(so_far)))
    return stages
