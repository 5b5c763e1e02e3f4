"""Every shipped reader, ensembles of them, and their folders."""

import json
import shutil
from functools import cache
from pathlib import Path

import numpy as np
import pytest
import torch

from coattend.model import ModelError, Reader
from coattend.model.cache import Cache
from coattend.model.networks import NETWORKS
from coattend.model.query import Query
from coattend.model.store.catalog import WEIGHTS, shipped_models

CONTEXT = (
    "The Lindqvist mill was built in 1874 on the east bank of the river. It ground rye and "
    "barley for sixty years, until a fire destroyed the roof."
)
QUESTION = "When was the Lindqvist mill built?"
PADDING = "Gulls followed the boat while the crew coiled ropes beside the rail. "


@cache
def load(name, exact=False):
    return Reader.load(name, device="cpu", exact=exact, cache=Cache(0))


def test_every_reader_is_shipped_within_the_size_limits():
    assert set(shipped_models()) == set(NETWORKS) - {"scout"}
    sizes = [path.stat().st_size for path in WEIGHTS.rglob("*") if path.is_file()]
    default = sum(path.stat().st_size for path in (WEIGHTS / "dcn-roberta").iterdir())
    assert default <= 90e6
    assert sum(sizes) - default <= 45e6
    assert max(sizes) <= 16e6


@pytest.mark.parametrize("name", shipped_models())
def test_answers_and_explains(name):
    answer = load(name).answer(QUESTION, CONTEXT, explain=True)
    assert (answer.answer, answer.model) == ("1874", name)
    assert (answer.no_answer_score is None) == (name not in ("dcn-roberta", "dcn-minilm"))
    assert all(word.attention[0].weight > 0 for word in answer.explanation)


@pytest.mark.parametrize("name", shipped_models())
def test_a_tiny_tail_does_not_win_on_its_own_softmax(name):
    context = PADDING * 30 + CONTEXT + " " + PADDING * 34 + "In 1902."
    assert load(name).answer(QUESTION, context).answer == "1874"


@pytest.mark.parametrize(
    ("name", "exact"), [*((n, False) for n in shipped_models()), ("dcn-roberta", True)]
)
def test_padding_changes_nothing(name, exact):
    short = Query(QUESTION, CONTEXT, top_k=3)
    long = Query("What did the crew do beside the rail while gulls followed?", PADDING * 42)
    (alone,) = load(name, exact).answer_many([short])
    _, beside = load(name, exact).answer_many([long, short])
    assert [c.answer for c in beside.candidates] == [c.answer for c in alone.candidates]
    scores = [c.score for c in alone.candidates]
    assert [c.score for c in beside.candidates] == pytest.approx(scores, abs=1e-4)


def test_an_ensemble_averages_its_members():
    def start_probabilities(name):
        (reading,) = load(name).read_many([Query(QUESTION, CONTEXT)])
        return np.exp(reading.scored[0][1].start)

    mean = (start_probabilities("dcn-lstm") + start_probabilities("dcn-minilm")) / 2
    np.testing.assert_allclose(start_probabilities("dcn-lstm+dcn-minilm"), mean, atol=1e-6)
    assert load("dcn-lstm+dcn-minilm").answer("Who wrote Hamlet?", CONTEXT).answer is None


def test_a_batch_that_runs_out_of_memory_is_retried_in_halves(monkeypatch):
    reader = load("dcn-lstm")
    queries = [Query(QUESTION, PADDING * count + CONTEXT) for count in range(5)]
    run_score = reader.engine.run_score

    def cramped(encoded, *rest):
        if len(encoded) > 2:
            raise torch.OutOfMemoryError
        return run_score(encoded, *rest)

    monkeypatch.setattr(reader.engine, "run_score", cramped)
    assert [answer.start for answer in reader.answer_many(queries)] == [
        query.context.index("1874") for query in queries
    ]


def test_a_folder_of_format_version_1_still_gives_its_answer():
    trained = Reader.load(Path(__file__).with_name("format-1"), device="cpu")
    answer = trained.answer("Which field B?", "Crate 77 of flour goes from Oslo to Riga by boat.")
    assert (answer.answer, answer.score) == ("Oslo", pytest.approx(0.6632, abs=1e-3))


def test_a_five_bit_folder_of_format_version_2_still_gives_its_answer():
    trained = Reader.load(Path(__file__).with_name("format-2"), device="cpu", exact=True)
    answer = trained.answer("Which field B?", "Crate 77 of flour goes from Oslo to Riga by boat.")
    assert (answer.answer, answer.no_answer_score) == ("Oslo", pytest.approx(2.436e-7, rel=1e-2))


def set_config(folder, **changes):
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | changes))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "config.json").unlink(), "Cannot read"),
        (lambda folder: (folder / "config.json").write_text("{"), "is damaged"),
        (lambda folder: (folder / "config.json").write_text("[]"), "is damaged"),
        (lambda folder: (folder / "network-1.safetensors").unlink(), "Cannot read"),
        (lambda folder: (folder / "network-1.safetensors").write_bytes(b"0"), "checksum"),
        (lambda folder: set_config(folder, format_version=99), "format version 99"),
        (lambda folder: set_config(folder, architecture={"network": "dcn-dynamic"}), "do not fit"),
        (lambda folder: set_config(folder, decoding={"window": "wide"}), "is damaged"),
        (shutil.rmtree, "neither a model folder"),
    ],
)
def test_a_damaged_folder_is_named_in_one_line(tmp_path, damage, message):
    shutil.copytree(WEIGHTS / "shared", tmp_path / "shared")
    damage(shutil.copytree(WEIGHTS / "dcn-lstm", tmp_path / "mine"))
    with pytest.raises(ModelError, match=message) as raised:
        Reader.load(tmp_path / "mine")
    assert "\n" not in str(raised.value)
    assert "mine" in str(raised.value)


def test_a_transformer_whose_config_names_other_layers_is_damaged(tmp_path):
    folder = shutil.copytree(WEIGHTS / "dcn-minilm", tmp_path / "mine")
    architecture = json.loads((folder / "config.json").read_text())["architecture"]
    set_config(folder, architecture=architecture | {"joint_layers": 5})
    with pytest.raises(ModelError, match="do not fit"):
        Reader.load(folder, device="cpu")


def test_a_fault_in_the_program_is_not_blamed_on_the_model(monkeypatch):
    monkeypatch.setattr("tokenizers.Tokenizer", object)
    with pytest.raises(AttributeError):
        Reader.load("dcn-lstm")


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without a GPU")
def test_cuda_without_a_gpu_is_an_error():
    with pytest.raises(ModelError, match="no CUDA GPU"):
        Reader.load(device="cuda")
