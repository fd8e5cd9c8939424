"""Run the benchmarks and print their table.

    python benchmarks/run.py                 everything, and rewrite the table in docs/benchmarks.md
    python benchmarks/run.py spectral        benchmarks/bench_spectral.py alone

Each `bench_*.py` has a generator `rows()`, and its docstring is its heading.
"""

import importlib
import sys
from pathlib import Path

from harness import Row
from threadpoolctl import threadpool_limits

HERE = Path(__file__).parent
PAGE = HERE.parent / "docs" / "benchmarks.md"
MARK = "<!-- written by benchmarks/run.py -->"
HEADER = [
    "| Workload | fsdlib | Peak MB | Fastest peer | Peer | Speed-up | Target | Note |",
    "|---|--:|--:|---|--:|--:|--:|---|",
]


def duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    if seconds >= 100:
        return f"{seconds:,.0f} s"
    return f"{seconds * 1e3:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def line(row: Row) -> str:
    ratio = row.peer_seconds / row.seconds if row.peer_seconds else None
    missed = " **missed**" if row.target and ratio and ratio < row.target else ""
    cells = [
        row.workload,
        duration(row.seconds),
        "" if row.peak_mb is None else f"{row.peak_mb:.0f}",
        row.peer,
        duration(row.peer_seconds),
        "" if ratio is None else f"{ratio:,.{1 if ratio < 100 else 0}f}x",
        f"{row.target:g}x{missed}" if row.target else "",
        row.note,
    ]
    return f"| {' | '.join(cells)} |"


def table(name: str):
    module = importlib.import_module(f"bench_{name}")
    yield from ["", f"### {module.__doc__.splitlines()[0].rstrip('.')}", "", *HEADER]
    with threadpool_limits(1):
        yield from map(line, module.rows())


def main(names: list[str]) -> None:
    every = sorted(path.stem.removeprefix("bench_") for path in HERE.glob("bench_*.py"))
    lines = []
    for name in names or every:
        for text in table(name):
            print(text, flush=True)
            lines.append(text)
    if not names:
        method = PAGE.read_text().partition(MARK)[0]
        PAGE.write_text("\n".join([method + MARK, *lines, ""]))


if __name__ == "__main__":
    import scipy.linalg  # noqa: F401  (its BLAS must be loaded before threads can be limited)

    main(sys.argv[1:])
