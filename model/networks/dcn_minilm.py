"""The DCN with pretrained transformer layers in place of its LSTMs.

Separate layers encode text and question apart, coattention joins them, and joint layers read
both together.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from coattend.model.config import QUESTION_TOKENS, Architecture
from coattend.model.networks.coattention import Coattention
from coattend.model.networks.network import Logits, Network, Tokens, in_question, span_logits
from coattend.model.networks.transformer import Embeddings, TransformerLayer

TEXT_POSITION = QUESTION_TOKENS + 2
"""The text starts after the longest question, so its encoding suits every question."""


class DcnMiniLm(Network):
    abstains = True

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        width = architecture.width
        self.architecture = architecture
        self.explains = architecture.coattention
        self.embeddings = Embeddings(architecture)
        self.separate, self.joint = (
            nn.ModuleList(TransformerLayer(architecture) for _ in range(count))
            for count in (architecture.separate_layers, architecture.joint_layers)
        )
        # What is added to pretrained states starts at zero, so that training starts from them.
        self.shared = nn.Parameter(torch.zeros(width))
        if architecture.coattention:
            self.coattention = Coattention(width, scale=1 / 8)
            self.mix = nn.Linear(2 * width, width, bias=False)
            nn.init.zeros_(self.mix.weight)
        self.span = nn.Linear(width, 2)
        self.null = nn.Linear(width, 1)

    def encode(self, text: Tokens) -> Tensor:
        return self._encode(self._closed(text), TEXT_POSITION, side=1)  # [B, m + 1, l]

    def score(self, encoded: Tensor, text: Tokens, question: Tokens) -> Logits:
        ids, mask = self._closed(question)
        question_mask = functional.pad(mask, (1, 0), value=True)
        ids = functional.pad(ids, (1, 0), value=self.architecture.cls_id)
        asked = self._encode(Tokens(ids, question_mask), 0, side=0)  # [B, n + 2, l]
        text_mask = functional.pad(text.mask, (1, 0), value=True)

        attention = None
        if self.architecture.coattention:
            weights, values, over_text = self.coattention(encoded, text_mask, asked, question_mask)
            encoded = encoded + weights @ self.mix(values)
            attention = over_text[:, 1:-1, :-1]
        if self.architecture.mark_shared:
            encoded = (
                encoded + functional.pad(in_question(text, question), (0, 0, 0, 1)) * self.shared
            )

        states = [torch.cat([asked, encoded], 1)]
        mask = torch.cat([question_mask, text_mask], 1)
        for layer in self.joint:
            states.append(layer(states[-1], mask))
        start, end = span_logits(self.span(states[-1][:, asked.shape[1] : -1]), text.mask)
        null = self.null(states[-1][:, 0])[:, 0].float()
        return Logits(start, end, null, attention, states=states[1:])

    def _closed(self, tokens: Tokens) -> Tokens:
        """Puts [SEP] after each row's last token."""
        ids = functional.pad(tokens.ids, (0, 1))
        ids = ids.scatter(1, tokens.mask.sum(1, keepdim=True), self.architecture.sep_id)
        return Tokens(ids, functional.pad(tokens.mask, (1, 0), value=True))

    def _encode(self, tokens: Tokens, first_position: int, side: int) -> Tensor:
        states: Tensor = self.embeddings(tokens.ids, first_position, side)
        for layer in self.separate:
            states = layer(states, tokens.mask)
        return states
