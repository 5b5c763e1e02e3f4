"""Resolves the formatting that changes what text says, through Word's styles."""

from coattend.app.documents.office.package import NOTHING, Element, value

Properties = dict[str, str]
_WANTED = ("vanish", "strike", "dstrike", "vertAlign", "position", "sz", "numId", "ilvl")
_LONGEST_CHAIN = 32


class Styles:
    def __init__(self, root: Element) -> None:
        self._styles = {style.get("styleId", ""): style for style in root.findall("style")}
        self._resolved: dict[str, Properties] = {}

    def of(self, style_id: str) -> Properties:
        if style_id not in self._resolved:
            properties: Properties = {}
            style = self._styles.get(style_id, NOTHING)
            for _ in range(_LONGEST_CHAIN):
                own = direct(style.find("rPr")) | direct(style.find("pPr/numPr"))
                properties = own | properties
                if (style := self._styles.get(value(style, "basedOn"), NOTHING)) is NOTHING:
                    break
            self._resolved[style_id] = properties
        return self._resolved[style_id]


def direct(settings: Element | None) -> Properties:
    properties = {}
    for setting in () if settings is None else settings:
        if setting.tag in _WANTED:
            properties[setting.tag] = setting.get("val", "on")
        elif setting.tag == "rFonts" and (font := setting.get("ascii") or setting.get("hAnsi")):
            properties["font"] = font
    return properties
