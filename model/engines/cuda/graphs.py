"""Replays a function's CUDA kernels as one graph for each shape of input."""

import gc
import logging
from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn.attention import SDPBackend

Outputs = dict[str, Tensor]
ATTENTION = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
"""All but cuDNN's, which builds a plan for each new shape before it can run."""
_log = logging.getLogger("coattend")


class Graphed:
    """Small networks spend longer launching kernels than running them; a graph is one launch.

    The function runs exactly once for each call, so it may have effects, as a training step has.
    Its outputs are valid until the next call.
    """

    def __init__(
        self, function: Callable[..., Outputs], device: str = "cuda", *, pure: bool = False
    ) -> None:
        """A `pure` function has no effects, so it can go on without a graph if a capture fails."""
        self.function, self.device, self.pure = function, device, pure
        self.pool = torch.cuda.graph_pool_handle()
        self.stream = torch.cuda.Stream()
        self.graphs: dict[object, tuple[torch.cuda.CUDAGraph, list[Tensor], Outputs]] = {}
        self.uncaptured: set[object] = set()

    def __call__(self, *inputs: Tensor) -> Outputs:
        shapes = tuple(tensor.shape for tensor in inputs)
        if shapes in self.uncaptured:
            return self.function(*(tensor.to(self.device) for tensor in inputs))
        if shapes not in self.graphs:
            return self._run_and_capture(shapes, [t.to(self.device, copy=True) for t in inputs])
        graph, slots, outputs = self.graphs[shapes]
        for slot, tensor in zip(slots, inputs, strict=True):
            slot.copy_(tensor, non_blocking=True)
        graph.replay()
        return dict(outputs)

    def _run_and_capture(self, shapes: object, slots: list[Tensor]) -> Outputs:
        self.stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self.stream):
            result = self.function(*slots)
        torch.cuda.synchronize()
        try:
            self._capture(shapes, slots)
        except RuntimeError as error:  # the allocator, cuBLAS and the driver each have their own
            # A pool that has lost its only graph, or whose capture never ended, takes no other.
            self.pool = torch.cuda.graph_pool_handle()
            if not self.pure:
                raise
            self.uncaptured.add(shapes)
            _log.warning("One shape will run without a CUDA graph: %s", str(error).split("\n")[0])
        return result

    def _capture(self, shapes: object, slots: list[Tensor]) -> None:
        graph, collecting = torch.cuda.CUDAGraph(), gc.isenabled()
        gc.disable()  # it might destroy some other graph, which is forbidden during a capture
        try:
            # The outer block puts the stream back, which the inner one forgets if it fails.
            with (
                torch.cuda.stream(self.stream),
                torch.cuda.graph(graph, self.pool, self.stream, capture_error_mode="thread_local"),
            ):
                outputs = self.function(*slots)
        finally:
            if collecting:
                gc.enable()
        self.graphs[shapes] = graph, slots, outputs
