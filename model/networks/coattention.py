"""Coattention (Xiong, Zhong and Socher 2016)."""

import torch
from torch import Tensor, nn

from coattend.model.networks.network import mask_logits


class Coattention(nn.Module):
    def __init__(self, width: int, scale: float = 1.0) -> None:
        super().__init__()
        self.projection = nn.Linear(width, width)
        self.scale = scale

    def forward(
        self, text: Tensor, text_mask: Tensor, question: Tensor, question_mask: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Each text position's mix is the product of the first two results.

        They come apart so that a linear map of the mix can be applied on the short side.
        """
        question = question + torch.tanh(self.projection(question))  # [B, n, l]
        affinity = (question * self.scale) @ text.mT  # [B, n, m]
        over_text = mask_logits(affinity, text_mask[:, None]).softmax(2)
        over_question = mask_logits(affinity, question_mask[..., None]).softmax(1)
        summaries = over_text @ text  # [B, n, l]
        return over_question.mT, torch.cat([question, summaries], 2), over_text
