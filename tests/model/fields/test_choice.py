"""The choice of a cell, from start and end probabilities that are set by hand."""

from dataclasses import replace

import numpy as np
import pytest

from coattend.model import Query, Reader
from coattend.model.fields.choice import choose
from coattend.model.fields.values import Values
from coattend.model.text.windows import WindowScores

TEXT = (
    "Acme Ltd wrote on 2 March 2025. Payment is due on receipt, or 30 days after 9 March 2025. "
    "Fees are up to £500 a month. Repairs cost £20 to £40. Subtotal £90.00. Total £90.00."
)


@pytest.fixture(scope="module")
def cell():
    reader = Reader.load("dcn-minilm", device="cpu", threads=1)

    def reading(beliefs):
        reading = reader.start(Query("What?", TEXT, exact=True))
        reading.decoding = replace(
            reading.decoding,
            no_answer_threshold=0.5,
            strict_threshold=0.5,
            score_slope=1,
            score_bias=0,
        )
        (window,) = reading.take(2)
        edges = np.full((2, len(window.text)), 1e-9, np.float32)
        for words, probability in beliefs.items():
            start = TEXT.index(words)
            edges[[0, 1], window.text.covering(start, start + len(words))] += abs(probability)
        refuses = min(beliefs.values()) < 0
        window.scores = WindowScores(*np.log(edges), evidence=-9 if refuses else 9)
        assert reading.done
        return reading

    def cell(kind, *phrasings):
        """Negative probabilities stand for a refusal."""
        return choose(kind, list(map(reading, phrasings)), Values(TEXT), [0])

    return cell


def brief(cell):
    return cell["answer"], cell["value"], cell["review"]


def pounds(amount):
    return {"amount": amount, "currency": "GBP"}


def test_the_words_around_a_value_count_for_it(cell):
    found = cell("money", {"up to £500 a month": 0.5, "£500": 0.45, "£20": 0.05})
    assert brief(found) == ("£500", pounds("500"), False)
    assert found["score"] == pytest.approx(0.95**2, abs=1e-3)


def test_a_close_rival_of_the_type_wins_but_is_marked(cell):
    beliefs = {"Acme Ltd": 0.55, "2 March 2025": 0.45}
    assert cell("text", beliefs)["answer"] == "Acme Ltd"
    assert brief(cell("date", beliefs)) == ("2 March 2025", "2025-03-02", True)


def test_places_with_one_value_add_up(cell):
    found = cell("money", {"£500": 0.4, "Subtotal £90.00": 0.29, "Total £90.00": 0.31})
    assert (found["answer"], found["end"]) == ("£90.00", len(TEXT) - 1)


@pytest.mark.parametrize("words", ["on receipt", "30 days after 9 March 2025"])
def test_an_answer_that_is_no_date_does_not_become_one(cell, words):
    found = cell("date", {words: 0.97, "2 March 2025": 0.03})
    assert brief(found) == (None, None, True)
    assert found["sentence"] == "Payment is due on receipt, or 30 days after 9 March 2025."


def test_a_refusal_stays_one(cell):
    assert set(cell("date", {"2 March 2025": -1}).values()) == {None, False}


def test_a_range_has_no_value(cell):
    assert brief(cell("money", {"£20 to £40": 1})) == ("£20 to £40", None, True)


def test_the_surest_phrasing_wins_and_disagreement_is_marked(cell):
    assert brief(cell("money", {"£20": -1}, {"£500": 1})) == ("£500", pounds("500"), False)
    assert brief(cell("money", {"£20": 0.9}, {"£500": 1})) == ("£500", pounds("500"), True)
