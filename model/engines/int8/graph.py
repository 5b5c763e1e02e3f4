"""Writes transformer layers as an ONNX graph of fused int8 operators, straight from their weights.

This takes a fraction of a second, where tracing and optimising take many, so a model folder needs
no second copy of its weights. A graph takes one unpadded window.
"""

from collections.abc import Iterable
from functools import cache, cached_property
from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper

from coattend.model.engines.int8.session import Session
from coattend.model.store.folder import Tensors
from coattend.model.store.tensors import Array, Quantised, floats, quantise

_FUSED = {"DynamicQuantizeMatMul", "MatMulIntegerToFloat", "MultiHeadAttention"}
_COPIES = 4
"""An outlying input is shared among this many, so that it does not set the scale for the rest."""
_GELU_LEAST, _GELU_ZERO = -0.17, 16


class Graph:
    """Values are passed by name. `tensors` go by the names of `TransformerLayer`'s parameters."""

    def __init__(self, tensors: Tensors, epsilon: float = 0.0) -> None:
        self.tensors, self.epsilon = tensors, epsilon
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []
        self.matrices: dict[str, Array] = {}

    def _name(self, value: str | Array) -> str:
        if isinstance(value, str):
            return value
        name = f"constant{len(self.constants)}"
        if value.dtype == np.int8:  # handed over as it is, not copied through the graph's bytes
            self.matrices[name] = np.ascontiguousarray(value)
            constant = TensorProto(name=name, data_type=TensorProto.INT8, dims=value.shape)
            constant.data_location = TensorProto.EXTERNAL
            constant.external_data.add(key="location", value=name)
            self.constants.append(constant)
        else:
            self.constants.append(numpy_helper.from_array(value, name))
        return name

    def many(self, count: int, kind: str, *inputs: str | Array, **attributes: Any) -> list[str]:
        outputs = [f"value{len(self.nodes)}.{i}" for i in range(count)]
        domain = "com.microsoft" if kind in _FUSED else ""
        names = list(map(self._name, inputs))
        self.nodes.append(helper.make_node(kind, names, outputs, domain=domain, **attributes))
        return outputs

    def op(self, kind: str, *inputs: str | Array, **attributes: Any) -> str:
        return self.many(1, kind, *inputs, **attributes)[0]

    def parameter(self, name: str) -> Array:
        return floats(self.tensors[name])

    def _weight(self, name: str) -> Quantised:
        values, scale = quantise(self.tensors[f"{name}.weight"])
        if _saturates():
            return Quantised((values / np.float32(2)).round().astype(np.int8), scale * 2)
        return Quantised(values, scale)

    def linear(
        self, states: str, name: str, bias: bool = True, outliers: Array | None = None
    ) -> str:
        """Its input is quantised with one scale."""
        values, scale = self._weight(name)
        matrix = values.T
        if outliers is not None and len(outliers):
            shares, copied = np.ones(len(matrix), np.float32), outliers.repeat(_COPIES - 1)
            shares[outliers] /= _COPIES
            states = self.op("Mul", states, shares)
            states = self.op("Concat", states, self.op("Gather", states, copied, axis=2), axis=2)
            matrix = np.concatenate([matrix, matrix[copied]])
        added: list[str | Array] = ["", self.parameter(f"{name}.bias")] if bias else []
        return self.op("DynamicQuantizeMatMul", states, matrix, scale, *added)

    def after_gelu(self, states: str, name: str) -> str:
        """A linear map with a scale for each token, as a few tokens' inputs dwarf the others'."""
        values, scale = self._weight(name)
        zero, least = (
            np.array(_GELU_ZERO, np.uint8),
            np.array(-_GELU_LEAST / _GELU_ZERO, np.float32),
        )
        largest = self.op("ReduceMax", states, np.array([2]))
        steps = self.op("Max", self.op("Div", largest, np.array(255 - zero, np.float32)), least)
        flat = self.op("Reshape", steps, np.array([-1]))
        zeros = self.op("Expand", zero, self.op("Shape", flat))
        codes = self.op("QuantizeLinear", states, flat, zeros, axis=1)
        product = self.op(
            "MatMulIntegerToFloat", codes, values.T, np.ones((), np.float32), scale, zero
        )
        return self.op("Add", self.op("Mul", product, steps), self.parameter(f"{name}.bias"))

    @cached_property
    def _outliers(self) -> Array:
        """The few places in which every token's state is huge. The norms' biases give them away."""
        sizes = sum(
            abs(self.parameter(n)) for n in self.tensors if n.endswith("attention_norm.bias")
        )
        return np.flatnonzero(sizes > np.mean(sizes) + 3 * np.std(sizes))

    def head(self, states: str, name: str) -> str:
        """A linear map in float32."""
        product = self.op("MatMul", states, self.parameter(f"{name}.weight").T)
        return self.op("Add", product, self.parameter(f"{name}.bias"))

    def tokens(self, states: str, start: str | int, end: str | int) -> str:
        ends = (np.array([at]) if isinstance(at, int) else at for at in (start, end))
        return self.op("Slice", states, *ends, np.array([1]))

    def norm(self, states: str, name: str) -> str:
        weight, bias = self.parameter(f"{name}.weight"), self.parameter(f"{name}.bias")
        return self.op("LayerNormalization", states, weight, bias, epsilon=self.epsilon)

    def layers(self, states: str, names: Iterable[str], heads: int) -> str:
        for name in names:
            projected = self.linear(states, f"{name}.query_key_value", outliers=self._outliers)
            parts = self.many(3, "Split", projected, axis=2, num_outputs=3)
            attended = self.op("MultiHeadAttention", *parts, num_heads=heads)
            update = self.linear(attended, f"{name}.attention_output")
            states = self.norm(self.op("Add", states, update), f"{name}.attention_norm")
            expanded = self.op(
                "Gelu", self.linear(states, f"{name}.expand", outliers=self._outliers)
            )
            update = self.after_gelu(expanded, f"{name}.contract")
            states = self.norm(self.op("Add", states, update), f"{name}.output_norm")
        return states

    def open(self, inputs: list[str], outputs: dict[str, str], threads: int) -> Session:
        """Inputs and outputs are float32, shaped [1, tokens, anything]."""
        renames = [helper.make_node("Identity", [value], [name]) for name, value in outputs.items()]
        given, made = (
            [helper.make_tensor_value_info(n, TensorProto.FLOAT, [1, None, None]) for n in names]
            for names in (inputs, outputs)
        )
        graph = helper.make_graph(self.nodes + renames, "reader", given, made, self.constants)
        opsets = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=9)
        return Session(model.SerializeToString(), self.matrices, threads)


@cache
def _saturates() -> bool:
    """Without VNNI, x86 adds pairs of 8-bit products in 16 bits. Only 7-bit weights fit that."""
    graph, weights = Graph({}), np.full((64, 16), 127, np.int8)
    product = graph.op("DynamicQuantizeMatMul", "ones", weights, np.ones(16, np.float32))
    session = graph.open(["ones"], {"sums": product}, 1)
    (sums,) = session.run({"ones": np.ones((1, 4, 64), np.float32)})
    return bool(sums.min() < 0.99 * 64 * 127)
