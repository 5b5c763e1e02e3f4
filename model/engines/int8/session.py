"""Runs an ONNX graph: on all cores for a window that is alone, and on one each for many."""

import threading
from collections.abc import Mapping
from typing import ClassVar

import onnxruntime
from onnxruntime import InferenceSession

from coattend.model.store.tensors import Array


class Session:
    """ONNX Runtime fixes a session's threads, so with several cores the graph is opened twice."""

    _running: ClassVar[set[int]] = set()
    """The threads that are in any session."""

    def __init__(self, model: bytes, matrices: Mapping[str, Array], threads: int) -> None:
        """`matrices` are the model's external initializers."""
        self._model, self._matrices, self._threads = model, matrices, threads
        self._opened: dict[int, InferenceSession] = {}
        self._opening = threading.Lock()
        self._with(threads)

    def run(self, inputs: Mapping[str, Array], crowd: int = 1) -> list[Array]:
        """`crowd` counts the windows that are waiting too, as a thread between two is not idle."""
        self._running.add(thread := threading.get_ident())
        try:
            crowded = 2 * max(len(self._running), crowd) > self._threads
            return list(self._with(1 if crowded else self._threads).run(None, inputs))
        finally:
            self._running.remove(thread)

    def warm_up(self) -> None:
        self._with(1)

    def _with(self, threads: int) -> InferenceSession:
        with self._opening:
            if threads not in self._opened:
                self._opened[threads] = self._open(threads)
                if threads == 1:  # each session has its own copy, and this is the last
                    self._matrices = {}
            return self._opened[threads]

    def _open(self, threads: int) -> InferenceSession:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.enable_mem_pattern = False  # it would keep a plan for every length it meets
        # Each session has its own threads, which must not spin while another session works.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        matrices = list(map(onnxruntime.OrtValue.ortvalue_from_numpy, self._matrices.values()))
        if matrices:
            options.add_external_initializers(list(self._matrices), matrices)
        return InferenceSession(self._model, options, providers=["CPUExecutionProvider"])
