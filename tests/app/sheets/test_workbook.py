import shutil
import subprocess
from datetime import date, datetime

import openpyxl
import pytest

from coattend.app.commands.labelled import read_labelled
from coattend.app.sheets.checked import read_checked
from coattend.app.sheets.layout import Record
from coattend.app.sheets.workbook import SHADE, write_workbook
from coattend.model import InputError
from coattend.model.fields.cells import empty_cell
from coattend.model.fields.choice import marked_cell
from coattend.model.fields.field import Field
from coattend.model.fields.values import Values

FIELDS = [
    Field("notes", ("Who sent it?",)),
    Field("total", ("What is the total?", "total"), "money"),
    Field("due", ("When is it due?",), "date"),
]
TEXT = "From Acme Ltd\r\nTotal\t1.234,56 €\nFee\t(20,00 €)\nSent 7 May 2025\nDue 03/04/2025"


def record(name, text=TEXT, answers=("Acme Ltd", "1.234,56 €", "03/04/2025"), checked=False):
    cells = {field.name: empty_cell() for field in FIELDS}
    for field, answer in zip(FIELDS, answers, strict=False):
        span = text.index(answer), text.index(answer) + len(answer)
        cells[field.name] = marked_cell(field.type, Values(text), [0], *span) | {"score": 0.9}
    return Record({"id": name, "error": None, "fields": cells}, text, checked=checked)


@pytest.fixture
def write(tmp_path):
    def write(*records):
        with (path := tmp_path / "results.xlsx").open("wb") as file:
            write_workbook(file, FIELDS, records, tmp_path)
        return path

    return write


def labels(path):
    return [(each.title, each.question, each.answers) for each in read_checked(path).examples]


def test_answers_are_real_values_and_a_doubtful_cell_is_shaded(write):
    book = openpyxl.load_workbook(write(record("a.pdf"), record("b", answers=["A", "(20", "7 M"])))
    sheet = book.worksheets[0]
    assert list(sheet.values) == [
        ("File", "Checked", "notes (2)", "total", "due", "Notes"),
        ("a.pdf", None, "Acme Ltd", 1234.56, "03/04/2025", None),
        ("b", None, "A", -20, datetime(2025, 5, 7), None),
    ]
    assert [cell.fill.fgColor.rgb[2:] == SHADE[1:] for cell in sheet[2][2:5]] == [0, 0, 1]
    assert sheet["D2"].number_format == '#,##0.00 "EUR"'
    assert sheet["D2"].comment.text == "score 90%, page 1\nTotal\t1.234,56 €"
    detail = ("a.pdf", "total", "1.234,56 €", 1234.56, "EUR", 0.9, None, 1, "Total\t1.234,56 €")
    assert list(book["Details"].values)[2] == detail


@pytest.mark.parametrize(
    "text", ["=1+1", "{=A1}", "@SUM(A1)", "<r>a</r>", "007", "http://a.example"]
)
def test_text_stays_text(write, text):
    book = openpyxl.load_workbook(write(record(text, text, [text])))
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert not [cell for cell in cells if cell.data_type == "f" or cell.hyperlink]
    assert (book["Answers"]["A2"].value, book["Answers"]["C2"].value) == (text, text)


def test_only_checked_rows_are_labels_however_they_were_moved(write, capsys):
    texts = {name: f"{name}\n{TEXT}" for name in "abcde"}
    book = openpyxl.load_workbook(path := write(*(record(*pair) for pair in texts.items())))
    sheet = book["Answers"]
    sheet.delete_rows(2, 5)
    sheet.append(["d", "X", None, 20, date(2025, 5, 7)])
    sheet.append(["c", "no", "Acme Ltd", 1234.56, "03/04/2025"])
    sheet.append(["b", "?", "Acme Ltd", 1234.56, "03/04/2025"])
    sheet.append(["a", True, "Zenith", 1234.56, date(2025, 4, 3)])
    sheet.insert_cols(1)
    sheet.insert_rows(1)
    sheet.title = "Mine"
    book.save(path)
    assert labels(path) == [
        ("d", "Who sent it?", ()),
        ("d", "What is the total?", ("(20,00 €)",)),
        ("d", "total", ("(20,00 €)",)),
        ("d", "When is it due?", ("7 May 2025",)),
        ("a", "What is the total?", ("1.234,56 €",)),
        ("a", "total", ("1.234,56 €",)),
        ("a", "When is it due?", ("03/04/2025",)),
    ]
    assert {each.context for each in read_labelled(path)} == {texts["a"], texts["d"]}
    assert capsys.readouterr().err.splitlines() == [
        f"{path}: row 5 (b): its mark under Checked is neither yes nor no.",
        f"{path}: row 6 (a), notes (2): Zenith is not in the document.",
    ]


def test_a_workbook_without_checks_or_texts_says_so(write):
    with pytest.raises(InputError, match="no row is checked"):
        read_checked(write(record("a")))
    book = openpyxl.load_workbook(path := write(record("a", checked=True)))
    del book["Texts"]
    book.save(path)
    with pytest.raises(InputError, match="no sheet named Texts"):
        read_checked(path)


AWKWARD = ' \0\x0c_x000D_ "\\ \uffff\u2028🦊\t\t  \n' * 3_000 + TEXT + " "


def test_a_long_and_awkward_text_is_kept_exactly(write):
    name = "caf\udce9  _x0041_\x07.txt"
    first, *_ = read_checked(write(record(name, AWKWARD, checked=True))).examples
    assert (first.context, first.answers) == (AWKWARD, ("Acme Ltd",))


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_it_reads_the_same_once_libreoffice_has_saved_it(write, tmp_path):
    other = record(
        "b_x0041_", answers=["Acme Ltd\r\nTotal", "(20,00 €)", "7 May 2025"], checked=True
    )
    path = write(record("a", AWKWARD, checked=True), other, record("c"))
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    saving = ["--headless", "--convert-to", "xlsx", "--outdir", tmp_path / "saved", path]
    subprocess.run(["soffice", profile, *saving], check=True, capture_output=True)
    saved = read_checked(tmp_path / "saved" / path.name)
    assert (saved, len(saved.examples)) == (read_checked(path), 8)
