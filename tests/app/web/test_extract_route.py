import io

import httpx
import openpyxl
import pytest
from made_files import SCAN, office, pdf, photo, saved, word

TOP_LEFT = (100, 80, 400, 160)


def extract(server, content, media_type="application/octet-stream"):
    headers = {"Content-Type": media_type}
    return httpx.post(f"{server}/extract", content=content, headers=headers, timeout=60)


def test_a_pdf_gives_its_text_pages_and_notes(server):
    assert extract(server, pdf("Bees", "In Tartu.", SCAN)).json() == {
        "text": "Bees\n\nIn Tartu.",
        "page_starts": [0, 6, 15],
        "notes": ["Little or no text was found on page 3."],
    }


def sheet():
    (book := openpyxl.Workbook()).active.append(["Bees", "Tartu"])
    book.save(file := io.BytesIO())
    return file.getvalue()


def slide():
    shape = "<cSld><spTree><sp><txBody><p><r><t>Tartu</t></r></p></txBody></sp></spTree></cSld>"
    listed = '<sldIdLst><sldId r:id="slide0"/></sldIdLst>'
    return office("presentation", listed, [("slide", "sld", shape)])


@pytest.mark.parametrize(
    ("make", "media_type", "text"),
    [
        (lambda: b'"Bees, wild",Tartu\r\n', "text/csv", "Bees, wild\tTartu"),
        (lambda: b'"Bees"\tTartu\r\n', "text/tab-separated-values", "Bees\tTartu"),
        (sheet, "application/octet-stream", "Bees\tTartu"),
        (slide, "application/octet-stream", "Tartu"),
        (lambda: saved(photo("Bees in Tartu").crop(TOP_LEFT), "PNG"), "image/png", "Bees in Tartu"),
    ],
    ids=["csv", "tsv", "xlsx", "pptx", "png"],
)
def test_tables_slides_and_images_give_their_text(server, make, media_type, text):
    assert extract(server, make(), media_type).json()["text"] == text


def test_the_content_type_tells_markdown_from_text(server):
    assert extract(server, b"*Tartu*", "text/markdown; charset=utf-8").json()["text"] == "Tartu"
    assert extract(server, b"*Tartu*", "text/plain").json()["text"] == "*Tartu*"


@pytest.mark.parametrize(
    ("make", "status", "cause"),
    [
        (lambda: pdf("Quistgaard", encrypt="secret"), 422, "encrypted"),
        (lambda: "Quistgaard é".encode("cp1252"), 422, "not UTF-8"),
        (lambda: word("Quistgaard " * 100_000), 413, "limit of 1,000,000 characters"),
    ],
)
def test_a_refusal_names_the_cause_and_not_the_text(shared_server, make, status, cause):
    response = extract(shared_server.url, make())
    assert (response.status_code, cause in response.json()["error"]) == (status, True)
    assert "Quistgaard" not in response.text + shared_server.log


def test_a_form_is_not_mistaken_for_the_file_in_it(server):
    response = httpx.post(f"{server}/extract", files={"file": ("a.txt", b"Tartu")})
    assert (response.status_code, "not a form" in response.json()["error"]) == (422, True)
