import io

import openpyxl
import pytest

from coattend.app.sheets.fields_file import read_fields
from coattend.model import InputError
from coattend.model.fields.field import Field

FIELDS = [Field("café", ("Which café?",)), Field("due", ("When, at last?", "due date"), "date")]
CLEAN = 'name,question,type\ncafé,Which café?,\ndue,"When, at last?",date\ndue,due date,date\n'


def workbook(*sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode(),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace(",", "\t").replace("When\t", "When,").encode("utf-16"),
        (
            "sep=;\nMy fields;;\n;;\nQuestion ;Type;Field name;Remark\nWhich café?;;café\n\n"
            "When, at last?;;due;ask Ivo\n due\u00a0date ; Date ;Due \n;;;\n"
        ).encode(),
        workbook(
            [["Read me"]],
            [
                ["My fields"],
                [],
                [None, "Name", "Question", "Type"],
                [None, "café", "Which\ncafe\u0301?"],
                [None, "due", "When, at last?", "DATE", "a remark"],
                [None, "due", "due date"],
            ],
        ),
    ],
    ids=["clean", "excel", "unicode text", "typed by hand", "xlsx"],
)
def test_as_people_save_it(data):
    assert read_fields(data) == FIELDS


def test_questions_alone_are_their_own_names():
    assert read_fields(b"question\nWho?\n") == [Field("Who?", ("Who?",))]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "no column named question"),
        (b"total,What is the total?\n", "no column named question"),
        (b"name,question\n", "no fields below its headings"),
        (b"name,question\n,Who?\n", "row 2: name is blank"),
        (b"name,question,type\na,Who?,person\n", "row 2: type must be text, number, money or date"),
        (b"name,question,type\na,b,date\na,c,money\n", "row 3: type is money, but date earlier"),
        (b"name,question\na,When, at last?\n", "row 2: it has 3 cells under 2 headings"),
        (CLEAN.encode("cp1252"), "row 2: its text is not UTF-8"),
        (b"name,question\n" + b"a,b\n" * 257, "more questions than the limit of 256"),
        (workbook([["name", "question"]])[:-40], "file is damaged"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_fault_is_named(data, message):
    with pytest.raises(InputError, match=message):
        read_fields(data)
