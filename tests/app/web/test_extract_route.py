import httpx
import pytest
from made_files import SCAN, pdf, word


def extract(server, content, media_type="application/octet-stream"):
    headers = {"Content-Type": media_type}
    return httpx.post(f"{server}/extract", content=content, headers=headers, timeout=60)


def test_a_pdf_gives_its_text_pages_and_notes(server):
    assert extract(server, pdf("Bees", "In Tartu.", SCAN)).json() == {
        "text": "Bees\n\nIn Tartu.",
        "page_starts": [0, 6, 15],
        "notes": ["Little or no text was found on page 3; a scan needs OCR first."],
    }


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
