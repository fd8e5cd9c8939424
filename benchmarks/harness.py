"""How every benchmark measures: CPU time on one BLAS thread, contenders taking turns."""

import json
import os
import statistics
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

import fsdlib as fsd


@dataclass(frozen=True)
class Row:
    """One line of the table. `target` is the least speed-up over the peer that is wanted."""

    workload: str
    seconds: float
    peak_mb: float | None = None
    peer: str = ""
    peer_seconds: float | None = None
    target: float | None = None
    note: str = ""


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def peak_mb(work: Callable[[], object]) -> float:
    """The most memory that Python and numpy hold at once, beyond the inputs."""
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def race(
    workload: str,
    instances: Iterable[tuple],
    ours: Callable[..., object],
    peers: dict[str, Callable[..., object]] | None = None,
    target: float | None = None,
    note: str = "",
) -> Row:
    """Median times over the instances, against the fastest of the peers."""
    contenders = {"": ours, **(peers or {})}
    times = {name: [] for name in contenders}
    memory = None
    for instance in instances:
        if memory is None:
            ours(*instance)  # imports and first-call costs are no part of the workload
            memory = peak_mb(lambda: ours(*instance))  # noqa: B023
        for name, contender in contenders.items():
            times[name].append(cpu_seconds(lambda: contender(*instance)))  # noqa: B023
    medians = {name: statistics.median(seconds) for name, seconds in times.items()}
    seconds = medians.pop("")
    peer = min(medians, key=medians.get, default="")
    return Row(workload, seconds, memory, peer, medians.get(peer), target, note)


# A child inherits its parent's peak memory, so a small process in between does the measuring.
_MEASURE = """
import json, resource, subprocess, sys, time
start = time.perf_counter()
done = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
if done.returncode:
    sys.exit(done.stderr[-2000:])
used = resource.getrusage(resource.RUSAGE_CHILDREN)
megabytes = used.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
elapsed, lines = time.perf_counter() - start, done.stderr.count("\\n")
print(json.dumps([elapsed, used.ru_utime + used.ru_stime, megabytes, lines]))
"""


class Usage(NamedTuple):
    """Seconds, the peak of the largest process, and the lines of standard error."""

    elapsed: float
    cpu: float
    megabytes: float
    lines: int


def measure(*words, folder=None) -> Usage:
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    words = [sys.executable, "-c", _MEASURE, *map(str, words)]
    return Usage(*json.loads(subprocess.check_output(words, cwd=folder, env=environment)))


def command(workload: str, *arguments, folder=None, note: str = "") -> Row:
    """The elapsed time of a whole command, imports included."""
    used = measure(sys.executable, "-m", "fsdlib.cli", *arguments, folder=folder)
    return Row(workload, used.elapsed, used.megabytes, note=note)


def standard_instances(n: int, p: int, count: int = 6, first_seed: int = 1000):
    """(X, y) with variances 1/j, or ten ones then 0.01; signal on ten coordinates; noise 0.5."""
    j = np.arange(1.0, p + 1)
    for index in range(count):
        variances = np.where(j <= 10, 1, 0.01) if index % 2 else 1 / j
        yield fsd.LinearProblem(variances, 1.0 * (j <= 10), 0.5).sample(n, first_seed + index)
