"""SQuAD's exact match and F1, and calibration error."""

import re
import string
from collections import Counter
from collections.abc import Sequence

import numpy as np

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
_ARTICLE = re.compile(r"\b(?:a|an|the)\b")
BINS = 10


def normalised_words(answer: str) -> list[str]:
    return _ARTICLE.sub(" ", answer.lower().translate(_NO_PUNCTUATION)).split()


def grade(prediction: str, answers: Sequence[str]) -> tuple[float, float]:
    """Exact match and F1, from 0 to 1, against the best of the answers. "" means no answer."""
    predicted = normalised_words(prediction)
    accepted = [words for words in map(normalised_words, answers) if words] or [[]]
    if predicted in accepted:
        return 1.0, 1.0
    return 0.0, max(
        2 * (Counter(predicted) & Counter(words)).total() / (len(predicted) + len(words))
        for words in accepted
    )


def reliability(scores: Sequence[float], right: Sequence[float]) -> list[tuple[float, float, int]]:
    """Mean score, share right and count, for each tenth of the score's range that has any."""
    score, correct = np.array(scores), np.array(right)
    bins = np.minimum((score * BINS).astype(int), BINS - 1)
    members = [bins == index for index in np.unique(bins)]
    return [(float(score[m].mean()), float(correct[m].mean()), int(m.sum())) for m in members]


def calibration_error(scores: Sequence[float], right: Sequence[float]) -> float:
    gaps = (abs(score - share) * count for score, share, count in reliability(scores, right))
    return sum(gaps) / len(scores)
