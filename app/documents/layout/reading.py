"""Strings pages together, so that a sentence can run from one to the next."""

from collections.abc import Iterable
from itertools import accumulate, pairwise

from coattend.app.documents.document import Document
from coattend.app.documents.layout.columns import regions_of
from coattend.app.documents.layout.flow import Passage, passage_of
from coattend.app.documents.layout.hyphens import join_wrapped
from coattend.app.documents.layout.margins import Furniture, parts_of
from coattend.app.documents.layout.page import Page, Row, Rules
from coattend.app.documents.layout.rows import rows_of_cells
from coattend.app.documents.layout.wraps import WRAP, runs_on
from coattend.app.documents.shape import blocks_text

_PAGE_START = "\f"


def read_pages(pages: list[Page], notes: Iterable[str]) -> Document:
    rules = [Rules(page.rules) for page in pages]
    parts = [
        parts_of(rows_of_cells(page.runs, lines), page.height)
        for page, lines in zip(pages, rules, strict=True)
    ]
    furniture, story, asides_seen = Furniture(parts), _Story(), set[str]()
    for number, (page, lines, (head, body, foot)) in enumerate(
        zip(pages, rules, parts, strict=True)
    ):
        head, foot = (furniture.kept(rows, number, body) for rows in (head, foot))
        asides = [aside for aside in page.asides if aside not in asides_seen]
        asides_seen.update(asides)
        above, text, below = (_passages(rows, lines, page.width) for rows in (head, body, foot))
        story.add_page(above, text, below, asides)
    before, *texts = join_wrapped(story.text()).split(_PAGE_START)
    starts = list(accumulate(map(len, texts[:-1]), initial=len(before)))
    dropped = ["Page numbers and repeats of headers and footers were left out."] * furniture.found
    return Document("".join([before, *texts]), starts, [*notes, *dropped])


def _passages(rows: list[Row], rules: Rules, width: float) -> list[Passage]:
    regions = regions_of(rows, rules) if rows else ()
    return [passage_of(region, rules, width) for region in regions if region.rows]


class _Story:
    """What would interrupt a sentence goes before or after its paragraph, on the same page."""

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._last: Passage | None = None
        self._paragraph = 0  # where in the pieces the page's last paragraph starts, or 0
        self._foot = self._feeds = ""

    def add_page(
        self, head: list[Passage], body: list[Passage], foot: list[Passage], asides: list[str]
    ) -> None:
        self._feeds += _PAGE_START
        head_text = blocks_text(passage.text for passage in head)
        if body:
            last, first = self._last, body[0]
            goes_on = last is not None and last.goes_on_in(first)
            if goes_on and head and last and last.last and first.first:
                goes_on = runs_on(last.last.text, first.first.text)
            paragraphs = _joined(body).split("\n\n")
            if goes_on:
                if self._foot and self._paragraph:
                    self._pieces.insert(self._paragraph, f"{self._foot}\n\n")
                    self._foot = ""
                paragraphs[1:1] = filter(None, (self._foot, head_text))
            else:
                self._write(self._foot, own_page=False)
                paragraphs[:0] = filter(None, [head_text])
            self._write(paragraphs[0], WRAP if goes_on else "\n\n")
            for paragraph in paragraphs[1:]:
                self._write(paragraph)
            is_whole = len(paragraphs) > 1 or not goes_on
            self._paragraph = len(self._pieces) - 1 if is_whole else 0
            self._last, self._foot = body[-1], ""
        self._foot = blocks_text([self._foot, *(passage.text for passage in foot), *asides])

    def text(self) -> str:
        self._write(self._foot, own_page=False)
        return "".join(self._pieces) + self._feeds

    def _write(self, text: str, gap: str = "\n\n", own_page: bool = True) -> None:
        if text:
            self._pieces += [gap if self._pieces else "", self._feeds * own_page, text]
            self._feeds *= not own_page


def _joined(passages: list[Passage]) -> str:
    pieces = [passages[0].text]
    for before, passage in pairwise(passages):
        pieces += [WRAP if before.goes_on_in(passage) else "\n\n", passage.text]
    return "".join(pieces)
