"""A folder that has a shipped model's name."""

import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

from coattend.app.cli import app
from coattend.model import ModelError, Reader
from coattend.model.store.catalog import DEFAULT_MODEL, WEIGHTS, find_folder, shipped_models


@pytest.fixture(autouse=True)
def beside_namesakes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in shipped_models():
        Path(name).mkdir()
        shutil.copy(WEIGHTS / name / "config.json", name)


@pytest.mark.parametrize("name", ["dcn-lstm", f"{WEIGHTS / 'dcn-mlp'}+dcn-lstm"])
def test_the_name_is_refused_with_both_ways_to_choose(tmp_path, name):
    with pytest.raises(ModelError) as refusal:
        Reader.load(name, device="cpu")
    assert str(refusal.value) == (
        f"dcn-lstm names both a shipped model and the folder {tmp_path / 'dcn-lstm'}; "
        f"write ./dcn-lstm for the folder, or {WEIGHTS / 'dcn-lstm'} for the shipped model."
    )


def test_either_can_be_chosen():
    assert find_folder("./dcn-lstm") == find_folder(Path("dcn-lstm")) == Path("dcn-lstm")
    assert find_folder(str(WEIGHTS / "dcn-lstm")) == WEIGHTS / "dcn-lstm"


def test_a_folder_that_holds_no_model_or_the_shipped_one_is_no_rival(monkeypatch):
    Path("dcn-lstm/config.json").unlink()
    assert find_folder("dcn-lstm") == WEIGHTS / "dcn-lstm"
    monkeypatch.chdir(WEIGHTS)
    assert find_folder("dcn-mlp") == WEIGHTS / "dcn-mlp"


def test_with_no_name_given_the_shipped_models_load():
    assert Reader.load(device="cpu").name == DEFAULT_MODEL
    assert list(map(find_folder, shipped_models())) == [WEIGHTS / n for n in shipped_models()]
    asked = CliRunner().invoke(app, ["ask", "Where is Ivo?"], input="Ivo is in Ghent.")
    assert asked.stdout.splitlines()[0] == "Ghent"
