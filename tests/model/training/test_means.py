"""The mean of two networks that were pruned apart."""

from copy import deepcopy

import pytest
import torch

from coattend.model import InputError
from coattend.model.networks.transformer.layers import TransformerLayer
from coattend.model.store.config import Architecture
from coattend.model.training.start.means import blend


@pytest.fixture
def layer():
    torch.manual_seed(0)
    return TransformerLayer(Architecture("scout", 10, 64, heads=4, feed_forward=12))


@torch.no_grad()
def test_each_unit_meets_its_twin_and_one_without_stays(layer):
    before, other, order = deepcopy(layer), deepcopy(layer), torch.randperm(12)
    other.expand.weight[0] = torch.randn(64)
    other.expand.weight.copy_(other.expand.weight[order] * 1.2)
    other.expand.bias.copy_(other.expand.bias[order] * 1.2)
    other.contract.weight.copy_(other.contract.weight[:, order] * 1.2)
    blend(layer, other, 0.5)
    grown = torch.tensor([1] + [1.1] * 11)
    torch.testing.assert_close(layer.expand.weight, before.expand.weight * grown[:, None])
    torch.testing.assert_close(layer.expand.bias, before.expand.bias * grown)
    torch.testing.assert_close(layer.contract.weight, before.contract.weight * grown)


@torch.no_grad()
def test_other_attention_heads_are_refused(layer):
    other = deepcopy(layer)
    other.query_key_value.weight[:16] = torch.randn(16, 64)
    with pytest.raises(InputError, match="different attention heads"):
        blend(layer, other, 0.5)
