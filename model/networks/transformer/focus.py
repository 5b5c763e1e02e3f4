"""Chooses the tokens that are worth the last layers: those around a rough guess."""

import torch
from torch import Tensor
from torch.nn import functional

from coattend.model.store.config import FOCUS_FADE, FOCUS_HEAT, FOCUS_REACH


@torch.no_grad()
def focus(start: Tensor, end: Tensor, mask: Tensor, count: int) -> Tensor:
    """[B, k]: the places of `count` tokens in no order, padding only where a row has too few."""
    edges = (start / FOCUS_HEAT).softmax(1) + (end / FOCUS_HEAT).softmax(1)
    around = functional.pad(edges, (FOCUS_REACH, FOCUS_REACH)).unfold(1, 2 * FOCUS_REACH + 1, 1)
    distances = torch.arange(-FOCUS_REACH, FOCUS_REACH + 1, device=edges.device).abs()
    interest = (around * (-distances / FOCUS_FADE).exp()).sum(2).masked_fill(~mask, -1)
    return interest.topk(min(count, mask.shape[1])).indices


def pick(states: Tensor, places: Tensor) -> Tensor:
    """[B, k, l] from [B, length, l]."""
    return states.gather(1, places[..., None].expand(-1, -1, states.shape[2]))
