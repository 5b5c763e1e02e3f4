"""Whole values, and the marks for cells and lines."""

import random

import numpy as np
import pytest

from coattend.model import Reader
from coattend.model.store.catalog import shipped_models
from coattend.model.text.marks import find_marks
from coattend.model.text.sentences import sentence_around
from coattend.model.text.units import Kind, find_units, words

VALUES = [
    *["-3.4", "+12", "\u22127.5", "-$250.00", ".5", "-.25", "1,200,000.50", "1.234,56", "1'000"],
    *["1\u202f000", "1e-5", "3/4", "09:30:15", "v2.10.3", "1.2.0-rc.1", "3.x", "03/04/2025"],
    *["2025-04-03", "3-4-2025", "2025-04-03T09:30:00+02:00", "ivo.k+bills@mail.example.com"],
    *["https://example.com/a_(b)?q=1&r=2#top", "www.example.org/help", "INV-2025-0042"],
]


@pytest.mark.parametrize("value", VALUES)
@pytest.mark.parametrize("frame", ["It is {} now", "({})", "Total:\t{}.", "{}, then", '"{}"'])
def test_a_value_is_one_unit(value, frame):
    assert value in words(frame.format(value))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("10-15 days", ["10", "15", "days"]),
        ("5%-6%, $10-$15", ["5", "6", "10", "15"]),
        ("09:00\u201317:00", ["09:00", "17:00"]),
        ("- 5 crates", ["5", "crates"]),
        ("COVID-19", ["COVID", "19"]),
        ("in 1874.5 came", ["in", "1874.5", "came"]),
        ("1, 2 or 3 400", ["1", "2", "or", "3", "400"]),
        ("1 234,56 €", ["1 234,56"]),
    ],
)
def test_ranges_and_lists_are_not_values(text, expected):
    assert words(text) == expected


def test_flags_and_joined_emoji_are_single_units():
    assert find_units("🇪🇪🇧🇪👩‍👩‍👧👍🏽")[:, :2].tolist() == [[0, 2], [2, 4], [4, 9], [9, 11]]


@pytest.mark.parametrize("name", shipped_models())
def test_no_candidate_of_any_model_cuts_a_value(name):
    reader, chance = Reader.load(name, device="cpu"), random.Random(0)
    for _ in range(4):
        context, inside = "", set()
        for value in chance.sample(VALUES, 6):
            context += chance.choice(["The rate is ", "Write to ", "Level:\t"])
            inside |= set(range(len(context) + 1, len(context) + len(value)))
            context += value + chance.choice([". ", "\n", ", "])
        candidates = reader.answer("What is the rate?", context, top_k=20).candidates
        assert len(candidates) > 5
        assert not inside & {edge for c in candidates for edge in (c.start, c.end)}, context


@pytest.mark.parametrize(
    ("question", "context", "expected"),
    [
        ("What was growth in 2020?", "GDP growth was 2.1% in 2019 and -3.4% in 2020.", "-3.4%"),
        ("What is the balance?", "The balance of the account is -$250.00.", "-$250.00"),
        ("What is the dose?", "The usual dose is .5 mg, says the leaflet.", ".5 mg"),
        ("At what temperature is it stored?", "The vaccine is stored at -70 °C.", "-70 °C"),
    ],
)
def test_an_answer_keeps_its_sign(either, question, context, expected):
    assert either.answer(question, context).answer == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a b\nc\r\nd", [Kind.LINE, Kind.LINE]),
        ("a \r\n \r\n\n  b", [Kind.PARAGRAPH]),
        ("a\t\tb   c", [Kind.CELL] * 3),
        ("a\n\tb", [Kind.LINE, Kind.CELL]),
        ("\n\nIt ends.  Then more.\n", []),
    ],
)
def test_white_space_becomes_marks(text, expected):
    assert find_marks(text)[:, 1].tolist() == expected


def test_marks_are_read_in_texts_but_not_in_questions(either):
    cell, line, paragraph, _ = either.tokenizer.marks
    one, two = (either.tokenizer.ids(word)[0] for word in ("one", "two"))
    typed = "one\ttwo\r\none\n\ntwo"
    assert either.tokenizer(typed).ids.tolist() == [one, cell, two, line, one, paragraph, two]
    np.testing.assert_array_equal(either.tokenizer.question(typed).ids, [one, two] * 2)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Net\t5\nTotal\tX\nPaid\t0", "Total\tX"),
        ("It rained. Dr. J. Ode paid X at once. Then he left.", "Dr. J. Ode paid X at once."),
        ("Terms\n4.2. Pay X now.\nNext", "4.2. Pay X now."),
        (f"{'word ' * 11}so\nit costs X here. More.", f"{'word ' * 11}so\nit costs X here."),
    ],
)
def test_the_sentence_or_line_around_a_span(text, expected):
    assert "X".join(sentence_around(text, text.index("X"), text.index("X") + 1)) == expected
