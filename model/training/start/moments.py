"""Measures what reaches each linear map, for changing its weights with least harm."""

from collections.abc import Iterable
from functools import partial

import torch
from torch import Tensor, nn

from coattend.model.training.data.batches import Batch

DAMPING = 0.02


@torch.no_grad()
def input_moments(network: nn.Module, batches: Iterable[Batch]) -> dict[str, Tensor]:
    """By each map's name, the sum of its inputs' outer products, damped to have an inverse."""
    moments: dict[str, Tensor] = {}

    def note(name: str, _: nn.Module, inputs: tuple[Tensor]) -> None:
        rows = inputs[0].flatten(0, -2).float()
        with torch.autocast(rows.device.type, enabled=False):
            moments[name] = moments.get(name, 0) + rows.T @ rows

    hooks = [
        module.register_forward_pre_hook(partial(note, name))
        for name, module in network.named_modules()
        if isinstance(module, nn.Linear)
    ]
    for batch in batches:
        network(*batch.inputs)
    for hook in hooks:
        hook.remove()
    for moment in moments.values():
        moment.diagonal().add_(DAMPING * moment.diagonal().median() + 1e-6)
    return moments
