"""The one shape of text that every format is read into."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

_RAISED = str.maketrans("0123456789+-\u2212\u2013=()n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ⁿ")
_LOWERED = str.maketrans("0123456789+-\u2212\u2013=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎")
_SAME_ON_THE_LINE = re.compile(r"(?i:st|nd|rd|th|er?|re|ème|me|o|tm|sm)|\[.*\]|[\W_]*")
_ONE_TERM = re.compile(r"[\w.,]*")
_BREAKS = re.compile(r"[\t-\r\x85\u2028\u2029]")
_TALLEST = 12


def raised(text: str) -> str:
    """A superscript that cannot fuse with its base: 10⁶, 4th, x^k."""
    return _shifted(text, _RAISED, "^")


def lowered(text: str) -> str:
    return _shifted(text, _LOWERED, "_")


def _shifted(text: str, forms: dict[int, int], sign: str) -> str:
    core = text.strip()
    if all(ord(character) in forms or character in ", " for character in core):
        return text.translate(forms)
    if _SAME_ON_THE_LINE.fullmatch(core):
        return text
    return text.replace(core, f"{sign}{core}" if core.isalnum() else f"{sign}({core})")


def fraction(above: str, below: str) -> str:
    return "/".join(part if _ONE_TERM.fullmatch(part) else f"({part})" for part in (above, below))


def tick_box(ticked: bool) -> str:
    return "[X]" if ticked else "[ ]"


def one_line(text: str) -> str:
    return " ".join(filter(None, map(str.strip, _BREAKS.split(text))))


def table_text(rows: Iterable[Sequence[str]]) -> str:
    """A line for each row and a tab between cells. An empty row ends a block, as a blank line.

    Columns that are empty at either side of a block go, and so do the tabs after a lone title.
    """
    trimmed = (_trimmed([one_line(cell) if cell else "" for cell in row]) for row in rows)
    return blocks_text(_block_text(list(block)) for full, block in groupby(trimmed, bool) if full)


def grid_text(rows: Iterable[Sequence[str]]) -> str:
    """A table of a letter or a web page, where cells also serve to place whole blocks."""
    parts = []
    for placing, group in groupby(filter(any, rows), _places_blocks):
        alike = list(group)
        parts += [cell for row in alike for cell in row] if placing else [table_text(alike)]
    return blocks_text(parts)


def _places_blocks(row: Sequence[str]) -> bool:
    cells = list(filter(None, row))
    if len(cells) <= 2 and all("\n" in cell for cell in cells):  # addresses side by side
        return True
    return any(("\t" in cell and "\n" in cell) or cell.count("\n") > _TALLEST for cell in cells)


def _trimmed(cells: list[str]) -> list[str]:
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _block_text(rows: list[list[str]]) -> str:
    first = min(next(at for at, cell in enumerate(row) if cell) for row in rows)
    width = max(map(len, rows))
    return "\n".join(
        "\t".join(row[first:]) + "\t" * (width - len(row)) * (len(row) > first + 1) for row in rows
    )


def blocks_text(blocks: Iterable[str]) -> str:
    """A blank line between those that hold anything."""
    return "\n\n".join(block for block in blocks if block.strip())
