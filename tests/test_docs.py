"""The manual's examples run as written, each page in an empty folder.

A block with title="..." is saved under that name, `sh` goes to a shell, and the other `python`
blocks of a page form one script.
"""

import re
import runpy
import sys

import pytest
from studies import ROOT, Study

BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```', re.MULTILINE | re.DOTALL)
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), ROOT / "config/README.md"]


def examples(page):
    blocks = BLOCK.findall(page.read_text(encoding="utf-8"))
    return [block for block in blocks if block[1] or block[0] in ("sh", "python")]


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.stem)
def test_the_examples_run(page, tmp_path):
    study, script = Study(tmp_path), []
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    for language, title, code in examples(page):
        if title:
            study.write(title, code)
        elif language == "sh":
            study.call("sh", "-ec", code)
        else:
            script.append(code)
    study.call(sys.executable, "-c", "\n".join(script))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    text = BLOCK.sub("", page.read_text(encoding="utf-8"))
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", text)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_generated_reference_is_up_to_date():
    generated = runpy.run_path(str(ROOT / "docs/refresh.py"))["generated_text"]()
    stale = [p for p, text in generated.items() if (ROOT / p).read_text(encoding="utf-8") != text]
    assert stale == [], "run `make docs`"
