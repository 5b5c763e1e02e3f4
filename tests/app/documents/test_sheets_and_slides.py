import io
from datetime import date, datetime

import openpyxl
import pytest
from made_files import STRICT, office
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from coattend.app.documents import read_document
from coattend.app.documents.office.number_formats import displayed


def read_book(book):
    book.save(file := io.BytesIO())
    return read_document(file.getvalue())


@pytest.mark.parametrize(
    ("number", "code", "text"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (2.675, "0.00", "2.68"),
        (-0.001, "0.00", "0.00"),
        (1234567.5, "#,##0", "1,234,568"),
        (-1234.5, '"$"#,##0.00', "-$1,234.50"),
        (-1234.5, "#,##0.00_);[Red](#,##0.00)", "(1,234.50)"),
        (0, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', "$-"),
        (90, "#,##0.00\\ [$€-407]", "90.00 €"),
        (0.075, "0.0%", "7.5%"),
        (501, "00000", "00501"),
        (5551234567, "(000) 000-0000", "(555) 123-4567"),
        (45720, '[>=1000]0.0,"k";0', "45.7k"),
        (99960, "0.00E+00", "1.00E+05"),
        (2.5, "# ?/?", "2 1/2"),
        (45720.6041666667, "dddd d mmm yy, h:mm AM/PM", "Tuesday 4 Mar 25, 2:30 PM"),
        (45720, "[$-409]mmmm\\ d\\,\\ yyyy;@", "March 4, 2025"),
        (1.5, "[h]:mm:ss", "36:00:00"),
    ],
)
def test_a_number_is_shown_as_its_format_says(number, code, text):
    assert displayed(number, code, from_1904=False) == text


def test_a_workbook_has_a_page_for_each_sheet_and_notes_what_it_hides():
    book = openpyxl.Workbook()
    book.epoch, sheet = CALENDAR_MAC_1904, book.active
    sheet.title = "Stock"
    for row in (
        ["Item", "Cost", "Due", "Paid"],
        ["Rope,\ntarred", 3, date(2025, 3, 4), True],
        ["Old", 1, None, False],
        ["Nail", 2, None, "=1+1"],
    ):
        sheet.append([None, *row])
    sheet["D2"].number_format = "mm-dd-yy"  # the code of each reader's own short date
    sheet.column_dimensions["C"].hidden = sheet.row_dimensions[3].hidden = True
    book.create_sheet("Secret").sheet_state = "hidden"
    book.create_sheet("Notes")["C9"] = "Call Ivo"
    document = read_book(book)
    assert document.pages == [
        "Stock\nItem\tDue\tPaid\nRope, tarred\t2025-03-04\tTRUE\nNail",
        "",
        "Notes\nCall Ivo",
    ]
    assert document.page(document.text.index("Call")) == 3
    assert document.notes == [
        "Hidden columns were left out.",
        "Hidden rows were left out.",
        "Formulas with no saved result were left out; save the file in Excel.",
        "The hidden sheet Secret was left out.",
    ]


def test_dates_stored_as_text_are_formatted_too():
    book = openpyxl.Workbook(iso_dates=True)
    book.active["A1"] = datetime(2025, 3, 4, 9, 30)
    book.active["A1"].number_format = "d mmmm yyyy hh:mm"
    assert read_book(book).text == "4 March 2025 09:30"


def test_a_strict_workbook_needs_no_cell_names():
    cells = '<c t="inlineStr"><is><t>Sum</t></is></c><c/><c><f>1+1</f><v>2</v></c>'
    sheet = ("worksheet", "worksheet", f"<sheetData><row>{cells}</row></sheetData>")
    listing = '<sheets><sheet name="A" r:id="worksheet0"/></sheets>'
    assert read_document(office("workbook", listing, [sheet], STRICT)).text == "Sum\t\t2"


def test_slides_are_read_in_their_order_and_from_the_top():
    def text(*lines, settings=""):
        return f"<txBody>{''.join(f'<p>{settings}<r><t>{x}</t></r></p>' for x in lines)}</txBody>"

    def shape(x, y, body, role=""):
        place = f'<spPr><xfrm><off x="{x}00000" y="{y}00000"/></xfrm></spPr>'
        return f"<sp><nvSpPr><nvPr>{role}</nvPr></nvSpPr>{place}{body}</sp>"

    def slide(shapes, root="sld"):
        return "slide", root, f"<cSld><spTree>{shapes}</spTree></cSld>"

    steps = text("Dig", "Sow", settings='<pPr><buAutoNum type="alphaLcParenR"/></pPr>')
    row = "".join(f"<tc>{text(cell)}</tc>" for cell in ("Rope", "", "4"))
    slides = [
        slide(f"<graphicFrame><graphic><tbl><tr>{row}</tr></tbl></graphic></graphicFrame>"),
        slide(shape(1, 1, text("Draft")), 'sld show="0"'),
        slide(
            shape(1, 9, steps)
            + shape(8, 5, text("May"))
            + shape(1, 5, text("Due"))
            + shape(1, 7, text("Plan"), '<ph type="title"/>')
            + shape(9, 9, text("1"), '<ph type="sldNum"/>')
        ),
    ]
    order = "".join(f'<sldId r:id="slide{at}"/>' for at in (2, 1, 0))
    document = read_document(office("presentation", f"<sldIdLst>{order}</sldIdLst>", slides))
    assert document.pages == ["Plan\n\nDue\tMay\n\na) Dig\nb) Sow", "", "Rope\t\t4"]
    assert document.notes == ["Hidden slides were left out: slide 2."]
