"""Matrices in few bits."""

import numpy as np
import pytest
import torch
from torch import nn

from coattend.model.store.tensors import pack, unpack
from coattend.model.training.rounding import rounders

MATRIX = np.random.default_rng(0).normal(size=(96, 256)).astype(np.float32)


@pytest.mark.parametrize("by_row", [False, True])
@pytest.mark.parametrize(("bits", "error"), [(8, 0.011), (6, 0.027), (5, 0.05), (4, 0.1)])
def test_a_matrix_comes_back_close_from_its_share_of_the_bytes(bits, error, by_row):
    stored = pack("m", MATRIX, bits, by_row)
    assert sum(part.nbytes for part in stored.values()) <= MATRIX.size * (bits + 0.3) / 8
    for _ in range(2):  # unpacking leaves what is stored alone
        found = unpack("m", stored).floats()
        assert np.linalg.norm(found - MATRIX) < error * np.linalg.norm(MATRIX)


def test_a_change_of_a_fifth_of_a_step_survives_being_stored():
    stored = unpack("m", pack("m", MATRIX, 8, False))
    change = np.sign(MATRIX[::-1]) * stored.scale[:, None] / 5 * (abs(stored.values) < 100)
    kept = unpack("m", pack("m", stored.floats() + change, 8, False)).floats() - stored.floats()
    assert (kept * change).sum() / (change * change).sum() == pytest.approx(1, abs=0.05)


def test_rounding_for_the_inputs_moves_the_outputs_less_than_the_nearest_codes_do():
    torch.manual_seed(0)
    layer, inputs = nn.Linear(256, 96), torch.randn(2000, 20) @ torch.randn(20, 256)
    inputs += torch.randn(2000, 256)

    class Batch:
        def __init__(self):
            self.inputs = (inputs,)

    (rounder,) = rounders(layer, [Batch()]).values()
    errors = [
        np.linalg.norm(inputs.numpy() @ (unpack("m", stored).floats() - MATRIX).T)
        for stored in (pack("m", MATRIX, 5, False, rounder), pack("m", MATRIX, 5, False))
    ]
    assert errors[0] < errors[1] / 2
