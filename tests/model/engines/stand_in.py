"""The parts of `torch.cuda` that graphs use, played by the CPU under the same rules.

A capture records operators, and a replay runs them again on the same tensors. As on a GPU, a
capture may not read a value, no graph may be destroyed during one, a pool that has lost all its
graphs takes no more, and a capture that fails to end leaves its stream current.
"""

import weakref
from collections import defaultdict
from contextlib import contextmanager
from itertools import count

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

_READS = (torch.ops.aten._local_scalar_dense, torch.ops.aten.nonzero, torch.ops.aten.masked_select)


class Stream:
    def wait_stream(self, other):
        pass


class Graph(TorchDispatchMode):
    def __init__(self, gpu):
        super().__init__()
        self.gpu, self.steps = gpu, []

    def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
        assert operator.overloadpacket not in _READS
        self.gpu.during_capture()
        result = operator(*args, **(kwargs or {}))
        if not operator.is_view:
            self.steps.append((operator, args, kwargs or {}, result))
        return result

    def replay(self):
        self.gpu.replays += 1
        for operator, args, kwargs, result in self.steps:
            fresh = tree_leaves(operator(*args, **kwargs))
            for old, new in zip(tree_leaves(result), fresh, strict=True):
                if old is not None:
                    old.copy_(new)

    def __del__(self):
        self.gpu.spoilt |= self.gpu.capturing


class StandIn:
    def __init__(self, monkeypatch):
        self.current = self.default = Stream()
        self.pools = defaultdict(weakref.WeakSet)
        self.captures = self.replays = 0
        self.capturing = self.spoilt = False
        self.during_capture = self.ending_capture = lambda: None
        parts = {
            "CUDAGraph": lambda: Graph(self),
            "Stream": Stream,
            "current_stream": lambda: self.current,
            "graph": self.graph,
            "graph_pool_handle": count().__next__,
            "stream": self.stream,
            "synchronize": lambda: None,
        }
        for name, part in parts.items():
            monkeypatch.setattr(torch.cuda, name, part)

    @contextmanager
    def stream(self, stream):
        before, self.current = self.current, stream
        try:
            yield
        finally:
            self.current = before

    @contextmanager
    def graph(self, graph, pool, stream, capture_error_mode):
        assert pool not in self.pools or self.pools[pool], "The pool has lost its graphs."
        self.pools[pool].add(graph)
        before, self.current, self.capturing = self.current, stream, True
        try:
            with graph:
                yield
        finally:
            self.capturing = False
            assert not self.spoilt, "A graph was destroyed during a capture."
            self.ending_capture()
            self.current = before
        self.captures += 1
