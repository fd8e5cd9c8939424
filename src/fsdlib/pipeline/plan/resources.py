"""Estimates of a job's memory and run time, from the size of its problems. They err high."""

import math
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

BASE_MB = 400
BASE_MINUTES = 5
DESIGN_COPIES = 6
STORED_COPIES = 3
FLOPS_PER_MINUTE = 2e11
FACTORIZATIONS = 30
SECONDS_PER_CALL = 0.5

FIGURE_COST = {"mb": 400.0, "mb_per_replicate": 0.5, "minutes_per_replicate": 0.001}


def cost(stage: str, cells: list[dict[str, Any]], upstream: dict[str, Any]) -> dict[str, float]:
    """Working memory, and what each replicate of a block adds in memory and in time."""
    sizes = [(cell["n"], cell["width"]) for cell in cells]
    working = max(DESIGN_COPIES * (n * width + min(n, width) ** 2) for n, width in sizes)
    if stage == "fit":
        # Cells are padded to the widest, and a fit is stored for each entry of each list.
        stored = len(cells) * max(width for _, width in sizes) * max(map(_fits, cells))
        stored_mb = STORED_COPIES * stored * 8e-6
    else:
        stored_mb = upstream["fit"]["cost"]["mb_per_replicate"] if "fit" in upstream else 0.1
    flops = sum(FACTORIZATIONS * n * width * min(n, width) for n, width in sizes)
    return {
        "mb": working * 8e-6,
        "mb_per_replicate": stored_mb,
        "minutes_per_replicate": flops / FLOPS_PER_MINUTE + len(cells) * SECONDS_PER_CALL / 60,
    }


def _fits(cell: dict[str, Any]) -> int:
    return sum(
        math.prod(len(value) for value in spec["with"].values() if isinstance(value, list))
        for spec in cell["components"]
    )


def memory_mb(cost: dict[str, float], replicates: int) -> int:
    return math.ceil(BASE_MB + cost["mb"] + replicates * cost["mb_per_replicate"])


def machine_mb(root: Path = Path("/")) -> int:
    """The machine's memory, or the limit of this container or allocation if that is lower."""
    limits, groups = [psutil.virtual_memory().total], ["/"]
    with suppress(OSError):
        lines = (root / "proc/self/cgroup").read_text().splitlines()
        groups += [line.split(":", 2)[2] for line in lines]
    for group in {above for one in map(Path, groups) for above in (one, *one.parents)}:
        for place in ("{}/memory.max", "memory/{}/memory.limit_in_bytes"):
            with suppress(OSError, ValueError):  # no limit is written "max"
                limits.append(int(Path(f"{root}/sys/fs/cgroup/{place.format(group)}").read_text()))
    return min(limits) // 10**6


def minutes(cost: dict[str, float], replicates: int) -> int:
    return math.ceil(BASE_MINUTES + replicates * cost["minutes_per_replicate"])
