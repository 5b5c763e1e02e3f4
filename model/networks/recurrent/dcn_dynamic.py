"""The original DCN: sentinels, and the dynamic pointing decoder (Xiong, Zhong and Socher 2016)."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from coattend.model.networks.network import Logits, mask_logits
from coattend.model.networks.recurrent.dcn import Dcn
from coattend.model.store.config import Architecture

ROUNDS = 4


class HighwayMaxout(nn.Module):
    def __init__(self, width: int, pool: int) -> None:
        super().__init__()
        self.pool = pool
        self.summary = nn.Linear(5 * width, width, bias=False)
        self.first_from_text = nn.Linear(2 * width, pool * width)
        self.first_from_summary = nn.Linear(width, pool * width, bias=False)
        self.second = nn.Linear(width, pool * width)
        self.output = nn.Linear(2 * width, pool)

    def maxout(self, pieces: Tensor) -> Tensor:
        return torch.unflatten(pieces, 2, (self.pool, -1)).max(2).values

    def forward(self, from_text: Tensor, state: Tensor, pointed: Tensor, mask: Tensor) -> Tensor:
        """`from_text` is `first_from_text` of U, which is the same in every round."""
        summary = torch.tanh(self.summary(torch.cat([state, pointed], 1)))  # r, [B, l]
        first = self.maxout(from_text + self.first_from_summary(summary)[:, None])  # [B, m, l]
        second = self.maxout(self.second(first))
        scores = self.maxout(self.output(torch.cat([first, second], 2)))
        return mask_logits(scores[..., 0].float(), mask)


class DcnDynamic(Dcn):
    def __init__(self, architecture: Architecture) -> None:
        super().__init__(architecture)
        width = architecture.width
        self.sentinels = nn.Parameter(0.1 * torch.randn(2, width))
        self.decoder = nn.LSTMCell(4 * width, width)
        self.start = HighwayMaxout(width, architecture.pool)
        self.end = HighwayMaxout(width, architecture.pool)

    def coattend(
        self, text: Tensor, text_mask: Tensor, question: Tensor, mask: Tensor
    ) -> tuple[Tensor, Tensor]:
        # Attention has no order, so a sentinel can go first, where padding is not in its way.
        def with_sentinel(states: Tensor, real: Tensor, side: int) -> tuple[Tensor, Tensor]:
            sentinel = self.sentinels[side].expand(len(states), 1, -1)
            return torch.cat([sentinel, states], 1), functional.pad(real, (1, 0), value=True)

        sides = *with_sentinel(text, text_mask, 0), *with_sentinel(question, mask, 1)
        mix, attention = super().coattend(*sides)
        return mix[:, 1:], attention[:, 1:, 1:]

    def decode(self, fused: Tensor, mask: Tensor) -> Logits:
        def at(first: Tensor, last: Tensor) -> Tensor:  # [B, 4l]
            return fused.take_along_dim(torch.stack([first, last], 1)[..., None], 1).flatten(1)

        for_start, for_end = self.start.first_from_text(fused), self.end.first_from_text(fused)
        first = last = mask.new_zeros(len(mask), dtype=torch.long)
        stopped = mask.new_zeros(len(mask), 1)
        state = None
        rounds: list[tuple[Tensor, Tensor]] = []
        for _ in range(ROUNDS):
            state = self.decoder(pointed := at(first, last), state)
            start = self.start(for_start, state[0], pointed, mask)
            end = self.end(for_end, state[0], at(start.argmax(1), last), mask)
            if rounds:  # an example that has stopped keeps its scores, whatever the others do
                start, end = rounds[-1][0].where(stopped, start), rounds[-1][1].where(stopped, end)
                stopped = ((start.argmax(1) == first) & (end.argmax(1) == last))[:, None]
            first, last = start.argmax(1), end.argmax(1)
            rounds.append((start, end))
            if stopped.is_cpu and not self.training and stopped.all():  # a GPU would wait for this
                break
        return Logits(*rounds[-1], earlier=rounds[:-1])
