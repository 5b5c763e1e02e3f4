"""Reports a window's attention by word instead of by token."""

import numpy as np

from coattend.model.answers import Attended, WordAttention
from coattend.model.text.tokens import Floats
from coattend.model.text.windows import Window

WORDS_SHOWN = 16


def explain(question: str, window: Window, attention: Floats) -> list[WordAttention]:
    """For each word of the question, the words of the window that got most of its attention."""
    asked, text = window.question, window.text
    _, heads = np.unique(text.starts, return_index=True)
    by_word = np.add.reduceat(attention, heads, axis=1)  # [question tokens, words]
    explanation = []
    for token in np.flatnonzero(asked.opens_word):
        start, end = int(asked.starts[token]), int(asked.ends[token])
        weights = by_word[asked.starts == start].mean(0)
        attended = [
            Attended(int(text.starts[head]), int(text.ends[head]), window.passage, min(weight, 1.0))
            for word in np.argsort(-weights)[:WORDS_SHOWN]
            for head, weight in [(heads[word], float(weights[word]))]
        ]
        explanation.append(WordAttention(question[start:end], start, end, attended))
    return explanation
