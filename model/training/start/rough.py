"""Gives a trained reader a focus, by fitting a rough guess to its own final one.

From a head at random, the first steps of training would undo much of what the layers below know.
"""

from collections.abc import Iterable
from copy import copy
from dataclasses import replace

import torch
from torch import Tensor

from coattend.model.networks.network import span_logits
from coattend.model.networks.transformer.dcn import DcnTransformer
from coattend.model.store.config import POSITIONS
from coattend.model.training.data.batches import Batch

STEPS, DAMPING, LEAST, PULL = 25, 0.01, 0.001, 0.02


def fit_rough_head(network: DcnTransformer, batches: Iterable[Batch]) -> None:
    """Changes nothing but the head."""
    states, masks, targets = _observe(network.eval(), batches)
    with torch.autocast(states[0].device.type, enabled=False):
        # A few huge dimensions would stall the search, so it runs on whitened states.
        spread = torch.cat([each[mask] for each, mask in zip(states, masks, strict=True)]).T.cov()
        sizes, axes = torch.linalg.eigh(spread)
        least = LEAST * sizes.mean()  # with fewer tokens than dimensions, most sizes are zero
        whiten = axes / (sizes + DAMPING * sizes.median()).clamp_min(least).sqrt()
        weights = whiten.new_zeros(len(whiten), 2).requires_grad_()
        search = torch.optim.LBFGS([weights], max_iter=STEPS, line_search_fn="strong_wolfe")

        def loss() -> Tensor:
            search.zero_grad()
            head = whiten @ weights
            total: Tensor = PULL * weights.square().sum()
            for each, mask, target in zip(states, masks, targets, strict=True):
                guess = torch.cat(span_logits(each @ head, mask))
                total = total + torch.nn.functional.cross_entropy(guess, target) / len(states)
            torch.autograd.backward(total)
            return total

        search.step(loss)
        network.rough_span.weight.data.copy_((whiten @ weights).T)


@torch.no_grad()
def _observe(
    network: DcnTransformer, batches: Iterable[Batch]
) -> tuple[list[Tensor], list[Tensor], list[Tensor]]:
    """For each batch: what the head sees, the text's mask, and the final starts above the ends."""
    states, masks, targets = [], [], []
    hook = network.rough_span.register_forward_pre_hook(
        lambda _, inputs: states.append(inputs[0].float())
    )
    wide = copy(network)
    wide.architecture = replace(network.architecture, focus=POSITIONS)
    for batch in batches:
        logits = wide(*batch.inputs)
        masks.append(batch.text_mask)
        targets.append(torch.cat([logits.start, logits.end]).softmax(1))
    hook.remove()
    return states, masks, targets
