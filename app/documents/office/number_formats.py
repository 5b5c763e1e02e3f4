"""Shows a spreadsheet's number as its format code says, in English."""

import calendar
import operator
import re
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache

_DATE = "yyyy-mm-dd"  # where each reader's own settings choose, the one order that is unambiguous
BUILT_IN = {
    **dict(enumerate(("0", "0.00", "#,##0", "#,##0.00"), 1)),
    **dict(enumerate(("0%", "0.00%", "0.00E+00", "# ?/?", "# ??/??", _DATE, "d-mmm-yy"), 9)),
    **dict(enumerate(("d-mmm", "mmm-yy", "h:mm AM/PM", "h:mm:ss AM/PM", "h:mm", "h:mm:ss"), 16)),
    **dict.fromkeys((5, 6, 37, 38, 41, 42), "#,##0;(#,##0)"),
    **dict.fromkeys((7, 8, 39, 40, 43, 44), "#,##0.00;(#,##0.00)"),
    **dict.fromkeys((*range(27, 32), 36, *range(50, 59)), _DATE),
    **dict(enumerate(("mm:ss", "[h]:mm:ss", "mm:ss.0", "##0.0E+0"), 45)),
    22: f"{_DATE} h:mm",
}
_TOKEN = re.compile(
    r'(?is)"[^"]*"?|[\\_*].|\[[^\]]*\]?|General|AM/PM|A/P|E[+-]|y+|m+|d+|h+|s+(?:\.0{1,3})?|.'
)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)(-?\d+(?:\.\d+)?)\]")
_COMPARE = {
    **{"<": operator.lt, "<=": operator.le, "=": operator.eq},
    **{">": operator.gt, ">=": operator.ge, "<>": operator.ne},
}
_TIME_PART = re.compile(r"(?i)[ymdhs]|\[(?:h+|m+|s+)\]")
_PLACES = ("0", "#", "?")
_EPOCH, _DAY = datetime(1899, 12, 30), timedelta(days=1)
_LAST_DAY = 2_957_000
_EXACT = Context(prec=1000, rounding=ROUND_HALF_UP)
_LONGEST_CODE = 255


def serial_of(moment: datetime) -> float:
    return (moment.replace(tzinfo=None) - _EPOCH) / _DAY


def displayed(number: float, code: str, from_1904: bool) -> str:
    tokens, signed = _section(number, _sections(code[:_LONGEST_CODE] or "General"))
    if any(map(_TIME_PART.match, tokens)):
        if 0 <= number < _LAST_DAY:
            return _moment(number, tokens, from_1904).strip()
        tokens, signed = ["General"], True
    text = _number(Decimal(f"{abs(number):.15g}"), tokens).strip()
    return f"-{text}" if signed and number < 0 and re.search("[1-9]", text) else text


@lru_cache(1024)
def _sections(code: str) -> list[list[str]]:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append("General" if token.lower() in ("general", "@") else token)
    return sections[:-1] if len(sections) > 1 and "@" in code.rpartition(";")[2] else sections[:3]


def _section(number: float, sections: list[list[str]]) -> tuple[list[str], bool]:
    """The part of the code that applies, and whether it leaves the minus sign to be added."""
    usual = (number > 0 or (number == 0 and len(sections) < 3), number < 0, True)
    conditional = any(map(_CONDITION.match, sections[0]))
    for at, tokens in enumerate(sections):
        if rule := next(filter(None, map(_CONDITION.match, tokens)), None):
            if _COMPARE[rule[1]](number, float(rule[2])):
                return tokens, not (rule[1].startswith("<") and float(rule[2]) <= 0)
        elif usual[at] or at == len(sections) - 1:
            return tokens, at != 1 or conditional
    return ["General"], True


def _literal(token: str) -> str:
    if token.startswith("["):
        return token[2:-1].partition("-")[0] if token.startswith("[$") else ""
    return "" if token[0] in "_*" else token[1:] if token[0] == "\\" else token.strip('"')


def _number(number: Decimal, tokens: list[str]) -> str:
    number *= 100 ** tokens.count("%")
    places = [at for at, token in enumerate(tokens) if token in _PLACES]
    if "General" in tokens or not places:
        general = f"{float(number):.15g}".upper()
        return "".join(general if token == "General" else _literal(token) for token in tokens)
    if "/" in tokens[places[0] : places[-1] + 2]:
        return _fraction(number, tokens, places[0])
    for at, token in enumerate(tokens):
        if token.upper() in ("E+", "E-"):
            whole, decimals = (sum(t in _PLACES for t in part) for part in _halves(tokens[:at]))
            step = max(whole, 1)
            if step == 1:
                number = Context(prec=decimals + 1, rounding=ROUND_HALF_UP).plus(number)
            power = number.adjusted() // step * step if number else 0
            sign = "-" if power < 0 else token[1].strip("-")
            mantissa = _decimal(number.scaleb(-power), tokens[:at])
            return f"{mantissa}{token[0]}{sign}{_whole(str(abs(power)), tokens[at + 1 :])}"
    return _decimal(number, tokens)


def _halves(tokens: list[str]) -> tuple[list[str], list[str]]:
    point = tokens.index(".") if "." in tokens else len(tokens)
    return tokens[:point], tokens[point:]


def _decimal(number: Decimal, tokens: list[str]) -> str:
    last = max((at for at, token in enumerate(tokens) if token in _PLACES), default=-1)
    while tokens[last + 1 : last + 2] == [","]:  # each of these divides by a thousand
        number, tokens = number / 1000, tokens[: last + 1] + tokens[last + 2 :]
    before, after = _halves(tokens)
    places = [token for token in after if token in _PLACES]
    rounded = _EXACT.quantize(number, Decimal(1).scaleb(-len(places)))
    whole, _, decimals = f"{rounded:f}".partition(".")
    digits = iter(decimals.rstrip("0").ljust(len("".join(places).rstrip("#?")), "0"))
    tail = "".join(next(digits, "") if token in _PLACES else _literal(token) for token in after)
    return _whole(whole.lstrip("0"), before) + tail


def _whole(digits: str, tokens: list[str]) -> str:
    """Fills the places from the right. The first takes the digits that remain."""
    places = [at for at, token in enumerate(tokens) if token in _PLACES]
    if not places:
        return "".join(map(_literal, tokens)) + digits
    digits = digits.zfill(len("".join(tokens[at] for at in places).lstrip("#?")))
    pieces = ["" if token in _PLACES else _literal(token) for token in tokens]
    if "," in tokens[places[0] : places[-1]]:
        pieces[places[0] : places[-1]] = [re.sub(r"\B(?=(\d{3})+$)", ",", digits)]
        return "".join(pieces)
    for at in reversed(places[1:]):
        digits, pieces[at] = digits[:-1], digits[-1:]
    pieces[places[0]] = digits
    return "".join(pieces)


def _fraction(number: Decimal, tokens: list[str], first: int) -> str:
    bar = tokens.index("/", first)
    end = next((at for at in range(bar + 1, len(tokens)) if tokens[at] not in "0123456789#?"), None)
    below = "".join(tokens[bar + 1 : end])
    whole = int(number) if any(token not in _PLACES for token in tokens[first:bar]) else 0
    if below.isdigit() and int(below):
        above, under = round((number - whole) * int(below)), int(below)
    else:
        nearest = Fraction(number - whole).limit_denominator(10 ** max(len(below), 1) - 1)
        above, under = nearest.as_integer_ratio()
    if above in (0, under):
        text = str(whole + above // under)
    else:
        text = f"{whole or ''} {above}/{under}".lstrip()
    outside = (tokens[:first], tokens[end:] if end else [])
    return text.join("".join(map(_literal, side)) for side in outside)


def _moment(days: float, tokens: list[str], from_1904: bool) -> str:
    lowered = [token.lower() for token in tokens]
    decimals = max(len(token.partition(".")[2]) if token[0] == "s" else 0 for token in lowered)
    seconds = round(days * 86_400, decimals)
    # Excel counts a 29 February 1900 that never was.
    moment = _EPOCH + timedelta(1462 if from_1904 else days < 60, seconds)
    hour = (moment.hour - 1) % 12 + 1 if {"am/pm", "a/p"} & {*lowered} else moment.hour
    parts = [at for at, token in enumerate(lowered) if _TIME_PART.match(token)]
    kinds = ["", *(lowered[at].lstrip("[")[0] for at in parts), ""]
    pieces = list(map(_literal, tokens))
    for at, before, kind, after in zip(parts, kinds, kinds[1:], kinds[2:], strict=False):
        letters, _, zeros = lowered[at].strip("[]").partition(".")
        size = len(letters)
        if tokens[at].startswith("["):
            pieces[at] = f"{int(seconds // {'h': 3600, 'm': 60, 's': 1}[kind]):0{size}}"
        elif kind == "y":
            pieces[at] = str(moment.year) if size > 2 else f"{moment.year % 100:02}"
        elif size > 2 and kind in "md":
            month, day = calendar.month_name[moment.month], calendar.day_name[moment.weekday()]
            pieces[at] = (month if kind == "m" else day)[: {3: 3, 5: 1}.get(size)]
        else:
            minute_or_month = moment.minute if before == "h" or after == "s" else moment.month
            count = {"m": minute_or_month, "d": moment.day, "h": hour, "s": moment.second}[kind]
            part_second = f".{moment.microsecond:06}"[: len(zeros) + 1] if zeros else ""
            pieces[at] = f"{count:0{min(size, 2)}}{part_second}"
    for at, token in enumerate(lowered):
        if token in ("am/pm", "a/p"):
            pieces[at] = tokens[at].split("/")[moment.hour >= 12]
    return "".join(pieces)
