"""Runs a transformer DCN on a CPU with ONNX Runtime's int8 kernels, and without PyTorch.

Activations are quantised as they come, so each window runs alone: in a batch, its result would
depend on its neighbours.
"""

from collections.abc import Sequence

import numpy as np

from coattend.model.cache import Cache
from coattend.model.engines.engine import Engine
from coattend.model.engines.int8.dcn import joint_session, separate_session
from coattend.model.store.config import TEXT_POSITION, Architecture
from coattend.model.store.folder import Tensors
from coattend.model.store.tensors import Quantised, floats
from coattend.model.text.tokens import Floats, Ints
from coattend.model.text.windows import Window, WindowScores


class Int8Engine(Engine):
    precision = "int8"

    def __init__(
        self,
        architecture: Architecture,
        tensors: Tensors,
        words: Quantised,
        cache: Cache,
        threads: int,
    ) -> None:
        self.architecture, self.words, self.cache = architecture, words, cache
        self.explains, self.workers = architecture.coattention, threads
        positions, types = (floats(tensors[f"embeddings.{n}"]) for n in ("positions", "types"))
        self.question_places = positions[:TEXT_POSITION] + types[0]
        self.text_places = positions[TEXT_POSITION:] + types[1]
        self.separate = separate_session(architecture, tensors, threads)
        self.joint = joint_session(architecture, tensors, threads)

    def score(self, windows: Sequence[Window]) -> list[WindowScores]:
        return [self._score(window) for window in windows]

    def warm_up(self) -> None:
        self.separate.warm_up()
        self.joint.warm_up()

    def _encode(self, ids: Ints, places: Floats, crowd: int) -> Floats:
        key = self.cache.key((self, places is self.text_places), ids.tobytes())
        encoded: Floats | None = self.cache.get(key)
        if encoded is None:
            ids = np.append(ids, self.architecture.sep_id)
            embedded = self.words.floats(ids) + places[: len(ids)]
            # A copy, because the result would pin a block of the session's memory arena.
            encoded = self.separate.run({"embedded": embedded[None]}, crowd)[0].copy()
            self.cache.put(key, encoded)
        return encoded

    def _score(self, window: Window) -> WindowScores:
        asked, ids = window.question.vocabulary_ids, window.text.vocabulary_ids
        opened = np.append(self.architecture.cls_id, asked)
        question = self._encode(opened, self.question_places, window.crowd)
        in_question = np.zeros((1, len(ids) + 1, 1), np.float32)
        in_question[0, :-1, 0] = (ids[:, None] == asked).any(1)
        text = self._encode(ids, self.text_places, window.crowd)
        inputs = {"question": question, "text": text, "in_question": in_question}
        *attention, (spans,), null = self.joint.run(inputs, window.crowd)

        totals = np.logaddexp.reduce(spans)
        start, end = (spans - totals).T
        scores = WindowScores(start, end, float(totals.sum() - null.item()))
        if window.explain:
            scores.attention = attention[0][0, 1:-1, :-1].copy()
        return scores
