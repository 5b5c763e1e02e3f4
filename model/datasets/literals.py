"""Reads a list or a mapping that was printed into a cell, as JSON or by Python, NumPy or pandas."""

import ast
import json
import re
from contextlib import suppress

_LONGEST = 100_000
_PART = re.compile(
    r"""(?P<value> '(?:[^'\\]|\\.)*+' | "(?:[^"\\]|\\.)*+" | \d++\.? | \} )
        (?P<gap> \s++(?=['"{\d]) )?
      | , \s*+ (?: dtype=[^,)]*+ | shape=\([^)]*+\) )
      | \b (?: array | np\.\w++ ) (?=\()
      | (?P<unclosed> ['"].* )""",
    re.VERBOSE | re.DOTALL,
)


def read_literal(cell: str) -> object:
    """The cell itself where it holds no such thing."""
    text = cell.strip()
    if text[:1] + text[-1:] not in ("[]", "{}") or len(text) > _LONGEST:
        return cell
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    with suppress(ValueError, RecursionError, SyntaxError, TypeError, MemoryError):
        return ast.literal_eval(_PART.sub(_plain, text))
    return cell


def _plain(part: re.Match[str]) -> str:
    """NumPy wraps values in their types, and parts an array's items with spaces alone."""
    return (part["value"] or part["unclosed"] or "") + ("," if part["gap"] else "")
