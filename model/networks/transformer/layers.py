"""BERT's embeddings and layer, which MiniLM and RoBERTa share."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from coattend.model.networks.network import MASKED
from coattend.model.store.config import POSITIONS, Architecture


class Embeddings(nn.Module):
    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        width = architecture.width
        self.words = nn.Parameter(torch.empty(architecture.vocabulary_size, width))
        self.positions = nn.Parameter(torch.empty(POSITIONS, width))
        self.types = nn.Parameter(torch.empty(2, width))
        self.norm = nn.LayerNorm(width, architecture.norm_epsilon)
        self.dropout = nn.Dropout(architecture.dropout)

    def forward(self, ids: Tensor, first_position: int, side: int) -> Tensor:
        places = self.positions[first_position : first_position + ids.shape[1]] + self.types[side]
        states: Tensor = self.dropout(self.norm(functional.embedding(ids, self.words) + places))
        return states


class TransformerLayer(nn.Module):
    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        width = architecture.width
        self.heads = architecture.heads
        attended = architecture.heads * architecture.head_width or width
        self.query_key_value = nn.Linear(width, 3 * attended)
        self.attention_output = nn.Linear(attended, width)
        self.attention_norm = nn.LayerNorm(width, architecture.norm_epsilon)
        self.expand = nn.Linear(width, architecture.feed_forward)
        self.contract = nn.Linear(architecture.feed_forward, width)
        self.output_norm = nn.LayerNorm(width, architecture.norm_epsilon)
        self.dropout = nn.Dropout(architecture.dropout)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        projected = self.query_key_value(states).unflatten(2, (3, self.heads, -1))
        query, key, value = (part.transpose(1, 2) for part in projected.unbind(2))
        if self.training and states.is_cpu:  # there the fused kernel's backward pass is much slower
            unseen = (~mask[:, None, None] * MASKED).to(query)
            attended = ((query * key.shape[3] ** -0.5) @ key.mT).add_(unseen).softmax(3) @ value
        else:
            attended = functional.scaled_dot_product_attention(
                query, key, value, mask[:, None, None]
            )
        update = self.attention_output(attended.transpose(1, 2).flatten(2))
        states = self.attention_norm(states + self.dropout(update))
        output: Tensor = self.output_norm(states + self.dropout(self.feed_forward(states)))
        return output

    def feed_forward(self, states: Tensor) -> Tensor:
        update: Tensor = self.contract(functional.gelu(self.expand(states)))
        return update
