"""A checkpoint as someone who cares about speed runs it: fused and quantised by ONNX Runtime."""

import logging
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from onnxruntime.transformers.optimizer import optimize_model
from torch import Tensor, nn

from coattend import Reader
from coattend.model.engines.engine import Engine, Loaded
from coattend.model.store.huggingface import load_checkpoint
from coattend.model.text.pairs import PairLayout
from coattend.model.text.windows import Window, WindowScores


class Peer(Engine):
    precision, explains = "int8", False

    def __init__(self, graph: Path, layout: PairLayout, threads: int) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.add_session_config_entry("session.force_spinning_stop", "1")
        self.session = onnxruntime.InferenceSession(graph, options)
        self.layout, self.workers = layout, threads

    def score(self, windows: Sequence[Window]) -> list[WindowScores]:
        found = []
        for window in windows:
            pair = self.layout.pair(window.question.ids, window.text.ids)
            (logits,) = self.session.run(None, {"ids": pair.ids[None].astype(np.int64)})
            null, spans = np.split(self.layout.pick(pair, logits[0]), [1])
            totals = np.logaddexp.reduce(spans)
            found.append(WindowScores(*(spans - totals).T, float(totals.sum() - null.sum())))
        return found


class Unpadded(nn.Module):
    """Without a mask, as our own int8 engine runs."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, ids: Tensor) -> Tensor:
        output = self.model(input_ids=ids)
        return torch.stack([output.start_logits, output.end_logits], 2)


def quantised(name: str, threads: int, kept: Path) -> Reader:
    """The graph is made once, and kept in the folder `kept`."""
    checkpoint = load_checkpoint(name)
    network: Any = checkpoint.network
    graph = kept / f"{name.replace('/', '--')}.onnx"
    if not graph.exists():
        kept.mkdir(parents=True, exist_ok=True)
        _export(network.model, graph)
    engine = Peer(graph, network.layout, threads)
    return Reader(name, Loaded(checkpoint.config, checkpoint.tokenizer, engine))


def _export(model: Any, graph: Path) -> None:
    model.set_attn_implementation("eager")
    logging.disable(logging.WARNING)
    plain = graph.with_suffix(".float.onnx")
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            Unpadded(model).eval(),
            (torch.full((1, 16), 5),),
            plain,
            input_names=["ids"],
            dynamic_axes={"ids": {1: "length"}},
            dynamo=False,
        )
        sizes = model.config.num_attention_heads, model.config.hidden_size
        optimize_model(str(plain), "bert", *sizes).save_model_to_file(str(plain))
        quantize_dynamic(
            plain,
            graph,
            per_channel=True,
            reduce_range=True,
            weight_type=QuantType.QInt8,
            extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
        )
    plain.unlink()
