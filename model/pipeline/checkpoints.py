"""A checkpoint's answers by the rules of the pipeline that `transformers` had, scores included.

They differ from a reader's: lengths count tokens, each window is normalised alone, and spans that
read alike pool their scores. Only one rule is ours, that a span never cuts a value.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from coattend.model.errors import InputError, ModelError
from coattend.model.pipeline.arguments import Found, Parameters
from coattend.model.text.tokens import Floats, Ints
from coattend.model.text.units import Kind, find_units

if TYPE_CHECKING:
    from coattend.model.store.huggingface import Checkpoint

_SEQUENCE, _STRIDE, _ANSWER = 384, 128, 15
_WINDOWS_AT_ONCE = 8


def checkpoint_answers(
    network: "Checkpoint", question: str, context: str, parameters: Parameters
) -> list[Found]:
    asked = network.tokenizer.vocabulary_ids(question)
    ids, starts, ends = _tokens(network, context, parameters.align_to_words)
    count = 2 * parameters.top_k + 10 if parameters.align_to_words else parameters.top_k
    found, null = dict[str, Found](), 1.0
    for first, logits in _windows(network, asked, ids, parameters):
        if not np.isfinite(logits).all():
            raise ModelError("The model gave a score that is not finite.")
        start, end = np.exp(logits - np.logaddexp.reduce(logits.astype(float))).T
        null = min(null, float(start[0] * end[0]))
        table = np.outer(start[1:], end[1:])
        rows, columns = np.triu_indices(len(table))
        short = columns - rows < (parameters.max_answer_len or _ANSWER)
        rows, columns = rows[short], columns[short]
        for best in np.argsort(-table[rows, columns], kind="stable")[:count]:
            i, j = rows[best], columns[best]
            low, high = int(starts[first + i]), int(ends[first + j])
            fresh = Found(score=0.0, start=low, end=high, answer=context[low:high])
            found.setdefault(fresh["answer"].lower(), fresh)["score"] += float(table[i, j])
    answers = list(found.values())
    if parameters.handle_impossible_answer:
        answers.append(Found(score=null, start=0, end=0, answer=""))
    return sorted(answers, key=lambda answer: -answer["score"])


def _tokens(network: "Checkpoint", context: str, whole_words: bool) -> tuple[Ints, Ints, Ints]:
    """Each token's id, and where a span that starts on it or ends on it does so."""
    encoding = network.tokenizer.backend.encode(context, add_special_tokens=False)
    if not len(encoding):
        raise InputError("context has no words.")
    starts, ends = np.array(encoding.offsets, np.int32).T
    if whole_words:
        words = np.array(encoding.word_ids)
        starts = starts[words.searchsorted(words)]
        ends = ends[words.searchsorted(words, "right") - 1]
    low, high = np.arange(len(context) + 1), np.arange(len(context) + 1)
    units = find_units(context)
    for start, end, _ in units[units[:, 2] == Kind.VALUE]:
        low[start:end], high[start + 1 : end] = start, end
    return np.array(encoding.ids, np.int32), low[starts], high[ends]


def _windows(
    network: "Checkpoint", asked: Ints, ids: Ints, parameters: Parameters
) -> Iterator[tuple[int, Floats]]:
    """The place of each window's first token, and its logits."""
    length = min(parameters.max_seq_len or _SEQUENCE, network.longest)
    stride = min(length // 2, _STRIDE) if parameters.doc_stride is None else parameters.doc_stride
    size = length - len(asked) - network.layout.special_tokens
    if size < len(ids) and size <= stride:
        raise InputError(
            f"A max_seq_len of {length} leaves {max(size, 0)} tokens beside this question, "
            f"which must be more than the doc_stride of {stride}."
        )
    firsts = range(0, len(ids) - stride, size - stride) if size < len(ids) else range(1)
    for done in range(0, len(firsts), _WINDOWS_AT_ONCE):
        group = firsts[done : done + _WINDOWS_AT_ONCE]
        pairs = [network.layout.pair(asked, ids[first : first + size]) for first in group]
        yield from zip(group, network.logits(pairs), strict=True)
