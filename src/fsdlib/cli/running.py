"""Running the workflow in any folder."""

import json
import re
import sys
from contextlib import chdir
from difflib import get_close_matches
from pathlib import Path

from snakemake import cli

from fsdlib.errors import InputError, choices
from fsdlib.pipeline.store.layout import (
    BUNDLED,
    PROFILES,
    SNAKEFILE,
    figure_paths,
    known_experiments,
    record_path,
)


def run_snakemake(arguments: list[str]) -> None:
    """Run Snakemake, with the study's Snakefile if it has one and with ours otherwise."""
    given = cli.get_argument_parser().parse_args(arguments)
    if not (folder := Path(given.directory or "")).is_dir():
        folder.mkdir(parents=True)
    own = [
        path for name in ("Snakefile", "workflow/Snakefile") if (path := folder / name).is_file()
    ]
    snakefile = Path(given.snakefile or (own or [SNAKEFILE])[0])
    ours = [f"--snakefile={snakefile}"] * (not given.snakefile)
    if not (given.cores or given.jobs or given.profile or given.executor):
        ours.append("--cores=all")
    with chdir(folder):
        known = known_experiments()
    meant = {word: _target(word, known, snakefile) for word in given.targets}
    # Our profiles and config files can be named in a folder that has no copy of them.
    profiles = [given.profile] if isinstance(given.profile, str) else given.profile or []
    meant |= _found(profiles, folder / "profiles", PROFILES, BUNDLED)
    meant |= _found(list(map(str, given.configfile or [])), folder, BUNDLED)
    words = [meant.get(word, word) for word in arguments]
    for index, (option, _, value) in enumerate(word.partition("=") for word in arguments):
        if option in ("--profile", "--configfile", "--configfiles") and value:
            words[index] = f"{option}={meant.get(value, value)}"
    # If only some experiments' files are asked for, only those are planned, built-in ones too.
    owners = {
        str(path): name for name in known for path in (record_path(name), *figure_paths(name))
    }
    names = [owners.get(meant[word]) for word in given.targets]
    settings = given.config or []
    if names and all(names) and not any(one.startswith("experiments=") for one in settings):
        at = words.index("--") if "--" in words else len(words)
        words[at:at] = ["--config", *settings, f"experiments={json.dumps(names)}"]
    sys.argv = ["snakemake", *ours, *words]
    cli.main(sys.argv[1:])


def _found(names: list[str], *places: Path) -> dict[str, str]:
    return {
        name: next((str(top / name) for top in (Path(), *places) if (top / name).exists()), name)
        for name in names
    }


def _target(word: str, known: dict[str, Path], snakefile: Path) -> str:
    """An experiment, by its name or by its file, stands for what it publishes."""
    name = Path(word).stem if Path(word) in known.values() else word
    rules = snakefile.read_bytes() if snakefile.is_file() else b""
    if word in ("all", "gallery") or f"rule {word}:".encode() in rules:
        return word
    if name in known:
        return str(record_path(name))
    is_meant = snakefile.resolve() == SNAKEFILE or get_close_matches(word, known, cutoff=0.85)
    if is_meant and re.fullmatch(r"[\w-]+", word):
        raise InputError(f"there is no experiment '{word}': {choices(word, known)}")
    return word
