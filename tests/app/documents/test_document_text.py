import textwrap
import zlib
from email.message import EmailMessage

import pytest
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from made_files import SCAN, packed_spaces, pdf, raw_pdf, with_member, word

from coattend.app.documents import MEDIA_TYPES, isolated, read_document
from coattend.model import InputError, TooLargeError

PROSE = (
    "The parcel will be brought to the café on Monday by our driver Ivo Quistgaard Oyelaran, who "
    "has worked for Northern Light Couriers since May 2011. He will ring twice before he leaves it."
)
NAMELESS_GLYPHS = raw_pdf(
    zlib.compress(b"BT /F 12 Tf 50 700 Td <002400250026004400450046> Tj ET"),
    b"/Subtype/Type0/BaseFont/X/Encoding/Identity-H/DescendantFonts[<</Type/Font/BaseFont/X"
    b"/Subtype/CIDFontType2/CIDSystemInfo<</Registry(Adobe)/Ordering(Identity)/Supplement 0>>>>]",
)


def read(content, suffix=".txt", limit=10_000):
    data = content.encode() if isinstance(content, str) else content
    return read_document(data, MEDIA_TYPES[suffix], limit)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_unicode_is_read_in_any_encoding(encoding):
    assert read(f"{PROSE} 🦊".encode(encoding)).text == f"{PROSE} 🦊"


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r", " \r\n"])
@pytest.mark.parametrize("quote", ["", "> ", ">> ", "> > "])
def test_wrapped_text_reads_as_unwrapped_at_every_width(newline, quote):
    for width in range(32, 100):
        source = newline.join(quote + line for line in textwrap.wrap(PROSE, width))
        document = read(source)
        assert document.text == PROSE
        at = document.file_offset(PROSE.index("2011"))
        assert source[at : at + 4] == "2011"


def test_lines_that_were_meant_are_kept():
    text = (
        "Delivery\nName: Ivo Quistgaard of Northern Couriers\nAge: 41\n\n"
        "- a parcel of books for the reading room\n- a crate of apples\n\n"
        "apples\npears\n\nThe dose is\n> 5 mg\n"
    )
    assert read(text).text == text


@pytest.mark.parametrize(
    ("broken", "mended"),
    [
        ("the manu-\nfacturer", "the manufacturer"),
        ("the in-\nformation", "the information"),
        ("a well-\nknown firm", "a well-known firm"),
        ("the Franco-\nPrussian war", "the Franco-Prussian war"),
        ("the COVID-\n19 fund", "the COVID-19 fund"),
        ("a co-op, a zorb-like and zorb-\nlike one", "a co-op, a zorb-like and zorb-like one"),
        ("a beehive, a bee-\nhive", "a beehive, a beehive"),
    ],
)
def test_a_hyphen_at_the_end_of_a_line_stays_only_if_it_belongs(broken, mended):
    lead = "The money for all of this came from "
    assert read(lead + broken).text == lead + mended
    assert read(pdf(lead + broken)).text == lead + mended


def test_markdown_loses_its_markup_and_none_of_its_text():
    source = (
        "# Bees\n\nNuria keeps **[dark](https://example.org) bees** in\n`Tartu` &amp; "
        "![Ghent](g.png).\n\n- one\n- two\n\n| Town | Hives |\n|-|-|\n| Tartu | 12 |\n\n"
        "<!-- a note -->\n<div>In HTML</div>\n\n```\nif a < b:\n  go()\n```\n"
    )
    assert read(source, ".md").text == (
        "Bees\n\nNuria keeps dark bees in Tartu & Ghent.\n\none\ntwo\n\n"
        "Town\tHives\nTartu\t12\n\nIn HTML\n\nif a < b:\n  go()"
    )


def test_html_is_read_without_its_scripts():
    source = "<style>p{}</style><p>Nuria <b>keeps</b>\nbees.<script>x()</script><p>In Tartu."
    assert read(source, ".html").text == "Nuria keeps bees.\n\nIn Tartu."


def test_an_email_is_decoded_and_unwrapped():
    message = EmailMessage()
    message["Subject"] = "Café"
    message.set_content(textwrap.fill(PROSE, 72), charset="latin-1", cte="quoted-printable")
    message.add_attachment(b"...", "application", "pdf", filename="bill.pdf")
    document = read(message.as_bytes(), ".eml")
    assert document.text == f"Subject: Café\n\n{PROSE}"
    assert document.notes == ["Attachments were not read."]


def test_a_pdf_knows_the_page_of_each_word():
    lines = textwrap.wrap(PROSE, 50)
    document = read(pdf("Delivery", "\n".join(lines[:2]), SCAN, "\n".join(lines[2:])))
    assert document.text == f"Delivery\n\n{PROSE}"
    words = ["Delivery", "The", lines[1][-6:], lines[2], "leaves"]
    assert [document.page(document.text.index(word)) for word in words] == [1, 2, 2, 4, 4]
    assert document.notes == ["Little or no text was found on page 3; a scan needs OCR first."]


def test_a_pdf_with_a_changed_byte_is_not_passed_off_as_sound():
    sound = zlib.compress(b"BT /F 12 Tf 50 700 Td (It costs 100 euros.) Tj ET", level=0)
    assert read(raw_pdf(sound)).notes == []
    assert "damaged" in read(raw_pdf(sound.replace(b"100", b"900"))).notes[0]


def test_a_docx_is_read_whole_with_changes_accepted():
    def edit(document):
        paragraph = document.add_paragraph("The fee is ")._p
        for change in (
            "<w:del {}><w:r><w:delText>9</w:delText></w:r></w:del>",
            "<w:ins {}><w:r><w:t>12</w:t></w:r></w:ins>",
            "<w:sdt {}><w:sdtContent><w:r><w:t> euros.</w:t></w:r></w:sdtContent></w:sdt>",
        ):
            paragraph.append(parse_xml(change.format(nsdecls("w"))))
        town, hives = document.add_table(1, 2).rows[0].cells
        town.text, hives.text = "Tartu", "7"
        document.sections[0].footer.paragraphs[0].text = "Draft"
        note = "<w:footnote><w:p><w:r><w:t>Per hive.</w:t></w:r></w:p></w:footnote>"
        xml = f"<w:footnotes {nsdecls('w')}>{note}</w:footnotes>".encode()
        part = Part(PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, xml)
        document.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)

    text = read(word("Bees 🐝", edit=edit)).text
    assert text == "Bees 🐝\nThe fee is 12 euros.\nTartu\t7\n\nPer hive.\n\nDraft"


OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
REFUSED = {
    "scan": (lambda: pdf(SCAN), ".pdf", "probably a scan"),
    "encrypted pdf": (lambda: pdf("Oslo", encrypt="secret"), ".pdf", "encrypted"),
    "cut pdf": (lambda: pdf("Oslo")[:-60], ".pdf", "damaged or incomplete PDF"),
    "no pdf": (lambda: b"<h1>Not found</h1>", ".pdf", "damaged or incomplete PDF"),
    "nameless glyphs": (lambda: NAMELESS_GLYPHS, ".pdf", "fonts that don't say"),
    "cut docx": (lambda: word("Oslo")[:-60], ".docx", "damaged or incomplete DOCX"),
    "bad xml": (lambda: with_member(word(), "word/document.xml", [b"<"]), ".docx", "damaged"),
    "encrypted docx": (
        lambda: OFFICE + "EncryptedPackage".encode("utf-16-le"),
        ".docx",
        "encrypted",
    ),
    "bad charset": (lambda: b"Content-Type: text/plain; charset=nil\n\nHi", ".eml", "decoded"),
    "doc": (lambda: OFFICE, ".docx", "old Office format"),
    "blank docx": (word, ".docx", "no text"),
    "code page": (lambda: "Hello\nZürich".encode("cp1252"), ".txt", "not UTF-8 at line 2"),
    "binary": (lambda: b"\x7fELF\x02\x01\x01\0\0\0\0\0", ".txt", "neither text"),
    "picture": (lambda: b"\x89PNG\r\n", ".txt", "is an image"),
    "empty": (lambda: b"", ".txt", "empty"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_file_that_cannot_be_read_is_refused_with_its_cause(case):
    make, suffix, cause = REFUSED[case]
    with pytest.raises(InputError, match=cause) as refusal:
        read(make(), suffix)
    assert not isinstance(refusal.value, TooLargeError)


@pytest.mark.parametrize(
    ("make", "suffix"),
    [(str, ".txt"), (str, ".md"), (str, ".html"), (pdf, ".pdf"), (word, ".docx")],
)
def test_the_limit_on_text_is_exact(make, suffix):
    assert read(make("Oslo"), suffix, limit=4).text == "Oslo"
    with pytest.raises(TooLargeError, match="limit of 3 characters"):
        read(make("Oslo"), suffix, limit=3)


def test_a_small_docx_that_unpacks_to_too_much_is_refused():
    bomb = with_member(word("Oslo"), "word/media/big.bin", [bytes(10**6)] * 201)
    with pytest.raises(TooLargeError, match="unpacks to more than the limit"):
        read(bomb)


def test_a_small_pdf_that_unpacks_to_too_much_is_refused():
    with pytest.raises(TooLargeError, match="memory to unpack"):
        read(raw_pdf(packed_spaces(3000)))


def test_a_parser_that_runs_on_is_stopped(monkeypatch):
    monkeypatch.setattr(isolated, "SECONDS", 1)
    with pytest.raises(TooLargeError, match="limit of 1 s"):
        read("[" * 900_000, ".md", limit=10**6)
