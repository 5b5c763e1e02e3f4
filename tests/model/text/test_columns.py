"""Column names beside their cells, and words in capitals."""

import random

import numpy as np
import pytest

from coattend.model.text.columns import column_names
from coattend.model.text.tokens import Tokenizer

FERRIES = "Pier\tLeaves\tFare\nNorth\t09:10\t$4\nSouth\t11:40\t$6"
NAMED = ["Pier: North", "Leaves: 09:10", "Fare: $4", "Leaves: 11:40", "Fare: $6"]


def named(text):
    return [f"{name}: {text[at:].split()[0]}" for at, name in column_names(text)]


@pytest.fixture(scope="module")
def tokenizers(reader):
    backend, marks = reader.tokenizer.backend, reader.tokenizer.marks
    return [Tokenizer(backend, marks=marks, as_prose=each) for each in (False, True)]


@pytest.mark.parametrize(
    "text",
    [
        FERRIES,
        FERRIES.replace("\n", "\r\n"),
        FERRIES.replace("\t", "    "),
        "| Pier | Leaves | Fare |\n|---|--:|---|\n| North | 09:10 | $4 |\n| South | 11:40 | $6 |",
        FERRIES.replace("\nSouth", "\n\nSouth"),
        f"Summer sailings\n{FERRIES}\n\nBicycles\tfree\tall day",
    ],
)
def test_a_table_is_named_alike_however_it_is_written(text):
    assert named(text) == NAMED


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("\t2023\t2024\nSales\t\t71", ["2024: 71"]),
        ("Item   Qty    Sum\nRope     3    $90\nTotal         $90", ["Item: Rope", "Qty: 3"]),
        ("Bill to:\tShip to:\n4 Elm Row\tDock B", ["Bill to: 4", "Ship to: Dock"]),
        ("Order\tDate\n7741\t2 May\nTerms\tDue\nNet 30\t1 June", ["Order: 7741", "Date: 2"]),
    ],
)
def test_empty_cells_blocks_and_forms(text, expected):
    assert named(text)[: len(expected)] == expected


def test_a_short_row_goes_by_how_it_lines_up_and_a_form_by_its_latest_labels():
    assert named("Item   Qty    Sum\nRope     3    $90\nTotal         $95")[-1] == "Sum: $95"
    assert named("Order\tDate\n7741\t2 May\nTerms\tDue\nNet 30\t1 June")[-1] == "Due: 1"


@pytest.mark.parametrize(
    "text",
    [
        "Tenant\tIvo Maes\nCity\tGhent\nRent\t€900",
        "Invoice\t4471\tDate\t2 May 2025\nOrder\t88\tDue\t1 June 2025",
        "From: Ivo\tTo: Nuria\tRoom: B\nIn\tOut\tNone",
        "The tenant shall keep the garden and its paths in good order.  He may not\nsublet.  Ever.",
    ],
)
def test_labels_with_their_values_and_prose_name_no_columns(text):
    assert named(text) == []


def test_the_reader_is_shown_names_and_no_words_in_capitals(tokenizers):
    plain, as_prose = tokenizers
    shown = "Pier\tFare\tVAT\nPier: North\tFare: $4\tVAT: 9%"
    given = "PIER\tFARE\tVAT\nNorth\t$4\t9%"
    np.testing.assert_array_equal(as_prose(given).ids, plain(shown).ids)
    np.testing.assert_array_equal(as_prose.question("FARE?").ids, plain.question("Fare?").ids)


@pytest.mark.parametrize("seed", range(20))
def test_names_move_no_offset_and_are_no_part_of_a_span(tokenizers, seed):
    chance = random.Random(seed)
    cells = ["Pier", "Due date", "€4,50", "", "🦊", "2024", "né", "|", "a:", "\u0301x", "-3"]
    rows = (chance.choices(cells, k=chance.randint(1, 5)) for _ in range(12))
    text = f"{FERRIES}\n" + "\n".join(chance.choice(["\t", "   ", "|"]).join(r) for r in rows)
    plain, as_prose = (each(text) for each in tokenizers)
    assert len(as_prose) > len(plain)
    assert (np.diff(as_prose.starts) >= 0).all()
    assert (np.diff(as_prose.ends) >= 0).all()
    assert as_prose.starts[as_prose.can_start].tolist() == plain.starts[plain.can_start].tolist()
    assert as_prose.ends[as_prose.can_end].tolist() == plain.ends[plain.can_end].tolist()
