"""Importing this does once, in the server, what the libraries would do in every job."""

import xarray as xr

from fsdlib.figures.page import warm_up
from fsdlib.pipeline.execute import ledger, publish, stage, summary  # noqa: F401

xr.backends.list_engines()
xr.Dataset({"first": ("use", [1.0])}, {"use": [0]}).load()
warm_up()
