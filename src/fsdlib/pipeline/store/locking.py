"""One writer at a time in a folder."""

from functools import cache

from filelock import BaseFileLock, FileLock, Timeout

from fsdlib.core.files import PARTIAL
from fsdlib.errors import FsdError
from fsdlib.pipeline.store.layout import DATA, FIGURES, SCRATCH


@cache
def claim_folder() -> BaseFileLock:
    """Hold a lock until this process ends, however it ends, and clear what a crash left."""
    lock = FileLock(SCRATCH / "run.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise FsdError("another run is working in this folder: wait for it to end") from None
    for folder in (DATA, FIGURES):
        for leftover in folder.rglob(f".*{PARTIAL}"):
            leftover.unlink(missing_ok=True)
    return lock
