"""Re-ranks the best spans by bilateral multi-perspective matching (Wang, Hamza, Florian 2017).

The question is matched against the tokens around each span's start and end, and they against it.
Of the paper's four strategies this has the attentive and the max-pooling one.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from coattend.model.networks.network import MASKED, Logits, Reranking, mask_logits

CANDIDATES = 5
LONGEST_SPAN = 30
REACH = 6
PERSPECTIVES = 8
WIDTH = 32


class Matching(nn.Module):
    """Matches each position of one side against all of the other, and sums up in one vector."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.attentive = nn.Parameter(torch.rand(PERSPECTIVES, 1, width))
        self.pooling = nn.Parameter(torch.rand(PERSPECTIVES, 1, width))
        self.aggregation = nn.LSTM(2 * PERSPECTIVES + 1, WIDTH, batch_first=True)

    def forward(
        self, side: Tensor, mask: Tensor, in_span: Tensor, other: Tensor, other_mask: Tensor
    ) -> Tensor:
        def seen(states: Tensor, perspectives: Tensor) -> Tensor:  # [B, perspectives, length, l]
            return functional.normalize(states[:, None] * perspectives, dim=3, eps=1e-4)

        attended = mask_logits(side @ other.mT, other_mask[:, None]).softmax(2) @ other
        attentive = (seen(side, self.attentive) * seen(attended, self.attentive)).sum(3)
        cosines = seen(side, self.pooling) @ seen(other, self.pooling).mT
        pooled = mask_logits(cosines, other_mask[:, None, None]).amax(3)
        matches = torch.cat([attentive, pooled, in_span[:, None].to(pooled)], 1).mT
        states: Tensor = self.aggregation(matches.to(side) * mask[..., None])[0]
        return states.masked_fill(~mask[..., None], -1).amax(1)


class Reranker(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.matching = Matching(width)
        self.prediction = nn.Sequential(nn.Linear(2 * WIDTH, WIDTH), nn.Tanh(), nn.Linear(WIDTH, 1))

    def forward(
        self, logits: Logits, text: Tensor, text_mask: Tensor, question: Tensor, mask: Tensor
    ) -> Reranking:
        ends = functional.pad(logits.end, (0, LONGEST_SPAN - 1), value=MASKED)
        table = logits.start[..., None] + ends.unfold(1, LONGEST_SPAN, 1)  # [B, m, span length]
        scores, best = table.detach().flatten(1).topk(CANDIDATES)
        first = best // LONGEST_SPAN  # [B, candidates]
        last = first + best % LONGEST_SPAN

        around = torch.arange(-REACH, REACH + 1, device=text.device)
        places = torch.cat([first[..., None] + around, last[..., None] + around], 2)
        in_span = ((places >= first[..., None]) & (places <= last[..., None])).flatten(0, 1)
        real = ((places >= 0) & (places < text_mask.sum(1)[:, None, None])).flatten(0, 1)
        index = places.clamp(0, text.shape[1] - 1).flatten(1)[..., None]
        candidate = text.take_along_dim(index, 1).reshape(*real.shape, -1)
        question = question[:, None].expand(-1, CANDIDATES, -1, -1).flatten(0, 1)
        mask = mask[:, None].expand(-1, CANDIDATES, -1).flatten(0, 1)

        forth = self.matching(candidate, real, in_span, question, mask)
        back = self.matching(question, mask, torch.zeros_like(mask), candidate, real)
        change = self.prediction(torch.cat([forth, back], 1)).view_as(scores).float()
        spans = torch.stack([first, last], 2)
        return Reranking(spans, scores.log_softmax(1), (scores + change).log_softmax(1))
