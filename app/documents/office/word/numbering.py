"""Counts Word's automatic list and clause numbers."""

import re
from collections import defaultdict

from coattend.app.documents.office.package import NOTHING, Element, value
from coattend.app.documents.symbols import counted

_STYLES = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"}
_LEVELS = 9


class Numbering:
    def __init__(self, root: Element) -> None:
        abstracts = {a.get("abstractNumId", ""): a for a in root.findall("abstractNum")}
        by_style = {value(abstract, "styleLink"): abstract for abstract in abstracts.values()}
        self._lists: dict[str, tuple[Element, dict[int, Element]]] = {}
        self._restarts: dict[tuple[str, int], int] = {}
        self._counts: dict[Element, dict[int, int]] = defaultdict(dict)
        for instance in root.findall("num"):
            list_id = instance.get("numId", "")
            abstract = abstracts.get(value(instance, "abstractNumId"), NOTHING)
            if link := value(abstract, "numStyleLink"):
                abstract = by_style.get(link, abstract)
            levels = [*abstract.findall("lvl")[:_LEVELS], *instance.findall("lvlOverride/lvl")]
            self._lists[list_id] = abstract, {int(e.get("ilvl", 0)): e for e in levels}
            for override in instance.findall("lvlOverride"):
                if start := value(override, "startOverride"):
                    self._restarts[list_id, int(override.get("ilvl", 0))] = int(start)

    def next_label(self, list_id: str, level: str | None, style_id: str) -> str:
        """Such as "4.2", "(a)" or "•". Lists made from one definition share their count."""
        abstract, levels = self._lists.get(list_id, (NOTHING, {}))
        of_style = (at for at, e in levels.items() if style_id and value(e, "pStyle") == style_id)
        depth = int(level) if level else next(of_style, 0)
        if depth not in levels:
            return ""
        counts = self._counts[abstract]
        for at in range(min(depth, _LEVELS)):
            counts.setdefault(at, _start(levels.get(at, NOTHING)))
        following = counts[depth] + 1 if depth in counts else _start(levels[depth])
        counts[depth] = self._restarts.pop((list_id, depth), following)
        for at in range(depth + 1, _LEVELS):
            if depth < int(value(levels.get(at, NOTHING), "lvlRestart", str(at))):
                counts.pop(at, None)
        if value(levels[depth], "numFmt") == "bullet":
            return "•"
        in_digits = levels[depth].find("isLgl") is not None

        def number(place: re.Match[str]) -> str:
            at = int(place[1]) - 1
            kind = "" if in_digits else value(levels.get(at, NOTHING), ".//numFmt")
            return format_number(counts.get(at, 1), kind)

        return re.sub(r"%([1-9])", number, value(levels[depth], "lvlText")).strip()


def format_number(number: int, kind: str) -> str:
    if kind == "decimalZero":
        return f"{number:02}"
    return "" if kind == "none" else counted(number, _STYLES.get(kind, "1"))


def _start(level: Element) -> int:
    return int(value(level, "start", "0"))
