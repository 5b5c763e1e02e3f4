"""Writes dcn-minilm as ONNX graphs of fused int8 operators, straight from its weights.

This takes a fraction of a second, where tracing and optimising take many, so a model folder needs
no second copy of its weights. The graphs take one unpadded window. Tests hold them to the network.
"""

from collections.abc import Iterable
from typing import Any

import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

from coattend.model.folder import quantise
from coattend.model.networks.dcn_minilm import DcnMiniLm
from coattend.model.networks.transformer import NORM_EPSILON, TransformerLayer

WEIGHT_LEVELS = 63
"""Without VNNI, x86 adds pairs of 8-bit products in 16 bits. 7-bit weights cannot overflow that."""
_FUSED = {"BiasGelu", "DynamicQuantizeMatMul", "MultiHeadAttention"}


class Graph:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def _name(self, value: str | Tensor) -> str:
        if isinstance(value, str):
            return value
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(value.detach().contiguous().numpy(), name))
        return name

    def many(self, count: int, kind: str, *inputs: str | Tensor, **attributes: Any) -> list[str]:
        outputs = [f"value{len(self.nodes)}.{i}" for i in range(count)]
        domain = "com.microsoft" if kind in _FUSED else ""
        names = list(map(self._name, inputs))
        self.nodes.append(helper.make_node(kind, names, outputs, domain=domain, **attributes))
        return outputs

    def op(self, kind: str, *inputs: str | Tensor, **attributes: Any) -> str:
        return self.many(1, kind, *inputs, **attributes)[0]

    def linear(self, states: str, layer: nn.Linear) -> str:
        weight, scale = quantise(layer.weight, WEIGHT_LEVELS)
        bias: list[str | Tensor] = [] if layer.bias is None else ["", layer.bias]
        return self.op("DynamicQuantizeMatMul", states, weight.T, scale, *bias)

    def norm(self, states: str, norm: nn.LayerNorm) -> str:
        return self.op("LayerNormalization", states, norm.weight, norm.bias, epsilon=NORM_EPSILON)

    def layers(self, states: str, layers: Iterable[nn.Module]) -> str:
        for layer in layers:
            assert isinstance(layer, TransformerLayer)
            projected = self.linear(states, layer.query_key_value)
            parts = self.many(3, "Split", projected, axis=2, num_outputs=3)
            attended = self.op("MultiHeadAttention", *parts, num_heads=layer.heads)
            update = self.linear(attended, layer.attention_output)
            states = self.norm(self.op("Add", states, update), layer.attention_norm)
            update = self.linear(self.op("Gelu", self.linear(states, layer.expand)), layer.contract)
            states = self.norm(self.op("Add", states, update), layer.output_norm)
        return states

    def serialise(self, inputs: list[str], outputs: dict[str, str]) -> bytes:
        renames = [helper.make_node("Identity", [value], [name]) for name, value in outputs.items()]

        def declare(names: Iterable[str]) -> list[onnx.ValueInfoProto]:
            return [
                helper.make_tensor_value_info(n, TensorProto.FLOAT, [1, None, None]) for n in names
            ]

        graph = helper.make_graph(
            self.nodes + renames, "dcn-minilm", declare(inputs), declare(outputs), self.constants
        )
        opsets = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        model: bytes = helper.make_model(
            graph, opset_imports=opsets, ir_version=9
        ).SerializeToString()
        return model


def separate_graph(network: DcnMiniLm) -> bytes:
    """From the summed embeddings of a text or a question to its encoding."""
    graph = Graph()
    states = graph.layers(graph.norm("embedded", network.embeddings.norm), network.separate)
    return graph.serialise(["embedded"], {"encoded": states})


def joint_graph(network: DcnMiniLm) -> bytes:
    """From both encodings to start, end and null logits at every position, and the attention."""
    graph = Graph()
    text, outputs = "text", {}
    if network.architecture.coattention:
        coattention = network.coattention
        projected = graph.op("Tanh", graph.linear("question", coattention.projection))
        question = graph.op("Add", "question", projected)
        scaled = graph.op("Mul", question, torch.tensor(coattention.scale))
        turned = graph.op(
            "MatMul", text, graph.op("Transpose", scaled, perm=[0, 2, 1])
        )  # [1, m, n]
        over_text = graph.op("Softmax", graph.op("Transpose", turned, perm=[0, 2, 1]))
        values = graph.op("Concat", question, graph.op("MatMul", over_text, text), axis=2)
        mix = graph.op("MatMul", graph.op("Softmax", turned), graph.linear(values, network.mix))
        text, outputs["attention"] = graph.op("Add", text, mix), over_text
    if network.architecture.mark_shared:
        text = graph.op("Add", text, graph.op("Mul", "in_question", network.shared))
    states = graph.layers(graph.op("Concat", "question", text, axis=1), network.joint)
    weight = torch.cat([network.span.weight, network.null.weight])
    bias = torch.cat([network.span.bias, network.null.bias])
    outputs["logits"] = graph.op("Add", graph.op("MatMul", states, weight.T), bias)
    return graph.serialise(["question", "text", "in_question"], outputs)
