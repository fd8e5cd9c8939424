"""An experiment's stored results, as users open them."""

from os import PathLike
from pathlib import Path

import xarray as xr

from fsdlib.errors import InputError, choices
from fsdlib.pipeline.store.artifacts import join_blocks, load_artifact
from fsdlib.pipeline.store.columns import MISSING
from fsdlib.pipeline.store.records import read_record


def open_results(
    experiment: str, stage: str = "bounds", *, folder: str | PathLike[str] = "."
) -> xr.Dataset:
    """One stage of the run behind `figures/<experiment>.png`, with all its replicates.

    `folder` is where the workflow ran. Results that an earlier fsdlib stored open as they are.
    """
    artifacts = read_record(experiment, Path(folder))["artifacts"]
    if stage not in artifacts:
        raise InputError(f"stage: {experiment} has no stage '{stage}'; {choices(stage, artifacts)}")
    whole = join_blocks([load_artifact(Path(folder, path)) for path in artifacts[stage]])
    return whole.drop_vars([name for name in map(str, whole.data_vars) if name.startswith(MISSING)])
