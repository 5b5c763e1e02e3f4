"""The GPU path against the CPU's. `make gpu-test` runs these."""

import gc
import os
import random
import subprocess
from dataclasses import replace

import numpy as np
import pytest
import torch
from servers import COATTEND

from coattend.model import Reader
from coattend.model.cache import Cache
from coattend.model.engines.eager import EagerEngine
from coattend.model.engines.loading import open_model
from coattend.model.query import Query
from coattend.model.store.catalog import DEFAULT_MODEL, shipped_models
from coattend.model.store.config import ModelConfig

pytestmark = [
    pytest.mark.gpu,
    pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU"),
]

TOWNS = ["Tartu", "Ghent", "Bergen", "Porto", "Graz", "Cork"]
FILLER = "The ferry was late again, and rain fell on the harbour all day. "


def queries():
    """With no scout, whose excerpt may differ by a sentence for the least change in a score."""
    chance = random.Random(0)
    return [
        Query(
            "Where does Nuria keep bees?",
            FILLER * chance.randint(0, 30) + f"Nuria keeps bees in {town}. " + FILLER * index,
            no_answer_threshold=1,
            explain=index % 2 == 0,
            exact=True,
        )
        for index, town in enumerate(TOWNS)
    ]


def assert_close(answers, expected, tolerance):
    for answer, other in zip(answers, expected, strict=True):
        assert (answer.start, answer.end) == (other.start, other.end)
        assert answer.score == pytest.approx(other.score, abs=tolerance)
        assert answer.no_answer_score == pytest.approx(other.no_answer_score, abs=tolerance)
        assert (answer.explanation is None) == (other.explanation is None)


@pytest.mark.parametrize("name", shipped_models())
def test_half_precision_agrees_with_the_cpu_alone_and_in_a_batch(name):
    gpu = Reader.load(name, device="cuda", cache=Cache(0))
    assert (gpu.device, gpu.engine.precision) == ("cuda", "float16")
    expected = list(Reader.load(name, device="cpu", exact=True).answer_many(queries()))
    captured, replayed = (list(gpu.answer_many(queries())) for _ in range(2))
    alone = [next(gpu.answer_many([query])) for query in queries()]
    assert_close(captured, expected, 1e-2)
    assert_close(replayed, expected, 1e-2)
    assert_close(alone, replayed, 1e-2)


def test_the_scout_agrees_with_the_cpu_and_leads_to_the_answer():
    reader = Reader.load(device="cuda")
    asked = [replace(query, exact=False) for query in queries()]
    assert [answer.answer for answer in reader.answer_many(asked)] == TOWNS
    assert reader.scout.network.embeddings.words is reader.engine.network.embeddings.words
    windows = reader.start(asked[0]).take(64)
    expected = EagerEngine(open_model(DEFAULT_MODEL).scout, Cache(0)).score(windows)
    for scores, other in zip(reader.scout.score(windows), expected, strict=True):
        np.testing.assert_allclose(np.exp(scores.start), np.exp(other.start), atol=1e-2)
    assert (reader.scout.precision, reader.engine.precision) == ("float16", "float16")


def test_after_warm_up_no_request_captures_a_graph_and_the_cache_changes_nothing():
    reader = Reader.load()
    assert reader.device == "cuda"
    engines = reader.engine, reader.scout
    for engine in engines:
        engine.warm_up()
    steps = [step for engine in engines for step in (engine._encode, engine._score)]
    assert [len(step.graphs) for step in steps] == [20, 40, 20, 40]
    asked = [*queries(), Query("Where? " * 60, FILLER * 3000, no_answer_threshold=1)]
    first, again = (list(reader.answer_many(asked)) for _ in range(2))
    assert reader.cache.hits
    assert_close(again[:-1], first[:-1], 1e-2)
    assert [len(step.graphs) for step in steps] == [20, 40, 20, 40]


def test_running_out_of_memory_in_a_capture_leaves_a_working_engine():
    reader = Reader.load(device="cuda", cache=Cache(0))

    def greedy(*_):
        if torch.cuda.is_current_stream_capturing():
            torch.empty(2**45, dtype=torch.uint8, device="cuda")

    with reader.engine.network.span.register_forward_hook(greedy):
        assert next(reader.answer_many(queries()[:1])).answer == TOWNS[0]
    gc.collect()
    assert [answer.answer for answer in reader.answer_many(queries())] == TOWNS
    assert (len(reader.engine._score.uncaptured), len(reader.engine._score.graphs)) == (1, 1)


def test_a_checkpoint_answers_in_half_precision():
    reader = Reader.load("deepset/tinyroberta-squad2", device="cuda")
    asked = [replace(query, explain=False) for query in queries()]
    assert [answer.answer for answer in reader.answer_many(asked)] == TOWNS
    assert reader.engine.precision == "float16"


def test_a_batch_that_really_runs_out_of_memory_is_retried_in_halves(monkeypatch):
    reader = Reader.load(device="cuda", cache=Cache(0))
    windows = reader.start(Query("Who was late?", FILLER * 280, exact=True)).take(64)
    expected = reader.engine.score(windows)
    run_score, sizes = reader.engine.run_score, []

    def greedy(encoded, *rest):
        sizes.append(len(encoded))
        if len(encoded) > 4:
            torch.empty(2**45, dtype=torch.uint8, device="cuda")
        return run_score(encoded, *rest)

    monkeypatch.setattr(reader.engine, "run_score", greedy)
    for scores, other in zip(reader.engine.score(windows), expected, strict=True):
        np.testing.assert_allclose(np.exp(scores.start), np.exp(other.start), atol=1e-2)
    assert max(sizes) > 4


@pytest.mark.parametrize("name", sorted({DEFAULT_MODEL, "dcn-minilm", "match-lstm"}))
def test_fine_tuning_learns_without_a_c_compiler(name, crates, tmp_path):
    command = [*COATTEND, "train", name, "--init", name, "--train", crates, "--out", tmp_path]
    command += ["--device", "cuda", "--set", "epochs=20", "--set", "workers=0"]
    no_compiler = {"CC": str(tmp_path / "absent"), "TRITON_CACHE_DIR": str(tmp_path / "triton")}
    subprocess.run(command, env=os.environ | no_compiler, check=True)
    scores = ModelConfig.read(tmp_path).scores
    assert scores["before"]["crates.csv"]["em"] < scores["held_out"]["crates.csv"]["em"] == 100
