"""What the fonts that draw symbols in the places of letters show, and how lists count."""

from coattend.app.documents.document import UNKNOWN

_SYMBOL_LOW = (  # from 0x20
    " !∀#∃%&∋()*+,-./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_"
    "‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}~"
)
_SYMBOL_HIGH = (  # from 0xA0
    "€ϒ′≤/∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…|—↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪ ⟩∫"  # noqa: RUF001
)
_WINGDINGS = {
    **dict(zip(b" (*JKLlnoqrsuvx", " ☎✉☺😐☹•▪☐☐☐♦♦❖☒", strict=True)),
    **dict(
        zip(b"\x9f\xa1\xa7\xa8\xab\xd8\xdf\xe0\xe8\xfb\xfc\xfd\xfe", "•○▪☐★➢←→→✗✓☒☑", strict=True)
    ),
}
_FONTS = {
    "symbol": dict([*enumerate(_SYMBOL_LOW, 0x20), *enumerate(_SYMBOL_HIGH, 0xA0)]),
    "wingdings": _WINGDINGS,
    "wingdings2": dict(zip(b" OPQRST\x97\xa3", " ✗✓☒☑☒☒•☐", strict=True)),
    "wingdings3": {0x20: " "},
    "webdings": dict(zip(b" acr", " ✓☐✗", strict=True)),
}
PRIVATE = 0xF000
"""Office stores such a font's characters this far up, in Unicode's private area."""
_ROMAN = (
    *((1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l")),
    *((40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i")),
)


def as_shown(text: str, font: str) -> str:
    """`text` as `font` draws it. Most fonts draw it as it is."""
    shapes = _FONTS.get(font.lower().replace(" ", "").removesuffix("-regular").removesuffix("mt"))
    if shapes is None:
        return text
    return "".join(
        shapes.get(code & 0xFF, UNKNOWN)
        if code & ~0xFF in (0, PRIVATE) and code > 31
        else chr(code)
        for code in map(ord, text)
    )


def counted(number: int, style: str) -> str:
    """In one of HTML's list styles: 1, a, A, i or I."""
    if style not in ("a", "A", "i", "I") or not 0 < number < 4000:
        return str(number)
    if style in "aA":
        return chr(ord(style) + (number - 1) % 26) * ((number + 25) // 26)
    text = ""
    for value, letters in _ROMAN:
        times, number = divmod(number, value)
        text += letters * times
    return text if style == "i" else text.upper()
