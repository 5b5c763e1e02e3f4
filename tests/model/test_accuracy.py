"""A floor under the shipped readers, on model-written documents that they were not trained on."""

from pathlib import Path

import pytest

from coattend.model.datasets import read_dataset
from coattend.model.evaluation.outcomes import ask_all, em_and_f1, refused_share
from coattend.model.evaluation.variations import sample

DEV = Path(__file__).parents[2] / "corpus" / "written-dev.json.gz"


@pytest.mark.parametrize(("model", "overall", "refused"), [("reader", 70, 75), ("minilm", 60, 55)])
def test_everyday_questions_are_answered_and_near_misses_refused(request, model, overall, refused):
    reader = request.getfixturevalue(model)
    outcomes = list(ask_all(reader, sample(read_dataset(DEV).examples, 250)))
    threshold = reader.config.decoding.no_answer_threshold
    assert em_and_f1(outcomes, threshold)["f1"] >= overall
    assert refused_share([o for o in outcomes if not o.example.answers], threshold) >= refused


@pytest.mark.parametrize("nonsense", ["asdfgh", "qwerty uiop?", "xkcdvb jjjk"])
def test_nonsense_gets_no_answer(either, nonsense):
    assert not either.answer(nonsense, "Invoice 4417\nTotal\t£90.00\nDue\t3 May 2025")
