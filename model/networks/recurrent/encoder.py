"""What the LSTM readers share: frozen word vectors, an encoder, and the optional parts."""

from abc import abstractmethod

import torch
from torch import Tensor, nn
from torch.nn import functional

from coattend.model.networks.network import Logits, Network, Tokens, in_question
from coattend.model.networks.recurrent.bimpm import Reranker
from coattend.model.networks.transformer.focus import pick
from coattend.model.store.config import Architecture

CHARACTER_WIDTH = 32
LONGEST_PREDICTED = 30


def reverse(states: Tensor, mask: Tensor) -> Tensor:
    """Reverses each row within its own length, so that padding stays last and reaches nothing."""
    places = torch.arange(mask.shape[1], device=mask.device)
    order = torch.where(mask, mask.sum(1, keepdim=True) - 1 - places, places)
    return pick(states, order)


class BiLstm(nn.Module):
    """Two one-way LSTMs on padded rows, which is several times as fast as packed sequences."""

    def __init__(self, input_width: int, width: int) -> None:
        super().__init__()
        self.forwards = nn.LSTM(input_width, width, batch_first=True)
        self.backwards = nn.LSTM(input_width, width, batch_first=True)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        backwards = reverse(self.backwards(reverse(states, mask))[0], mask)
        return torch.cat([self.forwards(states)[0], backwards], 2)


class WordEmbedding(nn.Module):
    """A frozen vector for each token and, if asked for, a convolution over its characters."""

    vectors: Tensor

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.width, self.spelt = architecture.vector_width, architecture.characters
        self.register_buffer("vectors", torch.empty(architecture.vocabulary_size, self.width))
        if architecture.characters:
            self.characters = nn.Embedding(256, 16)
            self.convolution = nn.Linear(3 * 16, CHARACTER_WIDTH)
            self.width += CHARACTER_WIDTH

    def forward(self, tokens: Tokens) -> Tensor:
        vectors = functional.embedding(tokens.vocabulary_ids, self.vectors)
        if not self.spelt:
            return vectors
        trigrams = self.characters(tokens.ids[..., 1 : 1 + self.spelt]).unfold(2, 3, 1).flatten(3)
        return torch.cat([vectors, self.convolution(trigrams).amax(2).tanh()], 2)


class RecurrentNetwork(Network):
    """One LSTM encodes both sides; a subclass's `read` does the rest."""

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        width = architecture.width
        self.embedding = WordEmbedding(architecture)
        self.encoder = nn.LSTM(self.embedding.width, width, batch_first=True)
        self.dropout = nn.Dropout(architecture.dropout)
        self.shared = nn.Parameter(0.1 * torch.randn(width)) if architecture.mark_shared else None
        self.length = nn.Linear(width, LONGEST_PREDICTED) if architecture.predict_length else None
        self.reranker = Reranker(width) if architecture.rerank else None

    @abstractmethod
    def read(self, text: Tensor, text_mask: Tensor, question: Tensor, mask: Tensor) -> Logits:
        """Scores the encoded text [B, m, l] against the encoded question [B, n, l]."""

    def encode(self, text: Tokens) -> Tensor:
        states: Tensor = self.encoder(self.dropout(self.embedding(text)))[0]
        return states

    def score(self, encoded: Tensor, text: Tokens, question: Tokens) -> Logits:
        asked = self.encode(question)
        if self.shared is not None:
            encoded = encoded + in_question(text, question) * self.shared
        logits = self.read(encoded, text.mask, asked, question.mask)
        if self.length is not None:
            pooled = asked.detach().masked_fill(~question.mask[..., None], -1).amax(1)
            logits.length = self.length(pooled).float()
        if self.reranker is not None:
            logits.reranking = self.reranker(logits, encoded, text.mask, asked, question.mask)
        return logits
