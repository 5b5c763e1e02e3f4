"""Opens a pretrained BERT-style encoder as a dcn-minilm to start from."""

import json
from pathlib import Path

import safetensors.torch
import tokenizers
import torch
from tokenizers import Regex, normalizers, pre_tokenizers

from coattend.model.errors import ModelError
from coattend.model.networks.transformer.dcn import DcnTransformer
from coattend.model.store.catalog import find_folder
from coattend.model.store.config import Architecture, Decoding, ModelConfig
from coattend.model.store.folder import Model, load_model
from coattend.model.text.tokens import Tokenizer

_EMBEDDINGS = {
    "words": "word_embeddings.weight",
    "positions": "position_embeddings.weight",
    "types": "token_type_embeddings.weight",
    "norm.weight": "LayerNorm.weight",
    "norm.bias": "LayerNorm.bias",
}
_LAYER = {
    "query_key_value": [f"attention.self.{part}" for part in ("query", "key", "value")],
    "attention_output": ["attention.output.dense"],
    "attention_norm": ["attention.output.LayerNorm"],
    "expand": ["intermediate.dense"],
    "contract": ["output.dense"],
    "output_norm": ["output.LayerNorm"],
}


def split_like_bert(backend: tokenizers.Tokenizer) -> None:
    """Uncased BERT's way, but so that no ligature, symbol or page break swallows a word."""
    breaks = normalizers.Replace(Regex("[\v\f\x1c-\x1f\x85\u200b]"), " ")
    backend.normalizer = normalizers.Sequence(
        [breaks, normalizers.NFKD(), normalizers.BertNormalizer(lowercase=True)]
    )
    symbols = pre_tokenizers.Split(Regex(r"\p{S}"), "isolated")
    backend.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.BertPreTokenizer(), symbols])


def _fetch(base: str, name: str) -> Path:
    if Path(base).is_dir():
        return Path(base, name)
    from huggingface_hub import hf_hub_download

    return Path(hf_hub_download(base, name))


def load_base(base: str) -> Model:
    """A Coattend model as it is; a Hugging Face encoder as a dcn-minilm of joint layers only."""
    if folder := find_folder(base):
        return load_model(folder)
    try:
        settings = json.loads(_fetch(base, "config.json").read_bytes())
        stored = safetensors.torch.load_file(_fetch(base, "model.safetensors"))
        backend = tokenizers.Tokenizer.from_file(str(_fetch(base, "tokenizer.json")))
    except Exception as error:  # the hub client and the two formats share no base error
        cause = str(error).partition("\n")[0]
        raise ModelError(f"Cannot load the base model {base}: {cause}") from error
    if settings.get("model_type") != "bert" or not getattr(backend.normalizer, "lowercase", False):
        raise ModelError(f"The base model {base} is not an uncased BERT-style encoder.")
    split_like_bert(backend)
    vocabulary = backend.get_vocab()
    architecture = Architecture(
        "dcn-minilm",
        settings["vocab_size"],
        settings["hidden_size"],
        joint_layers=settings["num_hidden_layers"],
        heads=settings["num_attention_heads"],
        feed_forward=settings["intermediate_size"],
        coattention=False,
        cls_id=vocabulary["[CLS]"],
        sep_id=vocabulary["[SEP]"],
    )
    stored = {name.removeprefix("bert."): value for name, value in stored.items()}
    state = {
        f"embeddings.{ours}": stored[f"embeddings.{theirs}"] for ours, theirs in _EMBEDDINGS.items()
    }
    for layer in range(architecture.joint_layers):
        for ours, theirs in _LAYER.items():
            for kind in ("weight", "bias"):
                parts = [stored[f"encoder.layer.{layer}.{part}.{kind}"] for part in theirs]
                state[f"joint.{layer}.{ours}.{kind}"] = torch.cat(parts)
    network = DcnTransformer(architecture)
    network.load_state_dict(state, strict=False)
    return Model(ModelConfig(architecture, Decoding()), Tokenizer(backend), network.eval())
