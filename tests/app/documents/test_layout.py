import os
import shutil
import textwrap

import pytest
from made_files import SCAN, pdf, placed
from playwright.sync_api import sync_playwright

from coattend.app.documents import read_document

PROSE = (
    "The parcel will be brought to the café on Monday by our driver Ivo Quistgaard Oyelaran, who "
    "has worked for Northern Light Couriers since May 2011. He will ring twice before he leaves "
    "it, and he asks that somebody is there to sign for the box and to check the seal on its lid."
)
PARAGRAPHS = [f"On round {number}, t{PROSE[1:]}" for number in range(12)]
STATEMENT = [
    ["Date", "Details", "Paid out", "Paid in", "Balance"],
    ["6 April", "Brought forward", "", "", "450.00"],
    [
        "1 July",
        "Transfer from the account held jointly with Mr Quist at Wick",
        "",
        "3.00",
        "453.00",
    ],
    ["8 December", "Withdrawal", "200.00", "", "253.00"],
    ["5 April", "Interest", "", "7.32", "260.32"],
]


@pytest.fixture(scope="module")
def typeset():
    """Reads back what Chromium prints."""
    if not (path := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("These tests need Chromium.")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=path).new_page()

        def typeset(html, **options):
            page.set_content(f"<style>body, td {{font: 10pt sans-serif}}</style>{html}")
            margin = dict.fromkeys(("top", "right", "bottom", "left"), "2cm")
            return read_document(page.pdf(margin=margin, **{"format": "A4"} | options))

        yield typeset


def table(rows, style):
    cells = "".join("<tr><td>" + "<td>".join(row) for row in rows)
    return f"<style>table {{border-collapse: collapse}} {style}</style><table>{cells}</table>"


@pytest.mark.parametrize("columns", [1, 2, 3])
@pytest.mark.parametrize("align", ["left", "justify"])
def test_columns_are_read_one_after_another(typeset, columns, align):
    title = "A title that runs across all of the columns"
    body = "".join(f"<p>{paragraph}" for paragraph in PARAGRAPHS[:5])
    html = f"<h1>{title}</h1><div style='columns: {columns}; text-align: {align}'>{body}</div>"
    assert typeset(html).text == "\n\n".join([title, *PARAGRAPHS[:5]])


@pytest.mark.parametrize("border", ["border: 1px solid", "border-top: 1px solid", ""])
@pytest.mark.parametrize("align", ["top", "middle"])
def test_a_table_keeps_its_rows_and_its_empty_and_wrapped_cells(typeset, border, align):
    style = (
        f"td {{padding: 4px 9px; max-width: 15em; vertical-align: {align}; {border}}}"
        "tr + tr td:nth-child(n + 3) {text-align: right}"
    )
    assert typeset(table(STATEMENT, style)).text == "\n".join(map("\t".join, STATEMENT))


def test_a_table_of_prose_is_not_taken_for_columns(typeset):
    rows = [["Risk", "Remedy"], *([PROSE[:141] + ".", text] for text in PARAGRAPHS[:3])]
    style = "td {padding: 6px 9px; width: 50%; vertical-align: top}"
    assert typeset(table(rows, style)).text == "\n".join(map("\t".join, rows))


def test_headers_and_page_numbers_do_not_interrupt_a_sentence(typeset):
    line = "<div style='font-size: 9px; margin: auto'>{}</div>"
    document = typeset(
        " ".join(PARAGRAPHS),
        format="A6",
        display_header_footer=True,
        header_template=line.format("Staff handbook"),
        footer_template=line.format("Page <span class=pageNumber></span>"),
    )
    assert document.text == "Staff handbook\n\n" + " ".join(PARAGRAPHS)
    assert document.notes == ["Page numbers and repeats of headers and footers were left out."]


def test_a_footer_that_says_something_moves_out_of_the_sentence():
    lines = textwrap.wrap(PROSE, 60)
    first = [(60, 600 + 12 * at, line) for at, line in enumerate(lines[:2])]
    second = [(60, 60 + 12 * at, line) for at, line in enumerate(lines[2:])]
    document = read_document(
        pdf(placed((60, 300, "Delivery"), *first, (60, 800, "VAT 555")), placed(*second))
    )
    assert document.text == f"Delivery\n\nVAT 555\n\n{PROSE}"


def test_each_word_knows_its_page():
    lines = textwrap.wrap(PROSE, 50)
    document = read_document(pdf("Delivery", "\n".join(lines[:2]), SCAN, "\n".join(lines[2:])))
    assert document.text == f"Delivery\n\n{PROSE}"
    words = ["Delivery", "The", lines[1][-6:], lines[2], "lid"]
    assert [document.page(document.text.index(word)) for word in words] == [1, 2, 2, 4, 4]
    assert document.notes == ["Little or no text was found on page 3."]


@pytest.mark.parametrize(
    "text",
    [
        "Name: Ivo Quistgaard of Northern Couriers\nAge: 41\nivo@example.org",
        "two jars of plum jam\na wheel of cheese\nsix bottles of cider",
        "4.1 The tenant pays the rent on the first day\n4.2 The owner mends the roof\n(a) in May",
        "2025-03-04 09:00:01 INFO pump one started\n2025-03-04 09:05:17 WARN pressure too low",
    ],
)
def test_lines_that_were_meant_are_kept(text):
    assert read_document(pdf(text)).text == text


def test_blocks_side_by_side_make_rows():
    left = [(60, 100 + 12 * at, text) for at, text in enumerate(["Bill to", "Orrin Mill"])]
    right = [(300, 100 + 12 * at, text) for at, text in enumerate(["Ship to", "Unit 4", "Wick"])]
    assert read_document(pdf(placed(*right, *left))).text == (
        "Bill to\tShip to\nOrrin Mill\tUnit 4\n\tWick"
    )


@pytest.mark.parametrize(
    ("broken", "mended"),
    [
        ("the manu-\nfacturer", "the manufacturer"),
        ("the in-\nformation", "the information"),
        ("a well-\nknown firm", "a well-known firm"),
        ("the Franco-\nPrussian war", "the Franco-Prussian war"),
        ("the COVID-\n19 fund", "the COVID-19 fund"),
        ("pre-\nand post-war gifts", "pre- and post-war gifts"),
        ("a zorb-like and zorb-\nlike one", "a zorb-like and zorb-like one"),
        ("a beehive, a bee-\nhive", "a beehive, a beehive"),
    ],
)
def test_a_hyphen_at_the_end_of_a_line_stays_only_if_it_belongs(broken, mended):
    lead = "The money for all of this came from "
    assert read_document(pdf(lead + broken)).text == lead + mended


def test_cells_that_nearly_touch_are_parted_by_the_rows_around_them(typeset):
    rows = [
        ["Item", "Store", "Count", "Price"],
        ["Brass hinge", "North shed", "140", "4.20"],
        ["Nail", "Loft", "900", "0.15"],
        ["Hemp rope", "Boat house", "35", "12.80"],
    ]
    assert typeset(table(rows, "td {padding: 2px}")).text == "\n".join(map("\t".join, rows))
