"""What can be checked of the image without a Docker engine."""

import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def test_the_build_context_holds_every_folder_of_the_package():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    needed = {f"!{folder}" for folder in project["tool"]["setuptools"]["package-dir"].values()}
    assert needed - set((ROOT / ".dockerignore").read_text().splitlines()) == set()
