import re
from pathlib import Path

import pytest

from coattend import InputError, read_document

TOTAL = {"name": "total", "question": "What is the total?", "type": "money"}


def test_documents_of_every_shape(reader):
    documents = [
        "The total is $5.",
        {"id": "x", "text": "…"},
        read_document(b"Nuria keeps bees in Tartu."),
    ]
    where = "Where does Nuria keep bees?"
    first, bad, last = reader.table([TOTAL, where], iter(documents))
    assert first["fields"]["total"]["value"] == {"amount": "5", "currency": None}
    assert (bad["id"], bad["error"]) == ("x", "text has no words.")
    assert last["id"] == 2
    assert [cell["value"] for cell in last["fields"].values()] == [None, "Tartu"]


@pytest.mark.parametrize(
    ("fields", "documents", "message"),
    [
        ("Who?", ["a"], "fields must be a list"),
        ([TOTAL], "a text", "documents must be a list"),
        ([TOTAL], [Path("a.pdf")], "read_document gives that of a file"),
        ([TOTAL | {"typ": "date"}], ["a"], "has the keys name, question and type"),
        (["why " * 200], ["a"], "field 1: question is too long"),
    ],
)
def test_a_mistaken_call_is_named(reader, fields, documents, message):
    with pytest.raises(InputError, match=message):
        reader.table(fields, documents)


def test_the_example_in_the_docs():
    page = (Path(__file__).parents[3] / "docs" / "tables.md").read_text(encoding="utf-8")
    (example,) = re.findall(r"(?s)```python\n(.*?)```", page)
    exec(example)
