import sys
import zlib

import pytest
from made_files import SCAN, filled_with, pdf, photo, placed, raw_pdf, saved
from PIL import Image

from coattend.app.documents import read_document
from coattend.app.documents.formats import parse
from coattend.model import InputError, TooLargeError

ROWS = [["Item", "Count", "Price"], ["Brass hinge", "140", "4.20"], ["Delivery", "", "12.00"]]
TEXT = "\n".join(map("\t".join, ROWS))
FROM_OCR = "The text of {} came from OCR, which can misread."


def receipt(canvas):
    for at, row in enumerate(ROWS):
        placed(*((30 + 90 * n, 750 + 18 * at, cell) for n, cell in enumerate(row)))(canvas)
    canvas.grid([25, 115, 205, 280], [105, 87, 69, 51])


@pytest.fixture(scope="module")
def picture():
    return photo(receipt, pagesize=(300, 140))


def stamped(picture):
    def draw(canvas):
        filled_with(sheet)(canvas)
        placed((60, 820, "Received 4 March"))(canvas)

    sheet = Image.new("RGB", (1240, 1754), "white")
    sheet.paste(picture, (100, 100))
    return pdf(draw)


@pytest.mark.parametrize("angle", [0, 2, 90, 180, 270])
def test_a_photo_is_read_whichever_way_it_lies(picture, angle):
    turned = picture.rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor="white")
    document = read_document(saved(turned, "JPEG"))
    assert (document.text, document.notes) == (TEXT, [FROM_OCR.format("page 1")])


def test_ink_on_a_transparent_ground_is_read(picture):
    ink = Image.new("RGBA", picture.size)
    ink.putalpha(picture.convert("L").point(lambda level: 255 - level))
    assert read_document(saved(ink, "PNG")).text == TEXT


def test_each_frame_of_a_tiff_is_a_page(picture):
    blank = Image.new("1", (99, 99), 1)
    document = read_document(saved(blank, "TIFF", save_all=True, append_images=[picture]))
    assert document.pages == ["", TEXT]
    assert document.notes == [FROM_OCR.format("page 2"), "Little or no text was found on page 1."]


def test_a_stamp_does_not_hide_that_a_page_is_a_scan(picture):
    document = read_document(stamped(picture))
    assert document.text == f"{TEXT}\n\nReceived 4 March"
    assert document.notes == [FROM_OCR.format("page 1")]


def test_without_the_extra_the_message_says_how_to_install_it(picture, monkeypatch):
    monkeypatch.setitem(sys.modules, "rapidocr", None)
    install = "For OCR, install the extra: pip install 'coattend[ocr]'"
    assert parse(stamped(picture), "", 99).notes == [
        f"Scanned text on page 1 was not read. {install}"
    ]
    for data in (saved(picture, "PNG"), pdf(filled_with(picture))):
        with pytest.raises(InputError) as refusal:
            parse(data, "", 99)
        assert str(refusal.value).endswith(install)


def test_glyphs_with_no_names_are_not_passed_off_as_text(monkeypatch):
    monkeypatch.setitem(sys.modules, "rapidocr", None)
    content = zlib.compress(b"BT /F 12 Tf 50 700 Td <002400250026004400450046> Tj ET")
    font = (
        b"/Subtype/Type0/BaseFont/X/Encoding/Identity-H/DescendantFonts[<</Type/Font/BaseFont/X"
        b"/Subtype/CIDFontType2/CIDSystemInfo<</Registry(Adobe)/Ordering(Identity)>>>>]"
    )
    with pytest.raises(InputError, match="fonts that don't say which letters"):
        parse(raw_pdf(content, font), "", 99)


def test_too_much_to_read_by_ocr_is_refused():
    with pytest.raises(TooLargeError, match="more scanned pages than the limit of 30"):
        read_document(pdf(*[SCAN] * 31))
    with pytest.raises(TooLargeError, match="100,000,000 pixels"):
        read_document(saved(Image.new("1", (10_001, 10_000)), "PNG"))
