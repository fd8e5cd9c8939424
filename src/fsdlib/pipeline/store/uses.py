"""The local files that jobs turned out to use, recorded beside what they stored.

A key is made before its job runs, so it cannot name them. If one of them has changed since, the
key gives way to another that does name it. Nothing is deleted, so going back costs nothing.
"""

import json
from pathlib import Path

from fsdlib.core.files import write_text
from fsdlib.pipeline.store.digests import digest, fingerprint
from fsdlib.pipeline.store.layout import PACKAGE

# The fingerprint of each file, or None for one that was looked for and was not there.
Uses = dict[str, str | None]
PATTERN, IN_PACKAGE = "uses-*.json", "fsdlib:"


def name_of(path: Path, here: Path) -> str:
    """A name for an absolute path that holds when the study or fsdlib is moved."""
    if path.is_relative_to(PACKAGE):
        return IN_PACKAGE + path.relative_to(PACKAGE).as_posix()
    return str(path.relative_to(here) if path.is_relative_to(here) else path)


def path_of(name: str) -> Path:
    return PACKAGE / name.removeprefix(IN_PACKAGE) if name.startswith(IN_PACKAGE) else Path(name)


def record(folder: Path, uses: Uses) -> None:
    if uses and not (path := folder / PATTERN.replace("*", digest(uses))).exists():
        write_text(path, json.dumps(uses, sort_keys=True))


def recorded(folder: Path) -> list[tuple[str, str | None]]:
    records = (json.loads(path.read_bytes()) for path in sorted(folder.glob(PATTERN)))
    return list(dict.fromkeys(item for uses in records for item in uses.items()))


def changed(folder: Path) -> Uses:
    """Those that the results in this folder used and that differ now, as they are now."""
    then = recorded(folder)
    now = {name: fingerprint(path_of(name)) for name in dict(then)}
    return {name: now[name] for name, known in then if now[name] != known}
