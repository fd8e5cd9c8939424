"""Starting a study in a new folder."""

import json
from pathlib import Path

from fsdlib.core.files import write_bytes
from fsdlib.errors import InputError
from fsdlib.pipeline.store.layout import PROFILES

TEMPLATE = Path(__file__).with_name("study_template")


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
