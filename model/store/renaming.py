"""Gives the tensors of a Hugging Face encoder the names that ours have."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from coattend.model.text.tokens import Floats

_ROBERTAS = ("roberta", "xlm-roberta", "camembert")
FAMILIES = ("bert", "distilbert", "electra", *_ROBERTAS)
"""The values of `model_type` whose layers are BERT's."""

_OUTSIDE_LAYERS = {
    "embeddings.norm": "embeddings.LayerNorm",
    "embeddings.projection": "embeddings_project",  # in a small ELECTRA
    "span": "qa_outputs",
}
_BERT = {
    "query_key_value": [f"attention.self.{part}" for part in ("query", "key", "value")],
    "attention_output": ["attention.output.dense"],
    "attention_norm": ["attention.output.LayerNorm"],
    "expand": ["intermediate.dense"],
    "contract": ["output.dense"],
    "output_norm": ["output.LayerNorm"],
}
_DISTILBERT = {
    "query_key_value": [f"attention.{part}_lin" for part in "qkv"],
    "attention_output": ["attention.out_lin"],
    "attention_norm": ["sa_layer_norm"],
    "expand": ["ffn.lin1"],
    "contract": ["ffn.lin2"],
    "output_norm": ["output_layer_norm"],
}


def renamed(stored: Mapping[str, Floats], settings: Mapping[str, Any]) -> dict[str, Floats]:
    """As `DcnTransformer` names them, with every layer joint. `settings` are its config.json."""
    family = settings["model_type"]
    prefix = "roberta." if family in _ROBERTAS else f"{family}."
    stored = {_modern(name.removeprefix(prefix)): value for name, value in stored.items()}
    words = stored["embeddings.word_embeddings.weight"]
    # RoBERTa's positions begin after its padding's id. It has one type, and DistilBERT has none.
    first = settings.get("pad_token_id", 1) + 1 if family in _ROBERTAS else 0
    types = stored.get("embeddings.token_type_embeddings.weight", np.zeros_like(words[:1]))
    tensors = {
        "embeddings.words": words,
        "embeddings.positions": stored["embeddings.position_embeddings.weight"][first:],
        "embeddings.types": types.take([0, 1], 0, mode="clip"),
    }

    stack, layer = ("transformer", _DISTILBERT) if family == "distilbert" else ("encoder", _BERT)
    modules = {ours: [name] for ours, name in _OUTSIDE_LAYERS.items() if f"{name}.bias" in stored}
    for index in range(settings.get("num_hidden_layers") or settings["n_layers"]):
        for ours, parts in layer.items():
            modules[f"joint.{index}.{ours}"] = [f"{stack}.layer.{index}.{part}" for part in parts]
    for kind in ("weight", "bias"):
        for ours, parts in modules.items():
            values = [stored[f"{part}.{kind}"] for part in parts]
            tensors[f"{ours}.{kind}"] = np.concatenate(values) if values[1:] else values[0]
        if "span" in modules:  # "no answer" is the span that starts and ends on the first token
            tensors[f"null.{kind}"] = tensors[f"span.{kind}"].sum(0, keepdims=True)
    return tensors


def _modern(name: str) -> str:
    return name.replace("Norm.gamma", "Norm.weight").replace("Norm.beta", "Norm.bias")
