"""Runs dcn-minilm on a CPU with ONNX Runtime's int8 kernels.

Activations are quantised over a whole input, so each window runs alone: in a batch, its result
would depend on its neighbours. A window is already a large enough matrix to fill the cores.
"""

from collections.abc import Sequence

import numpy as np
import onnxruntime

from coattend.model.cache import Cache
from coattend.model.engines.engine import Engine
from coattend.model.engines.int8.graph import joint_graph, separate_graph
from coattend.model.networks.transformer.dcn import TEXT_POSITION, DcnTransformer
from coattend.model.store.folder import quantise
from coattend.model.text.tokens import Floats, Ints
from coattend.model.text.windows import Window, WindowScores


def open_session(graph: bytes, threads: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.enable_mem_pattern = False  # it would keep a plan for every length it meets
    # Each session has its own threads, which must not spin while the other session works.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


class Int8Engine(Engine):
    precision = "int8"

    def __init__(self, network: DcnTransformer, cache: Cache, threads: int) -> None:
        self.cache, self.explains, self.architecture = cache, network.explains, network.architecture
        embeddings = network.embeddings.requires_grad_(False)
        self.words, self.word_scales = (part.numpy() for part in quantise(embeddings.words))
        self.question_places = (embeddings.positions + embeddings.types[0]).numpy()
        self.text_places = (embeddings.positions + embeddings.types[1])[TEXT_POSITION:].numpy()
        self.separate = open_session(separate_graph(network), threads)
        self.joint = open_session(joint_graph(network), threads)

    def score(self, windows: Sequence[Window]) -> list[WindowScores]:
        return [self._score(window) for window in windows]

    def _encode(self, ids: Ints, places: Floats) -> Floats:
        key = self.cache.key((self, places is self.text_places), ids.tobytes())
        encoded: Floats | None = self.cache.get(key)
        if encoded is None:
            ids = np.append(ids, self.architecture.sep_id)
            embedded = self.words[ids] * self.word_scales[ids, None] + places[: len(ids)]
            # A copy, because the result would pin a block of the session's memory arena.
            encoded = self.separate.run(None, {"embedded": embedded[None]})[0].copy()
            self.cache.put(key, encoded)
        return encoded

    def _score(self, window: Window) -> WindowScores:
        asked, ids = window.question.vocabulary_ids, window.text.vocabulary_ids
        question = self._encode(np.append(self.architecture.cls_id, asked), self.question_places)
        in_question = np.zeros((1, len(ids) + 1, 1), np.float32)
        in_question[0, :-1, 0] = (ids[:, None] == asked).any(1)
        text = self._encode(ids, self.text_places)
        inputs = {"question": question, "text": text, "in_question": in_question}
        *attention, (spans,), null = self.joint.run(None, inputs)

        totals = np.logaddexp.reduce(spans)
        start, end = (spans - totals).T
        scores = WindowScores(start, end, float(totals.sum() - null.item()))
        if window.explain:
            scores.attention = attention[0][0, 1:-1, :-1].copy()
        return scores
