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

from coattend.model.networks.transformer.layers import TransformerLayer


class _Sampled(torch.autograd.Function):
    """One linear map, or two with a GELU between. `maps` are a weight and a bias for each."""

    @staticmethod
    def forward(context: Any, states: Tensor, *maps: Tensor) -> Tensor:
        if torch.is_autocast_enabled("cpu"):
            states, *cast = (each.bfloat16() for each in (states, *maps))
            maps = tuple(cast)
        output = functional.linear(states, *maps[:2])
        if len(maps) == 2:
            context.save_for_backward(states, maps[0])
            return output
        context.save_for_backward(
            states, maps[0], output, active := functional.gelu(output), maps[2]
        )
        return functional.linear(active, *maps[2:])

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, ...]:
        states, weight, *second = context.saved_tensors
        gradient = gradient.flatten(0, -2)
        sizes = gradient.norm(dim=1).float()
        chances = (sizes / sizes.mean().clamp_min(1e-30)).clamp_max(1)
        kept = (torch.rand_like(chances) < chances).nonzero()[:, 0]

        def sample(rows: Tensor) -> Tensor:
            return rows.flatten(0, -2).index_select(0, kept)

        gradient = sample(gradient).mul_((1 / chances[kept, None]).to(gradient))
        to_second: tuple[Tensor, ...] = ()
        if second:
            expanded, active, contraction = second
            to_second = gradient.T @ sample(active), gradient.sum(0)
            gradient = torch.ops.aten.gelu_backward(gradient @ contraction, sample(expanded))
        to_states = torch.zeros_like(states, memory_format=torch.contiguous_format)
        to_states.flatten(0, -2).index_copy_(0, kept, gradient @ weight)
        return to_states, gradient.T @ sample(states), gradient.sum(0), *to_second


@contextmanager
def sampled_backward(network: nn.Module) -> Iterator[None]:
    """Applies to what the linear maps of the network's transformer layers compute within it."""
    apply: Any = _Sampled.apply
    replaced: list[tuple[nn.Module, str, list[nn.Linear]]] = []
    for layer in network.modules():
        if isinstance(layer, TransformerLayer):
            replaced += [
                (m, "forward", [m]) for m in (layer.query_key_value, layer.attention_output)
            ]
            replaced.append((layer, "feed_forward", [layer.expand, layer.contract]))
    for module, method, linears in replaced:
        maps = [parameter for linear in linears for parameter in linear.parameters()]
        vars(module)[method] = lambda states, maps=maps: apply(states, *maps)
    try:
        yield
    finally:
        for module, method, _ in replaced:
            del vars(module)[method]
