"""Match-LSTM, with two linear heads (Moody, Yu and Xu) or the answer pointer (Wang and Jiang)."""

from abc import abstractmethod

import torch
from torch import Tensor, nn

from coattend.model.networks.network import Logits, mask_logits, span_logits
from coattend.model.networks.recurrent.encoder import RecurrentNetwork, reverse
from coattend.model.store.config import Architecture


class MatchLstm(RecurrentNetwork):
    def __init__(self, architecture: Architecture) -> None:
        super().__init__(architecture)
        width = architecture.width
        self.from_question = nn.Linear(width, width, bias=False)  # W1
        self.from_text = nn.Linear(width, width)  # W2
        self.from_state = nn.Linear(width, width, bias=False)  # W3
        self.attention = nn.Linear(width, 1, bias=False)  # w
        self.forwards = nn.LSTMCell(2 * width, width)
        self.backwards = nn.LSTMCell(2 * width, width)

    @abstractmethod
    def point(self, matched: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """Start and end logits from both directions' states, [B, m, 2l]."""

    def read(self, text: Tensor, text_mask: Tensor, question: Tensor, mask: Tensor) -> Logits:
        # The two directions share their attention, so they go through it as one batch of 2B.
        text = self.dropout(torch.cat([text, reverse(text, text_mask)]))
        question, mask = self.dropout(question).repeat(2, 1, 1), mask.repeat(2, 1)
        keys = self.from_question(question)
        padding = mask_logits(keys.new_zeros(mask.shape), mask)
        state = text.new_zeros(len(text), text.shape[2])
        ahead = behind = None
        states, weights = [], []
        for word, query in zip(text.unbind(1), self.from_text(text).unbind(1), strict=True):
            match = torch.tanh(keys + (query + self.from_state(state))[:, None])  # [2B, n, l]
            weight = (self.attention(match).squeeze(2) + padding).softmax(1)
            attended = (weight.unsqueeze(1) @ question).squeeze(1)
            for_ahead, for_behind = torch.cat([word, attended], 1).chunk(2)
            ahead, behind = self.forwards(for_ahead, ahead), self.backwards(for_behind, behind)
            state = torch.cat([ahead[0], behind[0]])
            states.append(state)
            weights.append(weight)
        forwards, backwards = torch.stack(states, 1).chunk(2)
        matched = self.dropout(torch.cat([forwards, reverse(backwards, text_mask)], 2))

        # Here the text attends to the question; report how each question token's share is spread.
        shares = torch.stack(weights, 2).chunk(2)[0].float() * text_mask[:, None]
        attention = shares / shares.sum(2, keepdim=True).clamp_min(1e-20)
        return Logits(*self.point(matched, text_mask), attention=attention)


class MatchLstmLinear(MatchLstm):
    def __init__(self, architecture: Architecture) -> None:
        super().__init__(architecture)
        self.heads = nn.Linear(2 * architecture.width, 2)

    def point(self, matched: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        return span_logits(self.heads(matched), mask)


class MatchLstmPointer(MatchLstm):
    def __init__(self, architecture: Architecture) -> None:
        super().__init__(architecture)
        width = architecture.width
        self.pointer_keys = nn.Linear(2 * width, width)
        self.pointer_query = nn.Linear(width, width, bias=False)
        self.pointer_score = nn.Linear(width, 1, bias=False)
        self.pointer = nn.LSTMCell(2 * width, width)

    def point(self, matched: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        def attend(keys: Tensor) -> Tensor:
            return mask_logits(self.pointer_score(torch.tanh(keys)).squeeze(2).float(), mask)

        keys = self.pointer_keys(matched)  # [B, m, l]
        start = attend(keys)
        state, _ = self.pointer((start.softmax(1)[:, None].to(matched) @ matched).squeeze(1))
        return start, attend(keys + self.pointer_query(state)[:, None])
