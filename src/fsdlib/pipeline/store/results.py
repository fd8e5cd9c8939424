"""An experiment's stored results, as users open them."""

import warnings
from os import PathLike
from pathlib import Path

import xarray as xr

from fsdlib.errors import ArtifactError, InputError, choices
from fsdlib.pipeline.store.artifacts import join_blocks, load_artifact
from fsdlib.pipeline.store.columns import for_users
from fsdlib.pipeline.store.layout import unpublished_path
from fsdlib.pipeline.store.records import peek, published, read_record


def open_results(
    experiment: str, stage: str = "bounds", *, folder: str | PathLike[str] = "."
) -> xr.Dataset:
    """One stage of an experiment's latest run, with all its replicates.

    A stage opens as soon as it is stored. Until then this warns, and gives the stage behind the
    published figure. `folder` is where the workflow ran. Results that an earlier fsdlib stored
    open as they are.
    """
    top = Path(folder)
    artifacts = latest = peek(top / unpublished_path(experiment))
    is_behind = stage in latest and not all((top / path).exists() for path in latest[stage])
    if is_behind:
        cause = f"the latest run of {experiment} has not stored its {stage} stage"
        if experiment not in published(top):
            raise ArtifactError(f"{cause}: let the workflow finish it")
        warnings.warn(f"{cause}, so these are the published figure's results", stacklevel=2)
    if is_behind or not latest:
        artifacts = read_record(experiment, top)["artifacts"]
    if stage not in artifacts:
        raise InputError(f"stage: {experiment} has no stage '{stage}'; {choices(stage, artifacts)}")
    return for_users(join_blocks([load_artifact(top / path) for path in artifacts[stage]]))
