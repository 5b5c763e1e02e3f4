"""The transformer DCN as two graphs. Tests hold them to the network."""

import numpy as np

from coattend.model.engines.int8.graph import Graph
from coattend.model.engines.int8.session import Session
from coattend.model.store import config
from coattend.model.store.config import Architecture
from coattend.model.store.folder import Tensors


def separate_session(architecture: Architecture, tensors: Tensors, threads: int) -> Session:
    """From the summed embeddings of a text or a question to its encoding."""
    graph = Graph(tensors, architecture.norm_epsilon)
    layers = (f"separate.{i}" for i in range(architecture.separate_layers))
    states = graph.layers(graph.norm("embedded", "embeddings.norm"), layers, architecture.heads)
    return graph.open(["embedded"], {"encoded": states}, threads)


def joint_session(architecture: Architecture, tensors: Tensors, threads: int) -> Session:
    """From both encodings to the attention, start and end logits [1, m, 2], and the null logit."""
    graph = Graph(tensors, architecture.norm_epsilon)
    text, outputs = "text", {}
    if architecture.coattention:
        text, outputs["attention"] = _coattended(graph)
    if architecture.mark_shared:
        text = graph.op("Add", text, graph.op("Mul", "in_question", graph.parameter("shared")))
    layers = [f"joint.{i}" for i in range(architecture.joint_layers)]
    full = architecture.joint_layers - architecture.focused_layers
    states = graph.op("Concat", "question", text, axis=1)
    states = graph.layers(states, layers[:full], architecture.heads)
    first = graph.op("Shape", "question", start=1, end=2)
    if architecture.focused_layers:
        states, spans = _focused(graph, architecture, layers[full:], states, first)
    else:
        spans = graph.head(graph.tokens(states, first, -1), "span")
    outputs |= {"spans": spans, "null": graph.head(graph.tokens(states, 0, 1), "null")}
    return graph.open(["question", "text", "in_question"], outputs, threads)


def _coattended(graph: Graph) -> tuple[str, str]:
    """The text with the question mixed in, and the question's attention over it."""
    projected = graph.op("Tanh", graph.linear("question", "coattention.projection"))
    question = graph.op("Add", "question", projected)
    scaled = graph.op("Mul", question, np.array(config.COATTENTION_SCALE, np.float32))
    turned = graph.op("MatMul", "text", graph.op("Transpose", scaled, perm=[0, 2, 1]))  # [1, m, n]
    over_text = graph.op("Softmax", graph.op("Transpose", turned, perm=[0, 2, 1]))
    values = graph.op("Concat", question, graph.op("MatMul", over_text, "text"), axis=2)
    mix = graph.op("MatMul", graph.op("Softmax", turned), graph.linear(values, "mix", bias=False))
    return graph.op("Add", "text", mix), over_text


def _focused(
    graph: Graph, architecture: Architecture, layers: list[str], states: str, first: str
) -> tuple[str, str]:
    """The last layer's states, and the span logits of the whole text, which begins at `first`."""
    text, reach = graph.tokens(states, first, -1), config.FOCUS_REACH
    rough = graph.head(text, "rough_span")  # [1, m, 2]
    turned = graph.op("Transpose", rough, perm=[0, 2, 1])
    softened = graph.op("Div", turned, np.array(config.FOCUS_HEAT, np.float32))
    nearness = np.exp(-np.abs(np.arange(-reach, reach + 1, dtype=np.float32)) / config.FOCUS_FADE)
    kernel = np.tile(nearness, (1, 2, 1))
    interest = graph.op("Conv", graph.op("Softmax", softened), kernel, pads=[reach, reach])
    length = graph.op("Shape", text, start=1, end=2)
    count = graph.op("Min", length, np.array([architecture.focus]))
    kept = graph.op("Reshape", graph.many(2, "TopK", interest, count)[1], np.array([-1]))
    picked = graph.op("Gather", text, kept, axis=1)
    states = graph.op("Concat", graph.tokens(states, 0, first), picked, axis=1)
    states = graph.layers(states, layers, architecture.heads)
    fine = graph.head(graph.tokens(states, first, config.POSITIONS), "span")
    places = graph.op("Reshape", kept, np.array([1, -1, 1]))
    places = graph.op("Concat", places, places, axis=2)
    rough = graph.op("LogSoftmax", rough, axis=1)
    return states, graph.op("ScatterElements", rough, places, fine, axis=1)
