"""The Python examples in the docs of release 0.1.0 run unchanged."""

import re
import shutil
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).with_name("examples-1")
REQUIRED_MODULES = {"d3m": "common_primitives", "scale": "distributed"}


@pytest.mark.slow
@pytest.mark.parametrize("page", sorted(EXAMPLES.glob("*.txt")), ids=lambda page: page.stem)
def test_released_examples_run(page, tmp_path, monkeypatch):
    if page.stem in REQUIRED_MODULES:
        pytest.importorskip(REQUIRED_MODULES[page.stem])
    (tmp_path / "examples").mkdir()
    shutil.copy(EXAMPLES / "shops.csv", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"(?ms)^```python\n(.*?)^```", page.read_text(encoding="utf-8"))
    assert blocks
    namespace = {"__name__": "example"}
    for code in blocks:
        exec(compile(code, page.name, "exec"), namespace)
