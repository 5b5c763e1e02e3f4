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

from coattend.model.networks.transformer.dcn import DcnTransformer
from coattend.model.networks.transformer.focus import HEAT, REACH, nearness
from coattend.model.networks.transformer.layers import NORM_EPSILON, POSITIONS, TransformerLayer
from coattend.model.store.folder import quantise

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

    def head(self, states: str, layer: nn.Linear) -> str:
        """A linear map in float32."""
        return self.op("Add", self.op("MatMul", states, layer.weight.T), layer.bias)

    def tokens(self, states: str, start: str | int, end: str | int) -> str:
        ends = (torch.tensor([at]) if isinstance(at, int) else at for at in (start, end))
        return self.op("Slice", states, *ends, torch.tensor([1]))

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


def separate_graph(network: DcnTransformer) -> bytes:
    """From the summed embeddings of a text or a question to its encoding."""
    graph = Graph()
    states = graph.layers(graph.norm("embedded", network.embeddings.norm), network.separate)
    return graph.serialise(["embedded"], {"encoded": states})


def joint_graph(network: DcnTransformer) -> bytes:
    """From both encodings to the attention, start and end logits [1, m, 2], and the null logit."""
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
    states = graph.op("Concat", "question", text, axis=1)
    states = graph.layers(states, network.joint[: network.full_layers])
    first = graph.op("Shape", "question", start=1, end=2)
    if network.architecture.focused_layers:
        states, spans = _focused(graph, network, states, first)
    else:
        spans = graph.head(graph.tokens(states, first, -1), network.span)
    outputs |= {"spans": spans, "null": graph.head(graph.tokens(states, 0, 1), network.null)}
    return graph.serialise(["question", "text", "in_question"], outputs)


def _focused(graph: Graph, network: DcnTransformer, states: str, first: str) -> tuple[str, str]:
    """The last layer's states, and the span logits of the whole text, which begins at `first`."""
    text = graph.tokens(states, first, -1)
    rough = graph.head(text, network.rough_span)  # [1, m, 2]
    softened = graph.op("Div", graph.op("Transpose", rough, perm=[0, 2, 1]), torch.tensor(HEAT))
    kernel = nearness().expand(1, 2, -1)
    interest = graph.op("Conv", graph.op("Softmax", softened), kernel, pads=[REACH, REACH])
    length = graph.op("Shape", text, start=1, end=2)
    count = graph.op("Min", length, torch.tensor([network.architecture.focus]))
    kept = graph.op("Reshape", graph.many(2, "TopK", interest, count)[1], torch.tensor([-1]))
    picked = graph.op("Gather", text, kept, axis=1)
    states = graph.op("Concat", graph.tokens(states, 0, first), picked, axis=1)
    states = graph.layers(states, network.joint[network.full_layers :])
    fine = graph.head(graph.tokens(states, first, POSITIONS), network.span)
    places = graph.op("Reshape", kept, torch.tensor([1, -1, 1]))
    places = graph.op("Concat", places, places, axis=2)
    rough = graph.op("LogSoftmax", rough, axis=1)
    return states, graph.op("ScatterElements", rough, places, fine, axis=1)
