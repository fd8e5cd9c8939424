from fsdlib.pipeline.plan.sources import Sources
from fsdlib.pipeline.store.digests import fingerprint


def test_the_digest_of_code_is_the_same_on_every_python(tmp_path):
    source = 'def f(x: int = 1, *, y=None):\n    """Doc."""\n    return [x, "é", 2.0, f"{y!r}"]\n'
    (tmp_path / "a.py").write_text(source, encoding="utf-8")
    assert fingerprint(tmp_path / "a.py") == "fe5c1e21f40211f2"


def test_the_digest_tells_values_apart(tmp_path):
    lines = ["x = 0", "x = 0.0", "x = False", "x = None", "x = ''", "x = []", "x = ()", "y = 0"]
    for index, line in enumerate(lines):
        (tmp_path / f"m{index}.py").write_text(line)
    assert len({fingerprint(path) for path in tmp_path.glob("*.py")}) == len(lines)


def test_the_walk_follows_the_users_code_and_fsdlib_and_nothing_else(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "lab").mkdir()
    for name, text in {
        "lab/__init__.py": "",
        "lab/fit.py": "import numpy, fsdlib as fsd\nfrom . import near\nf = fsd.spectral_path",
        "lab/near.py": "def g():\n    import beside",
        "lab/unused.py": "",
        "beside.py": "",
    }.items():
        (tmp_path / name).write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    found = set(Sources().of(["lab.fit:f"]))
    ours = {name for name in found if name.startswith("fsdlib.")}
    assert found - ours == {"lab", "lab.fit", "lab.near", "beside"}
    assert {"fsdlib.estimators.spectral", "fsdlib.filters"} <= ours
    assert not any(name.startswith(("fsdlib.bounds", "fsdlib.figures")) for name in ours)
