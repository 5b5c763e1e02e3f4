"""Writes an Office equation on one line."""

from coattend.app.documents.office.package import Element, value
from coattend.app.documents.shape import fraction, lowered, raised

_ROWS = {"m": "; ", "eqArr": "; ", "mr": ", ", "func": " "}


def equation_text(element: Element) -> str:
    def part(name: str) -> str:
        return "".join(map(equation_text, element.findall(name)))

    tag = element.tag
    if tag == "t":
        return element.text or ""
    if tag == "del" or tag.endswith("Pr"):
        return ""
    if tag == "f":
        return fraction(part("num"), part("den"))
    if tag in ("sSup", "sSub", "sSubSup", "limLow"):
        return part("e") + lowered(part("sub") + part("lim")) + raised(part("sup"))
    if tag == "rad":
        return f"{raised(part('deg'))}√({part('e')})"
    if tag == "nary":
        sign = value(element, "naryPr/chr", "∫")
        return f"{sign}{lowered(part('sub'))}{raised(part('sup'))} {part('e')}"
    if tag == "d":
        inside = value(element, "dPr/sepChr", "|").join(map(equation_text, element.findall("e")))
        return value(element, "dPr/begChr", "(") + inside + value(element, "dPr/endChr", ")")
    text = ""
    for child in element:
        if piece := equation_text(child):
            mixed_number = child.tag == "f" and text[-1:].isdigit()
            text += (" " if mixed_number else _ROWS.get(tag, "") if text else "") + piece
    return text
