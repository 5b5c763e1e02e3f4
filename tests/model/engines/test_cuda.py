"""The GPU path against the CPU's. `make gpu-test` runs these."""

import csv
import random

import numpy as np
import pytest
import torch

from coattend.model import Reader
from coattend.model.cache import Cache
from coattend.model.query import Query
from coattend.model.store.catalog import shipped_models

pytestmark = [
    pytest.mark.gpu,
    pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU"),
]

TOWNS = ["Tartu", "Ghent", "Bergen", "Porto", "Graz", "Cork"]
FILLER = "The ferry was late again, and rain fell on the harbour all day. "


def queries():
    chance = random.Random(0)
    return [
        Query(
            "Where does Nuria keep bees?",
            FILLER * chance.randint(0, 30) + f"Nuria keeps bees in {town}. " + FILLER * index,
            no_answer_threshold=1,
            explain=index % 2 == 0,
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


def test_after_warm_up_no_request_captures_a_graph_and_the_cache_changes_nothing():
    reader = Reader.load()
    assert reader.device == "cuda"
    reader.engine.warm_up()
    captured = len(reader.engine._score.graphs), len(reader.engine._encode.graphs)
    asked = [*queries(), Query("Where? " * 60, FILLER * 3000, no_answer_threshold=1)]
    first, again = (list(reader.answer_many(asked)) for _ in range(2))
    assert reader.cache.hits
    assert_close(again[:-1], first[:-1], 1e-2)
    assert (len(reader.engine._score.graphs), len(reader.engine._encode.graphs)) == captured


def test_a_batch_that_really_runs_out_of_memory_is_retried_in_halves(monkeypatch):
    reader = Reader.load(device="cuda", cache=Cache(0))
    windows = reader.start(Query("Who was late?", FILLER * 280)).take(64)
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


def test_fine_tuning_on_the_gpu_learns(tmp_path):
    from rich.console import Console

    from coattend.model.datasets import read_dataset
    from coattend.model.training.run import resolve_recipe, train
    from coattend.model.training.start.sources import Sources

    with (tmp_path / "mine.csv").open("w", newline="") as file:
        rows = [
            ("Which tag?", f"Crate {i} goes from {TOWNS[i % 6]} to {TOWNS[i % 5]} today.", "today")
            for i in range(60)
        ]
        csv.writer(file).writerows([("question", "context", "answer"), *rows])
    recipe = resolve_recipe("dcn-minilm", "dcn-minilm", ["epochs=20", "workers=0"])
    files = {"mine": read_dataset(tmp_path / "mine.csv").examples}
    out, sources = tmp_path / "mine", Sources(init="dcn-minilm")
    config = train(recipe, files, out, sources, Console(quiet=True), device="cuda")
    assert config.scores["before"]["mine"]["em"] < 50
    assert config.scores["held_out"]["mine"]["em"] == 100
