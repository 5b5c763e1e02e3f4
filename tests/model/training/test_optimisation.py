"""Muon, and backpropagation through a sample of the tokens."""

import pytest
import torch
from torch import nn

from coattend.model.networks.transformer.layers import TransformerLayer
from coattend.model.store.config import Architecture
from coattend.model.training.fit.checkpoint import Checkpoint, History
from coattend.model.training.fit.muon import Muon, orthogonalised
from coattend.model.training.fit.sampling import sampled_backward


@pytest.mark.parametrize("shape", [(40, 90), (90, 40)])
def test_an_update_keeps_its_directions_and_evens_out_their_sizes(shape):
    torch.manual_seed(0)
    left, _, right = torch.linalg.svd(torch.randn(shape), full_matrices=False)
    update = orthogonalised(left * torch.logspace(0, 2, 40) @ right)
    sizes = left.T @ update @ right.T
    torch.testing.assert_close(sizes, torch.eye(40), atol=0.35, rtol=0)


def test_muon_goes_on_from_a_checkpoint_as_if_never_stopped(tmp_path):
    def fresh():
        torch.manual_seed(0)
        network = nn.Sequential(nn.Linear(32, 32), nn.Tanh(), nn.Linear(32, 1))
        return network, Muon(network.parameters(), torch.tensor(0.01), fused=True)

    def steps(network, optimiser):
        for _ in range(3):
            network(torch.eye(32)).square().mean().backward()
            optimiser.step()
            optimiser.zero_grad()
        return network.state_dict()

    checkpoint, first, second = Checkpoint(tmp_path / "state", "run"), fresh(), fresh()
    steps(*first)
    checkpoint.save(*first, History())
    checkpoint.restore(*second)
    torch.testing.assert_close(steps(*second), steps(*first))


@pytest.mark.parametrize("bf16", [False, True])
def test_a_sampled_gradient_skips_tokens_and_is_right_on_average(bf16):
    torch.manual_seed(0)
    layer = TransformerLayer(Architecture("", width=8, heads=2, feed_forward=12))
    states, mask = torch.randn(2, 20, 8, requires_grad=True), torch.ones(2, 20, dtype=torch.bool)
    pull = torch.randn(2, 20, 8) * torch.rand(2, 20, 1).add(0.3).square()

    def gradients(sampled):
        with torch.autocast("cpu", enabled=bf16), sampled_backward(sampled):
            output = layer(states, mask) + layer.feed_forward(states)
            alone = layer.feed_forward(states)
        skipped = (torch.autograd.grad((alone * pull).sum(), states)[0] == 0).all(2).sum()
        return skipped, torch.autograd.grad((output * pull).sum(), [states, *layer.parameters()])

    skipped, draws = zip(*(gradients(layer) for _ in range(600)), strict=True)
    assert 5 < skipped[0] < 30
    for exact, sampled in zip(gradients(nn.Identity())[1], zip(*draws, strict=True), strict=True):
        assert (torch.stack(sampled).mean(0) - exact).norm() < 0.04 * exact.norm()
