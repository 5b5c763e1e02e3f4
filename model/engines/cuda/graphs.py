"""Replays a function's CUDA kernels as one graph for each shape of input."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn.attention import SDPBackend

Outputs = dict[str, Tensor]
ATTENTION = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
"""All but cuDNN's, which builds a plan for each new shape before it can run."""


class Graphed:
    """Small networks spend longer launching kernels than running them; a graph is one launch.

    The function runs exactly once for each call, so it may have effects, as a training step has.
    Its outputs are valid until the next call.
    """

    def __init__(self, function: Callable[..., Outputs]) -> None:
        self.function = function
        self.pool = torch.cuda.graph_pool_handle()
        self.stream = torch.cuda.Stream()
        self.graphs: dict[object, tuple[torch.cuda.CUDAGraph, list[Tensor], Outputs]] = {}

    def __call__(self, *inputs: Tensor) -> Outputs:
        shapes = tuple(tensor.shape for tensor in inputs)
        if shapes not in self.graphs:
            return self._run_and_capture(
                shapes, [tensor.to("cuda", copy=True) for tensor in inputs]
            )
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
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, self.pool, self.stream, capture_error_mode="thread_local"):
            outputs = self.function(*slots)
        self.graphs[shapes] = graph, slots, outputs
        return result
