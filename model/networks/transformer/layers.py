"""BERT's embeddings and layer, which MiniLM shares."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from coattend.model.store.config import Architecture

POSITIONS = 512
NORM_EPSILON = 1e-12


class Embeddings(nn.Module):
    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        width = architecture.width
        self.words = nn.Parameter(torch.empty(architecture.vocabulary_size, width))
        self.positions = nn.Parameter(torch.empty(POSITIONS, width))
        self.types = nn.Parameter(torch.empty(2, width))
        self.norm = nn.LayerNorm(width, NORM_EPSILON)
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
        self.attention_norm = nn.LayerNorm(width, NORM_EPSILON)
        self.expand = nn.Linear(width, architecture.feed_forward)
        self.contract = nn.Linear(architecture.feed_forward, width)
        self.output_norm = nn.LayerNorm(width, NORM_EPSILON)
        self.dropout = nn.Dropout(architecture.dropout)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        projected = self.query_key_value(states).unflatten(2, (3, self.heads, -1))
        query, key, value = (part.transpose(1, 2) for part in projected.unbind(2))
        attended = functional.scaled_dot_product_attention(query, key, value, mask[:, None, None])
        update = self.attention_output(attended.transpose(1, 2).flatten(2))
        states = self.attention_norm(states + self.dropout(update))
        update = self.contract(functional.gelu(self.expand(states)))
        output: Tensor = self.output_norm(states + self.dropout(update))
        return output
