"""Backpropagates through a sample of the tokens, which makes a step on a CPU much cheaper.

A few tokens carry most of a batch's gradient. One with less than the mean is kept with a chance in
proportion, and scaled up to make good for the rest, so the gradient stays right on average.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional


class _SampledLinear(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, states: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        context.save_for_backward(states, weight)
        return functional.linear(states, weight, bias)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        states, weight = context.saved_tensors
        rows, gradient = states.flatten(0, -2), gradient.flatten(0, -2)
        sizes = gradient.norm(dim=1).float()
        chances = (sizes / sizes.mean().clamp_min(1e-30)).clamp_max(1)
        kept = (torch.rand_like(chances) < chances).nonzero()[:, 0]
        gradient = gradient.index_select(0, kept).div_(chances[kept, None])
        to_kept = (gradient @ weight.to(gradient)).to(rows)
        to_states = torch.zeros_like(rows).index_copy_(0, kept, to_kept).view_as(states)
        return to_states, gradient.T @ rows.index_select(0, kept).to(gradient), gradient.sum(0)


@contextmanager
def sampled_backward(layers: list[nn.Module]) -> Iterator[None]:
    """Applies to what the linear maps of `layers` compute within it."""
    apply: Any = _SampledLinear.apply
    linears = [part for layer in layers for part in layer.modules() if isinstance(part, nn.Linear)]
    for linear in linears:
        vars(linear)["forward"] = lambda x, of=linear: apply(x, of.weight, of.bias)
    try:
        yield
    finally:
        for linear in linears:
            del vars(linear)["forward"]
