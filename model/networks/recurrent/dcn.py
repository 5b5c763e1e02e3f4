"""The DCN's coattention encoder, with the simpler decoders of Chen and Luo."""

from abc import abstractmethod

import torch
from torch import Tensor, nn

from coattend.model.networks.coattention import Coattention
from coattend.model.networks.network import Logits, span_logits
from coattend.model.networks.recurrent.encoder import BiLstm, RecurrentNetwork
from coattend.model.store.config import Architecture


class Dcn(RecurrentNetwork):
    def __init__(self, architecture: Architecture) -> None:
        super().__init__(architecture)
        self.coattention = Coattention(architecture.width)
        self.fusion = BiLstm(3 * architecture.width, architecture.width)

    @abstractmethod
    def decode(self, fused: Tensor, mask: Tensor) -> Logits:
        """Points into U, [B, m, 2l]."""

    def coattend(
        self, text: Tensor, text_mask: Tensor, question: Tensor, mask: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Each text position's mix [B, m, 2l], and the attention over the text [B, n, m]."""
        weights, values, attention = self.coattention(text, text_mask, question, mask)
        return weights @ values, attention

    def read(self, text: Tensor, text_mask: Tensor, question: Tensor, mask: Tensor) -> Logits:
        mix, attention = self.coattend(text, text_mask, question, mask)
        fused = self.fusion(self.dropout(torch.cat([text, mix], 2)), text_mask)
        logits = self.decode(self.dropout(fused), text_mask)
        logits.attention = attention
        return logits


class DcnLinear(Dcn):
    def __init__(self, architecture: Architecture) -> None:
        super().__init__(architecture)
        self.heads = nn.Linear(2 * architecture.width, 2)

    def decode(self, fused: Tensor, mask: Tensor) -> Logits:
        return Logits(*span_logits(self.heads(fused), mask))


class DcnMlp(Dcn):
    def __init__(self, architecture: Architecture) -> None:
        super().__init__(architecture)
        width = 2 * architecture.width
        self.heads = nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, 2))

    def decode(self, fused: Tensor, mask: Tensor) -> Logits:
        return Logits(*span_logits(self.heads(fused), mask))


class DcnLstm(Dcn):
    def __init__(self, architecture: Architecture) -> None:
        super().__init__(architecture)
        self.decoder = BiLstm(2 * architecture.width, architecture.width)
        self.heads = nn.Linear(4 * architecture.width, 2)

    def decode(self, fused: Tensor, mask: Tensor) -> Logits:
        decoded = self.dropout(self.decoder(fused, mask))
        return Logits(*span_logits(self.heads(torch.cat([fused, decoded], 2)), mask))
