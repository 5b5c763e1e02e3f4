"""DistilBERT as someone who cares about speed runs it: fused and quantised by ONNX Runtime."""

import logging
import tempfile
import warnings
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from onnxruntime.transformers.optimizer import optimize_model
from torch import Tensor, nn

from coattend.model import Reader
from coattend.model.engines.int8.engine import open_session


class Session(nn.Module):
    """Stands in for the transformers model inside a Checkpoint."""

    def __init__(self, graph: bytes, threads: int) -> None:
        super().__init__()
        self.session = open_session(graph, threads)

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> SimpleNamespace:
        assert attention_mask.all()
        start, end = map(torch.from_numpy, self.session.run(None, {"ids": input_ids.numpy()}))
        return SimpleNamespace(start_logits=start, end_logits=end)


class Unpadded(nn.Module):
    """Without a mask, as our own int8 engine runs."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, ids: Tensor) -> tuple[Tensor, Tensor]:
        output = self.model(input_ids=ids)
        return output.start_logits, output.end_logits


def quantised(reader: Reader, threads: int) -> Reader:
    engine: Any = reader.engine
    model = engine.network.model
    model.set_attn_implementation("eager")
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        plain, fused, small = (str(Path(folder, name)) for name in ("a.onnx", "b.onnx", "c.onnx"))
        torch.onnx.export(
            Unpadded(model).eval(),
            (torch.ones(1, 16, dtype=torch.long),),
            plain,
            input_names=["ids"],
            dynamic_axes={"ids": {1: "length"}},
            dynamo=False,
        )
        optimize_model(plain, "bert", model.config.n_heads, model.config.dim).save_model_to_file(
            fused
        )
        quantize_dynamic(
            fused,
            small,
            per_channel=True,
            reduce_range=True,
            weight_type=QuantType.QInt8,
            extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
        )
        engine.network.model = Session(Path(small).read_bytes(), threads)
    engine.network.uses_types = False  # DistilBERT ignores them
    engine.batch_size = 1
    return reader
