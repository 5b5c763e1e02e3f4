import subprocess
import sys

import pytest
from made_files import SCAN, office, pdf, with_member, word

from coattend.app.documents import MEDIA_TYPES, SUFFIXES, read_document
from coattend.model import InputError, TooLargeError

OLD_OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
REFUSED = {
    "blank scan": (lambda: pdf(SCAN), ".pdf", "probably a scan"),
    "encrypted pdf": (lambda: pdf("Oslo", encrypt="secret"), ".pdf", "encrypted"),
    "cut pdf": (lambda: pdf("Oslo")[:-60], ".pdf", "damaged or incomplete PDF"),
    "no pdf": (lambda: b"<h1>Not found</h1>", ".pdf", "damaged or incomplete PDF"),
    "cut docx": (lambda: word("Oslo")[:-60], ".docx", "damaged or incomplete DOCX"),
    "bad xml": (lambda: with_member(word(), "word/document.xml", [b"<"]), ".docx", "damaged"),
    "other archive": (lambda: office("drawing", ""), ".docx", "not a DOCX, XLSX or PPTX"),
    "encrypted docx": (
        lambda: OLD_OFFICE + "EncryptedPackage".encode("utf-16-le"),
        ".docx",
        "encrypted",
    ),
    "doc": (lambda: OLD_OFFICE, ".docx", "old Office"),
    "blank docx": (word, ".docx", "no text"),
    "bad charset": (lambda: b"Content-Type: text/plain; charset=nil\n\nHi", ".eml", "decoded"),
    "code page": (lambda: "Hello\nZürich".encode("cp1252"), ".csv", "not UTF-8 at line 2"),
    "binary": (lambda: b"\x7fELF\x02\x01\x01\0\0\0\0\0", ".txt", "neither text"),
    "cut picture": (lambda: b"\x89PNG\r\n", ".txt", "damaged or incomplete image"),
    "heic": (lambda: b"\0\0\0\x18ftypheic", ".jpg", "save it as PNG or JPEG"),
    "empty": (lambda: b"", ".txt", "empty"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_file_that_cannot_be_read_is_refused_with_its_cause(case):
    make, suffix, cause = REFUSED[case]
    with pytest.raises(InputError, match=cause) as refusal:
        read_document(make(), MEDIA_TYPES[suffix])
    assert not isinstance(refusal.value, TooLargeError)


def test_a_path_is_read_by_its_suffix_unless_its_bytes_tell(tmp_path):
    (tmp_path / "a.MD").write_text("*Tartu*")
    (tmp_path / "b.md").write_bytes(pdf("Bees", "Tartu"))
    assert read_document(str(tmp_path / "a.MD")).text == "Tartu"
    document = read_document(tmp_path / "b.md")
    assert (document.pages, document.page(0), document.page(6)) == (["Bees", "Tartu"], 1, 2)
    with pytest.raises(InputError, match="No such file"):
        read_document(tmp_path / "c.md")
    assert {".pdf", ".xlsx", ".pptx", ".tiff", ".xhtml"} < SUFFIXES


@pytest.mark.parametrize("suffix", [".txt", ".csv", ".md", ".html", ".pdf", ".docx"])
def test_the_limit_on_text_is_exact(suffix):
    data = {".pdf": pdf, ".docx": word}.get(suffix, str.encode)("Oslo")
    assert read_document(data, MEDIA_TYPES[suffix], 4).text == "Oslo"
    with pytest.raises(TooLargeError, match="limit of 3 characters"):
        read_document(data, MEDIA_TYPES[suffix], 3)


def test_only_the_library_that_a_file_needs_is_imported():
    program = """import sys
from coattend.app.documents.formats import parse
heavy = {"torch", "numpy", "pypdfium2", "turbohtml", "lxml", "markdown_it", "rapidocr", "cv2"}
print(sorted(heavy & set(sys.modules)))
parse(sys.stdin.buffer.read(), "", 99)
print(sorted(heavy & set(sys.modules)))"""
    run = subprocess.run([sys.executable, "-c", program], input=pdf("Oslo"), capture_output=True)
    assert run.stdout.decode().splitlines() == ["[]", "['numpy', 'pypdfium2']"]
