"""Opens a Hugging Face question-answering checkpoint as one of our networks."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import tokenizers
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from coattend.model.errors import ModelError
from coattend.model.networks.network import MASKED, Logits, Network, Tokens
from coattend.model.store.catalog import shipped_models
from coattend.model.store.config import QUESTION_TOKENS, Architecture, Decoding, ModelConfig
from coattend.model.store.models import Model
from coattend.model.store.renaming import FAMILIES
from coattend.model.text.pairs import Pair, PairLayout
from coattend.model.text.tokens import Floats, Ints, Tokenizer

_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")
_OFF_TOPIC = ("Who built the first lighthouse?", "Plums are picked in late summer and dried.")
_TYPED = ("albert", "rembert", "xlnet")
"""These were trained with token types, which their tokenizers no longer say."""
_SMALLEST_WINDOW = 32


class Checkpoint(Network):
    """Reads question and text together, so there is nothing to encode ahead or to cache."""

    encodes = False
    explains = False
    static_shapes = False
    abstains = True

    def __init__(self, model: Any, tokenizer: Any) -> None:
        """Takes a model and its tokenizer as `transformers` loads them."""
        super().__init__()
        config, self.model = model.config, model.eval()
        backend = tokenizers.Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
        self.tokenizer = Tokenizer(backend)
        # A model that is padded on the left, as XLNet is, learnt with the text first.
        self.layout = PairLayout(backend, tokenizer.cls_token_id, tokenizer.padding_side == "left")
        typed = "token_type_ids" in tokenizer.model_input_names or config.model_type in _TYPED
        self.uses_types = typed and getattr(config, "type_vocab_size", 2) > 1
        self.fits_float16 = config.model_type in FAMILIES
        self.longest: int = tokenizer.model_max_length
        if 0 < (positions := getattr(config, "max_position_embeddings", 0)) < self.longest:
            self.longest = positions - 2  # RoBERTa leaves two unused

    def encode(self, text: Tokens) -> Tensor:
        return text.ids

    def score(self, encoded: Tensor, text: Tokens, question: Tokens) -> Logits:
        rows = self.logits(list(map(self.layout.pair, _rows(question), _rows(text))))
        logits = pad_sequence(list(map(torch.from_numpy, rows)), True, MASKED)
        null = logits[:, 0].sum(1) if self.abstains else None
        return Logits(logits[:, 1:, 0], logits[:, 1:, 1], null)

    @torch.no_grad()
    def logits(self, pairs: Sequence[Pair]) -> list[Floats]:
        """For each pair, what `PairLayout.pick` gives."""
        # Padding comes last whatever the tokenizer's habit, so that it moves no token's position.
        device = next(self.model.parameters(), torch.empty(0)).device
        ids, mask = Tokens.pad([pair.ids for pair in pairs]).to(device)
        inputs = {"attention_mask": mask.long()}
        if self.uses_types:
            inputs["token_type_ids"] = Tokens.pad([pair.types for pair in pairs]).ids.to(device)
        output = self.model(input_ids=ids, **inputs)
        both = torch.stack([output.start_logits, output.end_logits], 2).float().cpu().numpy()
        return list(map(self.layout.pick, pairs, both))


def _rows(tokens: Tokens) -> list[Ints]:
    ids, mask = tokens.vocabulary_ids.cpu().numpy(), tokens.mask.cpu().numpy()
    return [row[real] for row, real in zip(ids, mask, strict=True)]


def open_checkpoint(model: Any, tokenizer: Any = None, **hub: Any) -> Checkpoint:
    """Each of the two is a name, a folder or already loaded. `hub` goes to `from_pretrained`."""
    name = getattr(model, "name_or_path", str(model))
    unknown = f"{name} is neither a model folder nor one of {', '.join(shipped_models())}"
    try:
        import transformers
    except ImportError:
        raise ModelError(f"{unknown}; Hugging Face models need the transformers extra.") from None
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    hub, untrained = {"trust_remote_code": False} | hub, False
    try:
        if isinstance(model, str | Path):
            model, report = transformers.AutoModelForQuestionAnswering.from_pretrained(
                name, output_loading_info=True, dtype=torch.float32, **hub
            )
            untrained = bool(report["missing_keys"])
        if isinstance(tokenizer, str | Path | None):
            tokenizer = transformers.AutoTokenizer.from_pretrained(tokenizer or name, **hub)
        network = Checkpoint(model, tokenizer)
    except Exception as error:  # transformers and the formats it reads share no base error
        cause = str(error).partition("\n")[0]
        raise ModelError(f"{unknown}, and Hugging Face cannot load it: {cause}") from error
    if untrained:
        raise ModelError(f"{name} has no trained question-answering head.")
    return network


def load_checkpoint(name: str) -> Model:
    if not Path(name).is_dir() and not ("/" in name and _HUB_NAME.fullmatch(name)):
        raise ModelError(
            f"{name} is neither a model folder nor one of {', '.join(shipped_models())}; "
            "a Hugging Face model is named as owner/model."
        )
    network = open_checkpoint(name)
    window = min(Decoding.window, network.longest - QUESTION_TOKENS - network.layout.special_tokens)
    if window < _SMALLEST_WINDOW:
        raise ModelError(f"{name} reads {network.longest} tokens at once, which is too few.")
    # No config says whether a checkpoint learnt to abstain, but one that did will do so here.
    question, text = (Tokens.pad([network.tokenizer.ids(part)]) for part in _OFF_TOPIC)
    network.abstains = bool(network(text, question).evidence < 0)
    threshold = 0.5 if network.abstains else None
    decoding = Decoding(window, min(Decoding.overlap, window // 2), no_answer_threshold=threshold)
    architecture = Architecture(network.model.config.model_type)
    config = ModelConfig(architecture, decoding, network.model.num_parameters())
    return Model(config, network.tokenizer, network)
