"""An experiment's stored results, as users open them."""

from __future__ import annotations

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
    """Open one stage of an experiment's latest run of the workflow, with all its replicates.

    A stage opens as soon as it is stored. Until then this warns, and gives the stage behind the
    published figure. Results that an earlier fsdlib stored open as they are.

    Parameters
    ----------
    experiment : str
        The experiment's name.
    stage : {"problem", "fit", "decomposition", "bounds"}
        The stage.
    folder : path
        Where the workflow ran.

    Returns
    -------
    Dataset
        The stage's variables, over their own dimensions, those of the sweep and `replicate`.

    Raises
    ------
    InputError
        If the experiment has not run there, or has no such stage.
    fsdlib.errors.ArtifactError
        If its result is unfinished or damaged.

    Examples
    --------
    This opens what `fsd run error_split` stored. In a folder where nothing has run, it says so:

    >>> try:
    ...     parts = fsd.open_results("error_split", "decomposition", folder="new")
    ... except fsd.InputError as error:
    ...     print(error)
    experiment 'error_split' has no results in new/data: run the workflow first
    """
    top = Path(folder).expanduser()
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
