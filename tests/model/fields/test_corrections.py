from datetime import date
from decimal import Decimal

import pytest

from coattend.model import InputError
from coattend.model.fields.corrections import Corrections
from coattend.model.fields.field import Field

TEXT = (
    "Müller & O\u2019Neil GmbH\nOrder 00417, of 03/04/2025\nPaid\t5,50 €\nSubtotal\t1.234,50 €\n"
    "Discount\t(200,00 €)\nVAT\t20%\nDelivery is on 30 September.\nReviewed 7 May 2025\n"
    "Grand total\t1.234,50 €\nNone of it is refundable."
)


def found(kind, entry, question="What is it?", offered=None):
    span = Corrections(TEXT).find(Field("f", (question,), kind), entry, offered)
    return span and TEXT[slice(*span)]


@pytest.mark.parametrize(
    ("kind", "entry", "words"),
    [
        ("money", Decimal("1234.5"), "1.234,50 €"),
        ("money", "€1,234.50", "1.234,50 €"),
        ("money", "1234,5", "1.234,50 €"),
        ("money", Decimal(-200), "(200,00 €)"),
        ("money", Decimal(200), "(200,00 €)"),
        ("number", Decimal("0.2"), "20%"),
        ("number", Decimal(20), "20%"),
        ("date", date(2025, 4, 3), "03/04/2025"),
        ("date", date(2025, 3, 4), "03/04/2025"),
        ("date", date(2025, 9, 30), "30 September"),
        ("date", "5/7/25", "7 May 2025"),
        ("date", "May 7th, 2025", "7 May 2025"),
        ("text", " müller &  o'neil gmbh", "Müller & O\u2019Neil GmbH"),
        ("text", Decimal(417), "00417"),
        ("text", date(2025, 5, 7), "7 May 2025"),
        ("text", "2025-05-07", "7 May 2025"),
        ("text", "", None),
        ("text", " - ", None),
        ("date", "N/A", None),
        ("text", "none", None),
    ],
)
def test_a_correction_is_found_in_any_spelling(kind, entry, words):
    assert found(kind, entry) == words


@pytest.mark.parametrize(
    ("kind", "entry"),
    [
        ("money", Decimal(5)),
        ("money", Decimal(234)),
        ("money", Decimal(2025)),
        ("money", "50"),
        ("date", date(2024, 5, 7)),
        ("text", "Miller"),
        ("text", "Neil Gmb"),
    ],
)
def test_part_of_something_else_is_not_taken(kind, entry):
    with pytest.raises(InputError, match="is not in the document"):
        found(kind, entry)


def test_of_equal_values_the_readers_stands_and_otherwise_the_one_by_the_questions_words():
    first, last = ((at, at + 10) for at in (TEXT.index("1.234"), TEXT.rindex("1.234")))
    corrections, field = Corrections(TEXT), Field("f", ("grand total",), "money")
    assert corrections.find(field, Decimal("1234.5"), None) == last
    assert corrections.find(field, Decimal("1234.5"), first) == first


def test_a_trimmed_answer_stays_where_it_was():
    text = "Seller: Acme Ltd\nAgent: Acme Ltd of Leeds"
    assert Corrections(text).find(Field("f", ("seller",)), "Acme Ltd", (24, 41)) == (24, 32)


def test_an_unchanged_value_keeps_its_place_among_other_spellings():
    corrections = Corrections("20 days from 3 April 2025. VAT 20%, due 03/04/2025")
    assert corrections.find(Field("f", ("days",), "number"), Decimal(20), (31, 34)) == (31, 34)
    assert corrections.find(Field("f", ("from",), "date"), date(2025, 4, 3), (40, 50)) == (40, 50)
