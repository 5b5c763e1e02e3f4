"""Measures the file readers.

    python benchmarks/documents.py accuracy LABELLED_FILE [--model M] [--size N] [--cache FOLDER]
    python benchmarks/documents.py speed LABELLED_FILE
    python benchmarks/documents.py cases FOLDER

`accuracy` needs Chromium and the `test` extra. `speed` needs Linux.
"""

import hashlib
import html
import io
import json
import re
import shutil
import textwrap
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import cycle, groupby, islice
from pathlib import Path
from statistics import fmean

import numpy as np
import psutil
import pypdfium2 as pdfium
import typer
from common import cpu_name, print_table
from PIL import Image, ImageFilter
from playwright.sync_api import sync_playwright
from reportlab.pdfgen.canvas import Canvas

from coattend.app.documents import read_document
from coattend.model import InputError, Reader
from coattend.model.datasets import read_dataset
from coattend.model.evaluation.metrics import grade
from coattend.model.evaluation.outcomes import ask_all, em_and_f1
from coattend.model.store.catalog import DEFAULT_MODEL

FORMS = ("pdf", "scan")
FONTS = ("10.5pt sans-serif", "11pt serif")
BORDERS = ("border: 1px solid", "border-bottom: 1px solid #999", "")
DPI = 200

app = typer.Typer(add_completion=False)


def as_html(text: str, seed: int) -> str:
    """Lines with tabs become a table, and a text that is lined up with spaces is monospaced."""
    font = "8.5pt monospace" if "   " in text else FONTS[seed % len(FONTS)]
    page = [
        f"<style>body, td {{font: {font}}} div {{white-space: pre-wrap; min-height: 1.2em}}"
        f"table {{border-collapse: collapse}} td {{padding: 3px 10px; {BORDERS[seed % 3]}}}</style>"
    ]
    for is_table, lines in groupby(html.escape(text).split("\n"), lambda line: "\t" in line):
        rows = [
            "<tr><td>" + x.replace("\t", "<td>") if is_table else f"<div>{x}</div>" for x in lines
        ]
        page += ["<table>", *rows, "</table>"] if is_table else rows
    return "".join(page)


def typeset(texts: list[str]) -> Iterator[bytes]:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        for text in texts:
            page.set_content(as_html(text, seed_of(text)))
            yield page.pdf(
                format="A4", margin=dict.fromkeys(("top", "right", "bottom", "left"), "15mm")
            )


def scanned(pdf: bytes, seed: int) -> bytes:
    """A PDF of JPEG pictures, each a little skewed, blurred and noisy."""
    random, pages = np.random.default_rng(seed), []
    for page in pdfium.PdfDocument(pdf):
        picture = page.render(DPI / 72, grayscale=True).to_pil()
        picture = picture.rotate(random.uniform(-1, 1), Image.Resampling.BICUBIC, fillcolor=255)
        levels = 0.9 * np.asarray(picture.filter(ImageFilter.GaussianBlur(0.5))) + 15
        noisy = levels + 5 * random.standard_normal(levels.shape, np.float32)
        pages.append(Image.fromarray(noisy.clip(0, 255).astype(np.uint8)))
    pages[0].save(
        file := io.BytesIO(), "PDF", resolution=DPI, save_all=True, append_images=pages[1:]
    )
    return file.getvalue()


def seed_of(text: str) -> int:
    return int(hashlib.sha256(text.encode()).hexdigest()[:12], 16)


def read_back(texts: list[str], form: str, cache: Path) -> dict[str, str]:
    paths = {text: cache / f"{seed_of(text):012x}-{form}.txt" for text in texts}
    if missing := [text for text in texts if not paths[text].exists()]:
        cache.mkdir(parents=True, exist_ok=True)
        for text, pdf in zip(missing, typeset(missing), strict=True):
            data = scanned(pdf, seed_of(text)) if form == "scan" else pdf
            paths[text].write_text(read_document(data).text, "utf-8")
    return {text: path.read_text("utf-8") for text, path in paths.items()}


@app.command()
def accuracy(
    labelled: Path,
    model: str = DEFAULT_MODEL,
    area: str = "records",
    size: int | None = None,
    cache: Path = Path("build/documents"),
    form: list[str] | None = None,
    ask: bool = True,
) -> None:
    """Scores --size texts as given, as typeset PDFs and as scans. --no-ask only reads them back.

    What was read back is kept in --cache; empty it after a change to the file readers.
    """
    examples = [example for example in read_dataset(labelled).examples if example.area == area]
    texts = sorted({example.context for example in examples}, key=seed_of)[:size]
    examples = [example for example in examples if example.context in set(texts)]
    forms = {"text": {text: text for text in texts}}
    forms |= {name: read_back(texts, name, cache) for name in form or FORMS}
    reader, rows = Reader.load(model) if ask else None, []
    for name, read in forms.items():
        asked = [replace(example, context=read[example.context], span=None) for example in examples]
        words = fmean(grade(read[text], [text])[1] for text in texts)
        intact = fmean(squeezed(e.answers[0]) in squeezed(e.context) for e in asked if e.answers)
        rows.append([name, f"{100 * words:.1f}", f"{100 * intact:.1f}"])
        if reader:
            threshold = reader.config.decoding.no_answer_threshold or 1.0
            rows[-1].append(f"{em_and_f1(list(ask_all(reader, asked)), threshold)['f1']:.1f}")
    print(f"{len(examples)} questions on {len(texts)} texts\n")
    print_table(["Given as", "F1 of the words", "Answers intact, %", *["Overall"] * ask], rows)


def squeezed(text: str) -> str:
    return " ".join(text.split())


def book(lines: Iterator[str], pages: int) -> bytes:
    canvas = Canvas(file := io.BytesIO())
    for number in range(1, pages + 1):
        text = canvas.beginText(60, 770)
        text.setFont("Helvetica", 10, 14)
        text.textLines(list(islice(lines, 48)))
        canvas.drawText(text)
        canvas.drawCentredString(297, 40, str(number))
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def bare_text(pdf: bytes) -> None:
    for page in pdfium.PdfDocument(pdf):
        with closing(page), closing(page.get_textpage()) as characters:
            characters.get_text_range()


def cpu_seconds(work: Callable[[], object]) -> float:
    """The least of up to three runs, with the worker processes' share."""

    def used() -> float:
        own = psutil.Process()
        ended = own.cpu_times().children_user + own.cpu_times().children_system
        return time.process_time() + ended + sum(sum(c.cpu_times()[:2]) for c in own.children())

    times: list[float] = []
    while len(times) < 3 and sum(times) < 5:
        before = used()
        work()
        times.append(used() - before)
    return min(times)


@app.command()
def speed(labelled: Path) -> None:
    """Times PDFs made of the file's paragraphs, against PDFium's bare text."""
    texts = dict.fromkeys(example.context for example in read_dataset(labelled).examples)
    paragraphs = (line for text in texts for line in text.split("\n") if len(line) > 200)
    lines = cycle([line for text in paragraphs for line in (*textwrap.wrap(text, 95), "")])
    rows = []
    for files, pages in ((200, 1), (1, 300), (1, 3000)):
        pdfs = [book(lines, pages) for _ in range(files)]
        ours = cpu_seconds(lambda pdfs=pdfs: [read_document(pdf, "", 10**8) for pdf in pdfs])
        bare = cpu_seconds(lambda pdfs=pdfs: list(map(bare_text, pdfs)))
        statuses = (Path(f"/proc/{c.pid}/status").read_text() for c in psutil.Process().children())
        peak = max((int(re.findall(r"VmHWM:\s*(\d+)", s)[0]) for s in statuses), default=0)
        figures = (f"{ours:.2f}", f"{bare:.2f}", f"{ours / bare:.1f}", f"{peak / 1000:.0f}")
        rows.append([f"{files} of {pages}", *figures])
    print(f"{cpu_name()}\n")
    print_table(["Files and pages", "CPU s", "PDFium, CPU s", "Ratio", "Worker's peak, MB"], rows)


@app.command()
def cases(folder: Path) -> None:
    """Judges the documents that FOLDER/cases.json lists, by what each must contain or say."""
    passed = []
    for case in json.loads((folder / "cases.json").read_bytes()):
        if case["file"].startswith("labelled-"):
            continue
        try:
            document = read_document(folder / case["file"])
            text, said = re.sub(" +", " ", document.text), " ".join(document.notes)
        except InputError as error:
            text, said = "", str(error)
        passed.append(
            all(part in text for part in case.get("must_contain", ()))
            and not any(part in text for part in case.get("must_not_contain", ()))
            and all(part.lower() in said.lower() for part in case.get("must_say", ()))
        )
        if not passed[-1]:
            print(f"{case['file']}: {text!r} {said}")
    print(f"{sum(passed)} of {len(passed)}")


if __name__ == "__main__":
    app()
