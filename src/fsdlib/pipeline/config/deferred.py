"""A stage's component as the argument of another, which calls it on problems of its own."""

from functools import lru_cache
from typing import Any

import xarray as xr

from fsdlib.errors import InputError
from fsdlib.pipeline.config.arguments import Resolver, load, words_in
from fsdlib.pipeline.config.calls import Call
from fsdlib.pipeline.config.returned import returned_dataset


class Deferred:
    """A function of a problem and n. The n and p in its expressions are those of each call."""

    def __init__(self, stage: str, written: Any, scope: Any) -> None:
        self.stage, self.written, self.scope = stage, written, scope
        self._names_p, self._call = "p" in words_in(written), lru_cache(64)(self._resolved)
        use = written if isinstance(written, str) else written["use"]
        if load(stage, use).per_draw:
            raise InputError(f"{use} needs a sample, and here it gets only a problem and n")

    def _resolved(self, n: int, p: int | None) -> Call:
        resolver, sizes = Resolver(), {"n": n} | ({} if p is None else {"p": p})
        spec = resolver.resolve(self.stage, self.written, self.scope | sizes)
        return Call(spec, resolver.targets)

    def __call__(self, problem: Any, n: int) -> xr.Dataset:
        call = self._call(n, problem.p if self._names_p else None)
        given = {"problem": problem, "n": n}
        result = call(lambda name: given[name] if name in given else call.subspace(problem, n))
        return returned_dataset(self.stage, result)
