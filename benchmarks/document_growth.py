"""Searches for files whose reading time grows faster than their size.

    python benchmarks/document_growth.py [--seed N] [--trials N]

Each trial repeats a few characters or bits of syntax, drawn at random, inside one kind of file.
Every bit is also tried alone. The exit status is 1 if a file four times the size takes over nine
times as long.
"""

import html
import io
import random
import time
import zipfile
from collections.abc import Callable
from contextlib import suppress

import openpyxl
import typer
from reportlab.pdfgen.canvas import Canvas

from coattend.app.documents.formats import MEDIA_TYPES, parse
from coattend.model import InputError

CLASSES = [
    *"aA1é \t\n\r.,;:-_\"'`<>&[]()*#|\\/=@{}!~^+",
    "\u0301",
    "\xad",
    "\U0001f1ea",
    "a ",
    "a-\n",
]
TAGS = [f"<{tag}>" for tag in ("div", "b", "td", "table", "ol", "li", "dt", "sup", "pre", "script")]
MARKDOWN = ["![", "](", "```\n", "> ", "- ", "1. ", "|-", "---\n", "a: b\n", "<!--", "</b>", "&#"]
STYLES = ["@media ", "a{", "p{color:red}", "</style><p>a<style>", ":not(", "/*"]
MAIL = ["=?utf-8?q?a?=", "\n ", "\nTo: a", "\n--b\n", "\n--b\n\na", "a@b.c,"]
SIZE, SLOWEST_PASS, WORST_GROWTH = 3000, 0.05, 9


def pdf_of(text: str, turn: Callable[[int], tuple[float, float]], width: int) -> bytes:
    canvas = Canvas(file := io.BytesIO(), (14_400, 14_400))
    canvas.setFont("Helvetica", 2)
    for number, start in enumerate(range(0, len(text), width)):
        canvas.drawString(*turn(number), text[start : start + width].replace("\n", " "))
    canvas.save()
    return file.getvalue()


def word_of(text: str) -> bytes:
    link = '<Relationship Id="a" Type="/officeDocument" Target="a.xml"/>'
    runs = html.escape(text).replace("\t", '</t></r><r><rPr><vertAlign val="subscript"/></rPr><t>')
    body = runs.replace("\n", "</t></r></p><p><r><t>").replace(",", "</t></r><r><t>")
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("_rels/.rels", f"<Relationships>{link}</Relationships>")
        archive.writestr("a.xml", f"<document><p><r><t>{body}</t></r></p></document>")
    return file.getvalue()


def workbook_of(text: str) -> bytes:
    book = openpyxl.Workbook()
    book.active.append([text, 1.5])
    book.active["B1"].number_format = text
    book.save(file := io.BytesIO())
    return file.getvalue()


def inside(before: str, after: str = "a") -> Callable[[str], bytes]:
    return lambda text: f"{before}{text}{after}".encode()


MULTIPART = "Content-Type: multipart/mixed; boundary=b\n\n--b\n\n"
KINDS: dict[str, tuple[str, Callable[[str], bytes], list[str]]] = {
    "CSV": (".csv", inside(""), ['",', "a,b\n"]),
    "TSV": (".tsv", inside(""), []),
    "Markdown": (".md", inside(""), TAGS + MARKDOWN),
    "HTML": (".html", inside(""), TAGS),
    "CSS": (".html", inside("<style>", "</style>a"), STYLES),
    "XHTML": (".xhtml", inside("<html>", "a</html>"), []),
    "mail header": (".eml", inside("To: ", "\n\na"), MAIL),
    "mail type": (".eml", inside("Content-Type: text/plain; ", "\n\na"), MAIL),
    "mail body": (".eml", inside(MULTIPART), MAIL),
    "flowed mail": (".eml", inside("Content-Type: text/plain; format=flowed\n\n"), ["a \n"]),
    "DOCX": (".docx", word_of, ["a\t", "a,", "a\n"]),
    "XLSX": (".xlsx", workbook_of, ["0", "_x00"]),
    "PDF bytes": (
        ".pdf",
        lambda text: pdf_of("a", lambda _: (9, 9), 1) + inside("", "%%EOF")(text),
        [">>stream\n"],
    ),
    "PDF line": (".pdf", lambda text: pdf_of(text, lambda _: (9, 9), 30_000), []),
    "PDF prose": (
        ".pdf",
        lambda text: pdf_of(text, lambda n: (n % 2 * 60, 14e3 - n // 2 * 2.4), 40),
        [],
    ),
    "PDF row": (".pdf", lambda text: pdf_of(text, lambda n: (n * 9, 9), 4), []),
    "PDF grid": (
        ".pdf",
        lambda text: pdf_of(text, lambda n: (n % 7 * 16 + n % 5, n // 7 * 2.4), 5),
        [],
    ),
}


def seconds(kind: str, unit: str, size: int) -> float:
    suffix, make, _ = KINDS[kind]
    data = make(unit * (size // len(unit)))
    started = time.process_time()
    with suppress(InputError):
        parse(data, MEDIA_TYPES[suffix], 10**6)
    return time.process_time() - started


def main(seed: int = 0, trials: int = 300, kind: list[str] | None = None) -> None:
    draw, kinds = random.Random(seed), kind or list(KINDS)
    units = [(name, unit) for name in kinds for unit in CLASSES + KINDS[name][2]]
    for name in draw.choices(kinds, k=trials):
        units.append(
            (name, "".join(draw.choices(CLASSES + 3 * KINDS[name][2], k=draw.randint(2, 3))))
        )
    found = 0
    for name, unit in units:
        large = seconds(name, unit, 4 * SIZE)
        if large > SLOWEST_PASS and large > WORST_GROWTH * (small := seconds(name, unit, SIZE)):
            large = seconds(name, unit, 4 * SIZE)  # the first may have paid for an import
            if large > max(WORST_GROWTH * small, SLOWEST_PASS):
                found += 1
                print(f"{name}: {unit!r} takes {small:.3f} s, then {large:.3f} s", flush=True)
    print(f"{found} of {len(units)} grow too fast")
    raise typer.Exit(found > 0)


if __name__ == "__main__":
    typer.run(main)
