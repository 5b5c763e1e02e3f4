"""Questions as people really type them, and questions made from a sentence."""

import random
import string

_FILLER = frozenset(["a", "an", "are", "did", "do", "does", "is", "of", "the", "was", "were"])
_ASKING = ("what", "what", "what", "who", "which", "when", "where", "why", "how", "how many")


def retype(question: str, chance: random.Random) -> str:
    """Drops or adds the question mark, and sometimes makes a typo or leaves only keywords."""
    words = question.rstrip("? ").split() or [question]
    slip = chance.random()
    if slip < 0.35:
        index = chance.randrange(len(words))
        words[index] = _mistype(words[index], chance)
    elif slip < 0.5:
        words = [word for word in words if word.lower() not in _FILLER] or words
    return " ".join(words) + ("" if question.rstrip().endswith("?") else "?")


def _mistype(word: str, chance: random.Random) -> str:
    if len(word) < 4 or not word.isalpha():
        return word
    at, letter = chance.randrange(1, len(word) - 1), chance.choice(string.ascii_lowercase)
    slips = (word[at + 1], word[at + 1] + word[at], letter + word[at + 1])
    return word[:at] + chance.choice(slips) + word[at + 2 :]


def cloze(sentence: str, chance: random.Random) -> str:
    """A question word, then what is left around a gap in the sentence."""
    words = sentence.rstrip(". ").split()
    gap = chance.randint(0, len(words))
    after = gap + chance.randint(1, 5)
    sides = [words[max(0, gap - chance.randint(3, 9)) : gap], words[after:][: chance.randint(3, 9)]]
    chance.shuffle(sides)
    kept = [word for side in sides for word in side if chance.random() < 0.85]
    return " ".join([chance.choice(_ASKING), *kept]) + "?"
