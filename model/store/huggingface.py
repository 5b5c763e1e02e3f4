"""Opens a Hugging Face question-answering checkpoint as one of our networks."""

import re
from pathlib import Path
from typing import Any

import tokenizers
import torch
from torch import Tensor

from coattend.model.errors import ModelError
from coattend.model.networks.network import Logits, Network, Tokens, mask_logits
from coattend.model.store.catalog import shipped_models
from coattend.model.store.config import QUESTION_TOKENS, Architecture, Decoding, ModelConfig
from coattend.model.store.models import Model
from coattend.model.text.tokens import Tokenizer

_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")
_OFF_TOPIC = ("Who built the first lighthouse?", "Plums are picked in late summer and dried.")


class Checkpoint(Network):
    """Reads question and text together, so there is nothing to encode ahead or to cache."""

    encodes = False
    explains = False
    static_shapes = False

    def __init__(self, model: Any, backend: tokenizers.Tokenizer, uses_types: bool) -> None:
        super().__init__()
        self.model, self.uses_types, self.abstains = model, uses_types, True
        self.pad_id = model.config.pad_token_id or 0
        # Learn the special tokens around a pair from how the tokenizer lays one out.
        sample = backend.encode("a", "a")
        sides = sample.sequence_ids
        question, text = sides.index(0), sides.index(1)
        self.before = sample.ids[:question]
        self.between = sample.ids[question + sides.count(0) : text]
        self.after = sample.ids[text + sides.count(1) :]
        self.text_type = sample.type_ids[text]

    def encode(self, text: Tokens) -> Tensor:
        return text.ids

    def score(self, encoded: Tensor, text: Tokens, question: Tokens) -> Logits:
        tensor, sides = encoded.new_tensor, (question.vocabulary_ids, text.vocabulary_ids)
        rows = [
            torch.cat(
                [tensor(self.before), q[q_on], tensor(self.between), t[t_on], tensor(self.after)]
            )
            for q, t, q_on, t_on in zip(*sides, question.mask, text.mask, strict=True)
        ]
        ids = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=self.pad_id)
        places = torch.arange(ids.shape[1], device=ids.device)
        text_from = question.mask.sum(1, keepdim=True) + len(self.before) + len(self.between)
        inputs = {"attention_mask": (places < tensor([len(row) for row in rows])[:, None]).long()}
        if self.uses_types:
            inputs["token_type_ids"] = (places >= text_from) * self.text_type
        output = self.model(input_ids=ids, **inputs)
        start, end = output.start_logits.float(), output.end_logits.float()
        in_text = (text_from + torch.arange(encoded.shape[1], device=ids.device)).clamp_max(
            places[-1]
        )
        return Logits(
            mask_logits(start.gather(1, in_text), text.mask),
            mask_logits(end.gather(1, in_text), text.mask),
            null=start[:, 0] + end[:, 0] if self.abstains else None,
        )


def load_checkpoint(name: str) -> Model:
    unknown = f"{name} is neither a model folder nor one of {', '.join(shipped_models())}"
    if not Path(name).is_dir() and not ("/" in name and _HUB_NAME.fullmatch(name)):
        raise ModelError(f"{unknown}; a Hugging Face model is named as owner/model.")
    try:
        import transformers
    except ImportError:
        raise ModelError(f"{unknown}; Hugging Face models need the transformers extra.") from None
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        model, report = transformers.AutoModelForQuestionAnswering.from_pretrained(
            name, output_loading_info=True, dtype=torch.float32, trust_remote_code=False
        )
        loaded: Any = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        backend = loaded.backend_tokenizer
    except Exception as error:  # transformers and the formats it reads share no base error
        cause = str(error).partition("\n")[0]
        raise ModelError(f"{unknown}, and Hugging Face cannot load it: {cause}") from error
    if report["missing_keys"]:
        raise ModelError(f"{name} has no trained question-answering head.")

    tokenizer = Tokenizer(backend)
    network = Checkpoint(model, backend, "token_type_ids" in loaded.model_input_names).eval()
    # No config says whether a checkpoint learnt to abstain, but one that did will do so here.
    question, text = (Tokens.pad([tokenizer.ids(part)]) for part in _OFF_TOPIC)
    with torch.inference_mode():
        network.abstains = bool(network(text, question).evidence < 0)
    window = min(Decoding.window, loaded.model_max_length - QUESTION_TOKENS - 4)
    decoding = Decoding(window, no_answer_threshold=0.5 if network.abstains else None)
    config = ModelConfig(Architecture(model.config.model_type), decoding, model.num_parameters())
    return Model(config, tokenizer, network)
