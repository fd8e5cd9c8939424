"""What one component gives for one cell: as its contract foretells it, and as it came out."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from fsdlib.components import Part
from fsdlib.core.cells import FLAG_FAILS, UNKNOWN, UNSOLVED
from fsdlib.core.gives import OF_FIT, Gives
from fsdlib.errors import InputError
from fsdlib.pipeline.config.calls import Call
from fsdlib.pipeline.config.contracts import marker
from fsdlib.pipeline.config.returned import returned_dataset
from fsdlib.pipeline.store.columns import Column, Columns, columns_of, storable
from fsdlib.pipeline.store.stacking import Places, at_labels, stack

Supply = Callable[[str], Any]


def declared_by(call: Call) -> Gives | None:
    """What it says that it gives, with these arguments."""
    narrowed = call.component.declared.gives_with
    return call.ask(narrowed) if narrowed else call.component.gives


def foretold(call: Call, fit: Columns) -> Columns:
    """Its variables, all NaN. A dimension whose labels are not known yet has one, `UNKNOWN`."""
    component, arguments = call.component, call.every_argument
    estimate = fit.get(component.estimate or "")
    of_fit = list(estimate.labels)[:-1] if estimate else []
    known = {dim: at for column in fit.values() for dim, at in column.labels.items()}
    columns, shared = {}, {}
    for name, output in (declared_by(call) or {}).items():
        if output.only_with and arguments.get(output.only_with, fit.get(output.only_with)) is None:
            continue
        dims = [*([] if component.takes_paths else of_fit)]
        for dim in output.dims or ():
            if dim == OF_FIT:
                dims += of_fit
            elif not dim.endswith("?") or isinstance(arguments.get(dim[:-1]), list | tuple):
                dims.append(dim.rstrip("?"))
        if component.takes_paths:  # a swept argument is an axis, and no dimension of the fit
            dims = [dim for dim in dims if dim in known or dim not in component.declared.reads]
        if (key := tuple(dict.fromkeys(dims))) not in shared:
            shared[key] = {dim: _labels(call, dim, known, output.labels or {}) for dim in key}
        shape = [len(at) for at in shared[key].values()]
        columns[name] = Column(shared[key], np.broadcast_to(np.nan, shape), output.meaning)
    return columns


def _labels(call: Call, dim: str, known: Mapping[str, Any], own: Mapping[str, Any]) -> NDArray:
    """Its own, or those of the argument that the dimension is named after, or else the fit's."""
    if dim in own:
        return np.asarray(own[dim])
    if dim not in call.component.keys:
        return np.asarray(known.get(dim, [UNKNOWN]))
    given, mark = call.every_argument[dim], marker(call.component.keys[dim].annotation)
    if isinstance(mark, Part) and mark.names:
        return np.array(list(mark.names(given)))
    return np.array(list(dict.fromkeys(given)) if isinstance(given, list | tuple) else [UNKNOWN])


def given_by(call: Call, supply: Supply, fit: Columns, scalars: Mapping[str, Any]) -> Columns:
    """Call a component. `fit` is the estimator that it is of, and `scalars` the cell's labels."""
    name = call.component.estimate
    if name is None:
        return _called(call, supply)
    if name not in fit:
        raise InputError(f"it needs '{name}', and the fit gave only {', '.join(fit) or 'nothing'}")
    estimate = {one: fit[one] for one in (name, "coef_variance") if one in fit}
    path = {dim: at for dim, at in fit[name].labels.items() if dim != "coordinate"}
    if call.component.takes_paths or not path:
        return _of_estimate(call, supply, estimate, scalars)
    cells = [
        {dim: at[i].item() for (dim, at), i in zip(path.items(), index, strict=True)}
        for index in np.ndindex(*map(len, path.values()))
    ]
    places = Places(path)
    parts = [
        (cell, _of_estimate(call, supply, at_labels(estimate, cell, places), {})) for cell in cells
    ]
    return stack(parts, path, call.spec["kind"])


def _of_estimate(
    call: Call, supply: Supply, estimate: Columns, scalars: Mapping[str, Any]
) -> Columns:
    """What follows from coefficients that are not finite is NaN, and is never computed."""
    component = call.component
    main = estimate[component.estimate or ""]
    finite = np.isfinite(main.values).all(axis=-1)
    solved = Column(
        dict(list(main.labels.items())[:-1]), np.asarray((main.reasons != UNSOLVED).all(axis=-1))
    )

    def supplied(name: str) -> Any:
        if name not in (component.estimate, "coef_variance"):
            return supply(name)
        if (column := estimate.get(name)) and not finite.all():
            column = replace(column, values=np.where(finite[..., None], column.values, 0))
        return column and (
            column.as_array(scalars) if component.takes_paths else column.values.copy()
        )

    if finite.all():
        return _called(call, supplied)
    if component.takes_paths:
        holds = xr.Variable(tuple(solved.labels), finite)
        columns = {
            name: replace(
                one, values=np.where(holds.set_dims(tuple(one.labels)), one.values, np.nan)
            )
            if solved.labels.keys() <= one.labels.keys()
            else one
            for name, one in _called(call, supplied).items()
        }
    else:
        columns = {name: _without_unknown(one) for name, one in foretold(call, estimate).items()}
        if not columns and solved.values.all():
            raise InputError(
                "the fit's coefficients are not finite, and it does not report the draw as unsolved"
            )
    return {name: column.excused(solved, UNSOLVED) for name, column in columns.items()}


def _without_unknown(column: Column) -> Column:
    labels = {dim: at for dim, at in column.labels.items() if UNKNOWN not in at.tolist()}
    return Column(labels, np.full([len(at) for at in labels.values()], np.nan), column.meaning)


def _called(call: Call, supply: Supply) -> Columns:
    stage, declared = call.spec["kind"], declared_by(call)
    result = call(supply)
    columns = columns_of(result if call.component.built_in else returned_dataset(stage, result))
    if not call.component.built_in:
        columns = {name: storable(name, column) for name, column in columns.items()}
    if declared and call.component.declared.gives is not None:
        promised = {name for name, output in declared.items() if not output.only_with}
        if not promised <= columns.keys() <= declared.keys():
            raise InputError(
                f"it says that it gives {', '.join(declared)}, but gave {', '.join(columns)}"
            )
        for name in columns:
            if flag := columns.get(declared[name].where):
                columns[name] = columns[name].excused(flag, FLAG_FAILS)
    if stage == "fit" and "solved" in columns:
        columns = {name: one.excused(columns["solved"], UNSOLVED) for name, one in columns.items()}
    return columns
