"""Chooses the tokens that are worth the last layers: those around a rough guess."""

import torch
from torch import Tensor
from torch.nn import functional

# These are part of the folder format, as the networks were trained with them.
HEAT = 2.0
"""Softens the guess, so that its runners-up keep some words around them too."""
REACH = 24
FADE = 6.0
"""A guess counts for the tokens within REACH of it, e times less every FADE tokens."""


def nearness(device: torch.device | None = None) -> Tensor:
    return (-torch.arange(-REACH, REACH + 1, device=device).abs() / FADE).exp()


@torch.no_grad()
def focus(start: Tensor, end: Tensor, mask: Tensor, count: int) -> Tensor:
    """[B, k]: the places of `count` tokens in no order, padding only where a row has too few."""
    edges = (start / HEAT).softmax(1) + (end / HEAT).softmax(1)
    around = functional.pad(edges, (REACH, REACH)).unfold(1, 2 * REACH + 1, 1)
    interest = (around * nearness(edges.device)).sum(2).masked_fill(~mask, -1)
    return interest.topk(min(count, mask.shape[1])).indices


def pick(states: Tensor, places: Tensor) -> Tensor:
    """[B, k, l] from [B, length, l]."""
    return states.gather(1, places[..., None].expand(-1, -1, states.shape[2]))
