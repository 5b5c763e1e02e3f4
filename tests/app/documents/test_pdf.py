import zlib

import pytest
from made_files import pdf, placed, raw_pdf

from coattend.app.documents import read_document
from coattend.model import InputError

DAMAGED = ["The file is damaged, so text may be missing or wrong."]
LINES = "\n".join(f"Plot {number} gave {number * 37} kilos." for number in range(30))


def drawn(content, **font):
    return read_document(raw_pdf(zlib.compress(b"BT /F 12 Tf 50 700 Td %s ET" % content), **font))


@pytest.mark.parametrize(
    ("content", "text"),
    [
        (b"(10) Tj /F 8 Tf 5 Ts (-6) Tj /F 12 Tf 0 Ts ( m) Tj", "10⁻⁶ m"),
        (b"(in 1902) Tj 4 Ts (3) Tj 0 Ts ( or so) Tj", "in 1902³ or so"),
        (b"(CO) Tj /F 8 Tf -2 Ts (2) Tj", "CO₂"),
        (b"[(caf) -110 (\\302) 445 (e Z) -110 (\\310) 445 (urich)] TJ", "café Zürich"),
        (b"[(cre) 445 (\\301) -110 (me and \\301a\\301)] TJ", "crème and `a`"),
        (b"(\\256ne \\257our) Tj", "fine flour"),
        (b"(Rent . . . . . . . . . . 400) Tj", "Rent\t400"),
        (b"(Shown) Tj 0 900 Td (Off the page) Tj", "Shown"),
        (b"(Shown here) Tj 0.7 0.7 -0.7 0.7 60 660 Tm (DRAFT) Tj", "Shown here\n\nDRAFT"),
    ],
)
def test_characters_read_as_they_look(content, text):
    assert drawn(content).text == text


@pytest.mark.parametrize("angle", [90, 180, 270])
def test_a_table_that_is_turned_on_its_page_keeps_its_rows(angle):
    def draw(canvas):
        canvas.translate(300, 400)
        canvas.rotate(angle)
        placed((0, 842, "Rope"), (90, 842, "4"), (0, 856, "Nail"), (90, 856, "9"))(canvas)

    assert read_document(pdf(draw)).text == "Rope\t4\nNail\t9"


def test_the_values_in_a_form_follow_their_labels():
    def draw(canvas):
        labels = ("Boat: " + "_" * 40 + " Berth: ______", "Port:", "Insured", "PIN:")
        placed(*((60, 100 + 18 * at, label) for at, label in enumerate(labels)))(canvas)
        form, box = canvas.acroForm, {"height": 14, "width": 100}
        form.textfield("Teasel", x=110, y=739, **box)
        form.textfield("12", x=350, y=739, **box)
        form.choice(value="w", options=[("Oslo", "o"), ("Wick", "w")], x=110, y=721, **box)
        form.checkbox(True, x=110, y=703, size=14)
        form.textfield("1234", x=110, y=685, fieldFlags="password", **box)
        canvas.textAnnotation("Check this", (300, 300, 320, 320))

    document = read_document(pdf(draw))
    assert document.text == "Boat:\tTeasel\tBerth:\t12\nPort:\tWick\nInsured\t[X]\nPIN:"
    assert document.notes == ["Comments on page 1 were not read."]


def test_a_changed_byte_is_not_passed_off_as_sound():
    sound = zlib.compress(b"BT /F 12 Tf 50 700 Td (It costs 100 euros.) Tj ET", level=0)
    assert read_document(raw_pdf(sound)).notes == []
    assert read_document(raw_pdf(sound.replace(b"100", b"900"))).notes == DAMAGED


@pytest.mark.parametrize("packed", [0, 1])
@pytest.mark.parametrize("patch", [b"", bytes(40)], ids=["lost", "zeroed"])
def test_damage_in_the_middle_is_called_damage(packed, patch):
    sound = pdf("First page", LINES, pageCompression=packed)
    assert read_document(sound).notes == []
    at = sound.rindex(b"endstream") - 100
    assert read_document(sound[:at] + patch + sound[at + 40 :]).notes[:1] == DAMAGED


def test_a_page_whose_content_is_gone_is_not_called_a_scan():
    with pytest.raises(InputError, match="damaged"):
        read_document(raw_pdf(bytes(80)))
