"""The library as its page in the docs shows it."""

import re
import subprocess
import sys
from pathlib import Path

from made_files import pdf

import coattend

ROOT = Path(__file__).parents[1]


def test_the_pages_examples_run_in_order(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("invoice.pdf").write_bytes(pdf("Invoice 2041. The total is £90.00."))
    page = (ROOT / "docs" / "library.md").read_text(encoding="utf-8")
    examples, names = re.findall(r"```python\n(.*?)```", page, re.DOTALL), {}
    assert len(examples) == 7
    for example in examples:
        exec(example, names)


def test_every_public_name_is_there_and_listed():
    assert set(coattend.__all__) <= set(dir(coattend))
    assert [getattr(coattend, name).__name__ for name in coattend.__all__] == coattend.__all__


def test_the_import_waits_for_no_large_library():
    code = "import sys, coattend; print(sorted({'numpy', 'torch', 'regex'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
