"""Where things are on disk. Paths are relative to the folder that the workflow runs in."""

import re
from pathlib import Path
from typing import Any

STAGES = ("problem", "fit", "decomposition", "bounds")
FORMAT = 1
# What the jobs of one key are to compute, as stored at `request_path`.
Request = dict[str, Any]

PACKAGE = Path(__file__).resolve().parents[2]
# A wheel carries workflow/ and config/ inside the package; a checkout has them at its top.
BUNDLED = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parents[1]
SNAKEFILE = BUNDLED / "workflow" / "Snakefile"
PROFILES = BUNDLED / "workflow" / "profiles"

SETTINGS_FILE = Path("config/config.yaml")
DATA = Path("data")
FIGURES = Path("figures")
EXPERIMENTS = Path("config/experiments")
# Everything here can be rebuilt from the config and the code.
SCRATCH = Path(".snakemake/fsdlib")
# The folder, beside a stage's artifacts, for the work of jobs that have not ended.
UNFINISHED = "unfinished"
GALLERY = FIGURES / "index.html"
CHECKS = FIGURES / "checks.csv"
# Never written: asking for it reports the experiments that have mistakes.
MISTAKES = SCRATCH / "mistakes"
GALLERY_RECORD = DATA / "gallery.json"


def is_built_in(target: str) -> bool:
    """Whether a module, or a `module:function`, lies in `PACKAGE`."""
    return target.startswith("fsdlib.")


def yaml_files(folder: Path) -> list[Path]:
    return [
        path for path in sorted(folder.glob("[!.]*")) if path.suffix.lower() in (".yaml", ".yml")
    ]


def own_experiments() -> dict[str, Path]:
    return {path.stem: path for path in yaml_files(EXPERIMENTS)}


def known_experiments() -> dict[str, Path]:
    """This folder's own experiments, and then the built-in ones that they do not replace."""
    own = own_experiments()
    return own | {path.stem: path for path in yaml_files(BUNDLED / EXPERIMENTS)} | own


def figure_paths(experiment: str) -> list[Path]:
    """The pictures, and last the plotted numbers."""
    return [FIGURES / f"{experiment}.{suffix}" for suffix in ("png", "pdf", "svg", "csv")]


def table_path(experiment: str, table: str, suffix: str) -> Path:
    return FIGURES / f"{experiment}.{table}.{suffix}"


def record_path(experiment: str) -> Path:
    """What the published figure was made from."""
    return DATA / experiment / "published.json"


def unpublished_path(experiment: str) -> Path:
    """The artifacts of a run that has not reached its figure."""
    return DATA / experiment / "unpublished.json"


def stamp_path(experiment: str) -> Path:
    """An input of a figure's job, or without a name of the gallery's: its date asks for a rerun."""
    return SCRATCH / "stamps" / f"{experiment}.txt"


def request_path(experiment: str, key: str) -> Path:
    return SCRATCH / "requests" / f"{experiment}-{key}.json"


def key_folder(experiment: str, stage: str, key: str) -> Path:
    return DATA / experiment / stage / key


def artifact_path(experiment: str, stage: str, key: str, block: str) -> Path:
    return key_folder(experiment, stage, key) / f"{block}.nc"


def block_range(block: str) -> range:
    first, last = map(int, block.split("-"))
    return range(first, last + 1)


def blocks(experiment: str, keys: dict[str, str], replicates: int, size: int) -> list[str]:
    """Cut the replicates into blocks of at most `size`, keeping those that are already stored.

    `keys` are the stages'. A larger block is kept only if it has nothing left to compute.
    """
    stored = [
        {path.stem for path in key_folder(experiment, stage, key).glob("[0-9]*-[0-9]*.nc")}
        for stage, key in keys.items()
    ]
    ranked = sorted(
        (all(block in some for some in stored), len(span), span.start, span.stop)
        for block in stored[0]
        if re.fullmatch(r"\d+-\d+", block)  # or it is a user's own file
        and (span := block_range(block)).stop <= replicates
    )
    reusable = {start: stop for done, length, start, stop in ranked if done or length <= size}
    names, start = [], 0
    while start < replicates:
        stop = reusable.get(start, min(start + size, replicates))
        names.append(f"{start}-{stop - 1}")
        start = stop
    return names
