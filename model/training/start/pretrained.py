"""Opens a pretrained BERT or RoBERTa as a transformer reader to start from."""

import json
from dataclasses import replace
from pathlib import Path

import safetensors.torch
import tokenizers
import torch
from tokenizers import Regex, normalizers, pre_tokenizers

from coattend.model.errors import InputError, ModelError
from coattend.model.networks.transformer.dcn import DcnTransformer
from coattend.model.store.catalog import ensemble_members, find_folder
from coattend.model.store.config import Architecture, Decoding, ModelConfig
from coattend.model.store.folder import WORDS
from coattend.model.store.models import Model, load_model
from coattend.model.store.renaming import renamed
from coattend.model.text.tokens import Tokenizer
from coattend.model.training.start.means import blend

# For a cell's end, a line's, a paragraph's and an excerpt's gap: in byte pairs, or in word pieces.
_MARKS = (["Ġ|", "Ċ", "ĊĊ", "Ġ..."], ["|", "¶", "■", "…"])


def split_like_bert(backend: tokenizers.Tokenizer) -> None:
    """Uncased BERT's way, but so that no ligature, symbol or page break swallows a word."""
    breaks = normalizers.Replace(Regex("[\v\f\x1c-\x1f\x85\u200b]"), " ")
    backend.normalizer = normalizers.Sequence(
        [breaks, normalizers.NFKD(), normalizers.BertNormalizer(lowercase=True)]
    )
    symbols = pre_tokenizers.Split(Regex(r"\p{S}"), "isolated")
    backend.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.BertPreTokenizer(), symbols])


def split_like_roberta(backend: tokenizers.Tokenizer) -> None:
    """Gives every word one space before it, and keeps closing punctuation out of its tokens."""
    changes = {
        r"[\s\p{Cc}\x{200b}]+": " ",
        r"\p{Cf}": "",
        "[\u2018\u2019]": "'",
        "[\u201c\u201d]": '"',
        "[\u2010\u2011\u2212]": "-",
    }
    replacements = [normalizers.Replace(Regex(old), new) for old, new in changes.items()]
    edges = normalizers.Strip(), normalizers.Prepend(" ")
    backend.normalizer = normalizers.Sequence([normalizers.NFKC(), *replacements, *edges])
    stops = pre_tokenizers.Split(Regex(r'Ġ?(?:\.+|[,;()\[\]"]|:(?://)?)'), "isolated")
    backend.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.ByteLevel(False), stops])


def add_marks(base: Model, as_prose: bool) -> None:
    """Has the base read the ends of cells and lines, as tokens that it already knows."""
    if not isinstance(network := base.network, DcnTransformer):
        raise InputError("The base has no transformer layers to start from.")
    ids = base.tokenizer.backend.get_vocab()
    marks = next(([ids[mark] for mark in each] for each in _MARKS if ids.keys() >= set(each)), [])
    network.architecture = replace(network.architecture, marks=marks, as_prose=as_prose)
    base.tokenizer = Tokenizer(base.tokenizer.backend, marks=marks, as_prose=as_prose)


def take_words(base: Model, other: Model) -> None:
    """Swaps in the other's word table. A norm follows, so only the relative scale needs keeping."""
    state, words = base.network.state_dict(), other.network.state_dict().get(WORDS)
    if words is None or words.shape != state[WORDS].shape:
        raise InputError("words must name a model with the vocabulary and width of the base.")
    scale = (words.std(1) / state[WORDS].std(1)).median()
    state["embeddings.positions"] *= scale
    state["embeddings.types"] *= scale
    state[WORDS].copy_(words)


def _fetch(base: str, name: str) -> Path:
    if Path(base).is_dir():
        return Path(base, name)
    from huggingface_hub import hf_hub_download

    return Path(hf_hub_download(base, name))


def load_base(base: str) -> Model:
    """`a+b` is the mean of their weights, which joins stages that went on from one model."""
    first, *others = (_load(str(member)) for member in ensemble_members(base))
    for count, other in enumerate(others, 2):
        if other.config.architecture != first.config.architecture:
            raise InputError(f"The models in {base} differ in architecture, so have no mean.")
        blend(first.network, other.network, 1 / count)
    return first


def _load(base: str) -> Model:
    """A Coattend model as it is; a Hugging Face encoder as a reader of joint layers only."""
    if folder := find_folder(base):
        return load_model(folder)
    try:
        settings = json.loads(_fetch(base, "config.json").read_bytes())
        stored = safetensors.torch.load_file(_fetch(base, "model.safetensors"))
        kind = settings.get("model_type")
        if kind == "roberta":
            files = (str(_fetch(base, name)) for name in ("vocab.json", "merges.txt"))
            backend = tokenizers.Tokenizer(tokenizers.models.BPE.from_file(*files))
        else:
            backend = tokenizers.Tokenizer.from_file(str(_fetch(base, "tokenizer.json")))
    except Exception as error:  # the hub client and the two formats share no base error
        cause = str(error).partition("\n")[0]
        raise ModelError(f"Cannot load the base model {base}: {cause}") from error
    if kind == "roberta":
        split_like_roberta(backend)
    elif kind == "bert" and getattr(backend.normalizer, "lowercase", False):
        split_like_bert(backend)
    else:
        raise ModelError(f"The base model {base} is neither a RoBERTa nor an uncased BERT.")
    ids = backend.get_vocab()
    opening, closing = ("<s>", "</s>") if kind == "roberta" else ("[CLS]", "[SEP]")
    architecture = Architecture(
        "dcn-roberta" if kind == "roberta" else "dcn-minilm",
        settings["vocab_size"],
        settings["hidden_size"],
        joint_layers=settings["num_hidden_layers"],
        heads=settings["num_attention_heads"],
        feed_forward=settings["intermediate_size"],
        coattention=False,
        cls_id=ids[opening],
        sep_id=ids[closing],
        norm_epsilon=settings.get("layer_norm_eps", Architecture.norm_epsilon),
    )
    arrays = renamed({name: value.float().numpy() for name, value in stored.items()}, settings)
    state = {name: torch.from_numpy(value) for name, value in arrays.items()}
    network = DcnTransformer(architecture)
    network.load_state_dict(state, strict=False)
    return Model(ModelConfig(architecture, Decoding()), Tokenizer(backend), network.eval())
