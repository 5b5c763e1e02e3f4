"""The DCN with pretrained transformer layers in place of its LSTMs.

Separate layers encode text and question apart, coattention joins them, and joint layers read
both together. After a rough guess, the last of them read only the words around it.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from coattend.model.networks.coattention import Coattention
from coattend.model.networks.network import Logits, Network, Tokens, in_question, span_logits
from coattend.model.networks.transformer.focus import focus, pick
from coattend.model.networks.transformer.layers import Embeddings, TransformerLayer
from coattend.model.store.config import COATTENTION_SCALE, TEXT_POSITION, Architecture


class DcnTransformer(Network):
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
            self.coattention = Coattention(width, COATTENTION_SCALE)
            self.mix = nn.Linear(2 * width, width, bias=False)
            nn.init.zeros_(self.mix.weight)
        self.full_layers = architecture.joint_layers - architecture.focused_layers
        if architecture.focused_layers:
            self.rough_span = nn.Linear(width, 2)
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

        mask, first = torch.cat([question_mask, text_mask], 1), asked.shape[1]
        states = self._joint(slice(self.full_layers), torch.cat([asked, encoded], 1), mask)
        if self.architecture.focused_layers:
            logits, states = self._focused(states, mask, text.mask, first)
        else:
            logits = Logits(*span_logits(self.span(states[:, first:-1]), text.mask))
        logits.null, logits.attention = self.null(states[:, 0])[:, 0].float(), attention
        return logits

    def _focused(
        self, states: Tensor, mask: Tensor, text_mask: Tensor, first: int
    ) -> tuple[Logits, Tensor]:
        """The text begins at `first`. Its tokens outside the focus keep their rough scores."""
        rough = span_logits(self.rough_span(states[:, first:-1]), text_mask)
        kept = focus(*rough, text_mask, self.architecture.focus)  # [B, k]
        question = torch.arange(first, device=kept.device).expand(len(kept), -1)
        places = torch.cat([question, first + kept], 1)
        layers = slice(self.full_layers, None)
        later = self._joint(layers, pick(states, places), mask.gather(1, places))
        fine = span_logits(self.span(later[:, first:]), text_mask.gather(1, kept))
        start, end = (rough[i].log_softmax(1).scatter(1, kept, fine[i]) for i in (0, 1))
        return Logits(start, end, earlier=[rough]), later

    def _joint(self, layers: slice, states: Tensor, mask: Tensor) -> Tensor:
        for layer in self.joint[layers]:
            states = layer(states, mask)
        return states

    def _closed(self, tokens: Tokens) -> Tokens:
        """Puts [SEP] after each row's last token."""
        ids = functional.pad(tokens.vocabulary_ids, (0, 1))
        ids = ids.scatter(1, tokens.mask.sum(1, keepdim=True), self.architecture.sep_id)
        return Tokens(ids, functional.pad(tokens.mask, (1, 0), value=True))

    def _encode(self, tokens: Tokens, first_position: int, side: int) -> Tensor:
        states: Tensor = self.embeddings(tokens.ids, first_position, side)
        for layer in self.separate:
            states = layer(states, tokens.mask)
        return states
