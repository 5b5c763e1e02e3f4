import io
from datetime import datetime

import openpyxl
import pytest

from coattend.app.sheets.checked import read_checked

FIELDS = [
    {"name": "total", "question": "What is the total?", "type": "money"},
    {"name": "due", "question": ["When is payment due?", "due date"], "type": "date"},
]
TEXT = "The total is £90.00.\n\nPayment is due on 03/04/2025. Delivery costs 1.234,56 €."


def table(api, documents, **more):
    body = {"fields": FIELDS, "documents": documents, "model": "dcn-minilm"}
    return api.post("/answer/table", json=body | more)


def answers(response):
    assert response.status_code == 200, response.text
    return list(openpyxl.load_workbook(io.BytesIO(response.content))["Answers"].values)


def test_rows_come_in_order_and_a_bad_document_costs_only_its_own(api):
    documents = [{"id": 7, "text": " "}, {"id": "a", "text": TEXT, "page_starts": [0, 22]}]
    blank, row = table(api, documents, date_order="dmy", exact=True).json()["rows"]
    assert (blank["id"], blank["error"]) == (7, "text has no words.")
    assert blank["fields"]["total"]["answer"] is None
    assert (row["id"], row["error"]) == ("a", None)
    assert row["fields"]["total"]["value"] == {"amount": "90.00", "currency": "GBP"}
    due = row["fields"]["due"]
    assert 0 < due.pop("score") <= 1
    assert isinstance(due.pop("review"), bool)
    assert due == {
        "answer": "03/04/2025",
        "value": "2025-04-03",
        "start": 40,
        "end": 50,
        "page": 2,
        "sentence": "Payment is due on 03/04/2025.",
    }


@pytest.mark.parametrize(
    ("change", "status", "error"),
    [
        ({"fields": []}, 422, "fields is empty."),
        ({"fields": [{"question": []}]}, 422, "fields[0]: question is blank."),
        (
            {"fields": [{"question": "Who?"}, {"question": "?"}]},
            422,
            "field 2: question has no words.",
        ),
        (
            {"documents": [{"text": "a"}] * 86},
            413,
            "documents times questions come to 258; the limit is 256.",
        ),
    ],
)
def test_refusals(api, change, status, error):
    response = table(api, **{"documents": [{"text": TEXT}]} | change)
    assert (response.status_code, response.json()) == (status, {"error": error})


def test_the_workbook_follows_a_moved_span_and_can_be_trained_on(api, tmp_path):
    (row,) = table(api, [{"id": "a.pdf", "text": TEXT}], date_order="mdy").json()["rows"]
    row |= {"text": TEXT, "page_starts": [0, 22], "notes": ["A note."]}
    moved = row["fields"]["total"] | {"start": 67, "end": 77}
    emptied = row["fields"]["due"] | {"answer": None}
    edited = row | {"checked": True, "fields": {"total": moved, "due": emptied}}
    failed = {"id": "b.pdf", "error": "file is empty."}
    response = api.post("/table/workbook", json={"fields": FIELDS, "rows": [row, edited, failed]})
    assert answers(response)[1:] == [
        ("a.pdf", None, 90, datetime(2025, 3, 4), "A note."),
        ("a.pdf (2)", "yes", 1234.56, None, "A note."),
        ("b.pdf", None, None, None, "file is empty."),
    ]
    (path := tmp_path / "results.xlsx").write_bytes(response.content)
    *_, detail = openpyxl.load_workbook(path)["Details"].values
    assert detail[2:6] == ("1.234,56 €", 1234.56, "EUR", None)
    assert detail[7:] == (2, "Delivery costs 1.234,56 €.")
    assert [each.span for each in read_checked(path).examples] == [(67, 77), None, None]


def test_a_span_outside_the_text_is_refused(api):
    rows = [{"id": 1, "text": "short", "fields": {"total": {"start": 2, "end": 9}}}]
    response = api.post("/table/workbook", json={"fields": FIELDS, "rows": rows})
    error = "rows[0]: an answer's start and end must mark a part of text."
    assert (response.status_code, response.json()) == (422, {"error": error})


def test_a_fields_file(api):
    response = api.post("/table/fields", content=b"name,question,type\ndue,When?,date\ndue,due,\n")
    field = {"name": "due", "question": ["When?", "due"], "type": "date"}
    assert response.json() == {"fields": [field]}
    assert api.post("/table/fields", content=b"PK\x03\x04 broken").status_code == 422
