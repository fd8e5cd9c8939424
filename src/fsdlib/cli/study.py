"""Running the workflow in any folder, and starting a study in a new one."""

import json
import os
import sys
from pathlib import Path
from typing import NoReturn

from fsdlib.core.files import write_bytes
from fsdlib.errors import InputError
from fsdlib.pipeline.store.layout import BUNDLED, PROFILES, SNAKEFILE

TEMPLATE = Path(__file__).with_name("study_template")
SAYS_WHERE_JOBS_RUN = ("-c", "--cores", "-j", "--jobs", "--profile", "-e", "--executor")


def run_snakemake(arguments: list[str]) -> NoReturn:
    """Become Snakemake, with this folder's Snakefile if it has one and with ours otherwise."""
    arguments = [
        _bundled(value, option) for option, value in zip(["", *arguments], arguments, strict=False)
    ]
    options = {argument.partition("=")[0] for argument in arguments}
    has_own = any(Path(name).is_file() for name in ("Snakefile", "workflow/Snakefile"))
    ours = [] if has_own or options & {"-s", "--snakefile"} else [f"--snakefile={SNAKEFILE}"]
    if not any(option.startswith(SAYS_WHERE_JOBS_RUN) for option in options):
        ours.append("--cores=all")
    # -P: a folder named like a library, in the user's own folder, must not stand in for it.
    os.execv(sys.executable, [sys.executable, "-P", "-m", "snakemake", *ours, *arguments])


def _bundled(value: str, option: str) -> str:
    """Our profiles and config files can be named in a folder that has no copy of them."""
    places = {"--profile": [Path("profiles"), PROFILES, BUNDLED], "--configfile": [BUNDLED]}
    if option not in places or Path(value).exists():
        return value
    return next((str(top / value) for top in places[option] if (top / value).exists()), value)


def start_study(folder: Path) -> None:
    from fsdlib.pipeline.config.schema import schema_files

    files = {
        under / path.relative_to(top): path.read_bytes()
        for top, under in ((TEMPLATE, folder), (PROFILES, folder / "profiles"))
        for path in sorted(top.rglob("*"))
        if path.is_file()
    }
    for name, schema in schema_files().items():
        files[folder / "config" / name] = json.dumps(schema).encode()
    if (folder / ".gitignore").exists():
        del files[folder / ".gitignore"]
    for path in files:
        if path.exists():
            raise InputError(f"{path} exists already, so nothing was written")
    for path, content in files.items():
        write_bytes(path, content)
        if content.startswith(b"#!"):
            path.chmod(0o755)
