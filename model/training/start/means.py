"""Averages the weights of networks that went on from one model."""

import torch
from torch import nn
from torch.nn.functional import cosine_similarity, normalize

from coattend.model.errors import InputError
from coattend.model.networks.transformer.layers import TransformerLayer

ALIKE = 0.9
"""The cosine above which two rows of weights are one row, trained apart."""


@torch.no_grad()
def blend(ours: nn.Module, theirs: nn.Module, share: float) -> None:
    """Moves our weights `share` of the way to theirs, which it may change."""
    layers = ([m for m in n.modules() if isinstance(m, TransformerLayer)] for n in (ours, theirs))
    for layer, other in zip(*layers, strict=True):
        _line_up(layer, other)
    state = theirs.state_dict()
    for name, mean in ours.state_dict().items():
        mean.lerp_(state[name], share)


def _line_up(ours: TransformerLayer, theirs: TransformerLayer) -> None:
    """Two prunings keep somewhat different units, in any order. One that they lack stays ours."""
    heads = [each.query_key_value.weight.view(3 * each.heads, -1) for each in (ours, theirs)]
    if cosine_similarity(heads[0], heads[1]).min() < ALIKE / 2:
        raise InputError("The models in base have different attention heads, so have no mean.")
    likeness, twin = (normalize(ours.expand.weight) @ normalize(theirs.expand.weight).T).max(1)
    for name, axis in ("expand.weight", 0), ("expand.bias", 0), ("contract.weight", 1):
        own, other = (each.get_parameter(name).movedim(axis, -1) for each in (ours, theirs))
        other.copy_(torch.where(likeness > ALIKE, other[..., twin], own))
