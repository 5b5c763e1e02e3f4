"""Questions as people really type them."""

import random
import string

_FILLER = frozenset(["a", "an", "are", "did", "do", "does", "is", "of", "the", "was", "were"])
# These decide what kind of answer is wanted, and some of their slips are other words.
_MISSPELT = {
    "where": ["were", "were", "wher", "whre"],
    "when": ["wen", "whn", "whne"],
    "which": ["wich", "witch", "whcih"],
    "what": ["wat", "waht", "wht"],
    "who": ["woh", "ho"],
}


def retype(question: str, chance: random.Random) -> str:
    """Drops or adds the question mark, and may make a typo, leave keywords or change case."""
    words = question.rstrip("? ").split() or [question]
    slip = chance.random()
    if (slips := _MISSPELT.get(words[0].lower())) and chance.random() < 0.7:
        words[0] = chance.choice(slips).capitalize()
    if slip < 0.55:
        words = [_mistype(word, chance) if chance.random() < 0.35 else word for word in words]
    elif slip < 0.65:
        words = [word for word in words if word.lower() not in _FILLER] or words
    elif slip < 0.9:
        words = [word.lower() if slip < 0.85 else word.upper() for word in words]
    return " ".join(words) + ("" if question.rstrip().endswith("?") else "?")


def _mistype(word: str, chance: random.Random) -> str:
    if len(word) < 4 or not word.isalpha():
        return word
    at, letter = chance.randrange(1, len(word) - 1), chance.choice(string.ascii_lowercase)
    slips = (word[at + 1], word[at + 1] + word[at], letter + word[at + 1])
    return word[:at] + chance.choice(slips) + word[at + 2 :]


def gibberish(chance: random.Random) -> str:
    """What a hand on the keyboard types."""
    keys = chance.choice([string.ascii_lowercase, "asdfghjkl", "qwertyuiop", "zxcvbnm"])

    def word() -> str:
        start, length = chance.randrange(len(keys) - 3), chance.randint(3, 9)
        in_a_row = len(keys) < 20 and chance.random() < 0.4
        return "".join(keys[start : start + length] if in_a_row else chance.choices(keys, k=length))

    return " ".join(word() for _ in range(chance.choice([1, 1, 2, 3]))) + chance.choice(["", "?"])
