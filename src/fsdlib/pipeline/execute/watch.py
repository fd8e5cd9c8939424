"""Noticing which local code and files a user's component really reads."""

import os
import site
import sys
import sysconfig
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any

from fsdlib.errors import ArtifactError
from fsdlib.pipeline.store.digests import fingerprint
from fsdlib.pipeline.store.layout import PACKAGE, SCRATCH
from fsdlib.pipeline.store.uses import PATTERN, Uses, name_of, path_of

SYSTEM = ("/dev", "/etc", "/proc", "/run", "/sys", "/usr", "/System", "/Library")
# Python's audit events that name a file, and which of their arguments does.
_EVENTS = {"open": 0, "exec": 0, "import": 1, "ctypes.dlopen": 0, "os.remove": 0, "os.rename": 1}

_watches: list["Watch"] = []
# Taking a fingerprint opens the file too.
_busy = ContextVar("busy", default=False)


class Watch:
    """The files read so far, apart from libraries, the `known` and those that were written."""

    def __init__(self, known: Collection[str]) -> None:
        self._here = Path.cwd()
        self._read: Uses = {}
        self._ignored = {self._here / path for path in known}

    def uses(self) -> Uses:
        for name, known in dict(self._read).items():
            if fingerprint(path_of(name)) != known:
                raise ArtifactError(f"{name} changed during the run: start the run again")
        return dict(self._read)

    def note(self, path: Path, is_written: bool) -> None:
        if is_written:
            self._read.pop(name_of(path, self._here), None)
        elif path not in self._ignored and self._is_local(path):
            is_plain = path.is_file() or not path.exists()  # a pipe can be read only once
            self._read |= {name_of(path, self._here): fingerprint(path)} if is_plain else {}
        self._ignored.add(path)

    def _is_local(self, path: Path) -> bool:
        if path.is_relative_to(PACKAGE):
            return path.suffix == ".py" and not path.is_relative_to(PACKAGE / "pipeline")
        if "__pycache__" in path.parts or any(map(path.is_relative_to, _libraries())):
            return False
        if path.is_relative_to(self._here):
            return not (path.is_relative_to(self._here / SCRATCH) or path.match(PATTERN))
        # Libraries keep their settings and caches in hidden folders.
        apart = path.relative_to(os.path.commonpath([path, self._here]))
        is_hidden = any(part.startswith(".") for part in apart.parts)
        return not is_hidden and not any(map(path.is_relative_to, SYSTEM))


@cache
def _libraries() -> set[str]:
    standard = [sysconfig.get_path(kind) for kind in ("stdlib", "platstdlib", "purelib", "platlib")]
    return {*standard, *site.getsitepackages(), site.getusersitepackages()}


def _hear(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in _EVENTS or not _watches or _busy.get():
        return
    name, is_written = arguments[_EVENTS[event]], event.startswith("os.")
    if event == "open":
        is_written = bool(arguments[2] & (os.O_WRONLY | os.O_RDWR))
    elif event == "exec":  # a module may be run from its bytecode, without opening its source
        name = getattr(name, "co_filename", None)
    if isinstance(name, str | bytes | os.PathLike) and not str(name).startswith("<"):
        token = _busy.set(True)
        try:
            _watches[-1].note(Path(os.path.abspath(os.fsdecode(name))), is_written)  # noqa: PTH100
        finally:
            _busy.reset(token)


@cache
def _listen() -> None:
    sys.addaudithook(_hear)  # a hook cannot be removed, so there is only ever one


@contextmanager
def watching(known: Collection[str], is_needed: bool) -> Iterator[Watch]:
    watch = Watch(known)
    if is_needed:
        _listen()
        _watches.append(watch)
    try:
        yield watch
    finally:
        _watches.clear()
