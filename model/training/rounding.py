"""Rounds matrices to few bits so that their outputs change least (GPTQ, Frantar and others 2022).

Columns are rounded one by one, those with the largest inputs first, and the columns that are left
make up for each one's error.
"""

from collections.abc import Iterable
from functools import partial

import torch
from torch import Tensor, nn

from coattend.model.store.tensors import Array, Rounder
from coattend.model.training.data.batches import Batch
from coattend.model.training.start.moments import input_moments

_BLOCK = 128


def rounders(network: nn.Module, batches: Iterable[Batch], prefix: str = "") -> dict[str, Rounder]:
    """For each linear map, by its weight's name, from the inputs that `batches` give it."""
    moments = input_moments(network, batches).items()
    return {f"{prefix}{name}.weight": partial(_round, moment.cpu()) for name, moment in moments}


def _round(moment: Tensor, values: Array, steps: Array, half: int) -> Array:
    order = moment.diagonal().argsort(descending=True)
    moment = moment[order][:, order].double()
    inverse = torch.cholesky_inverse(torch.linalg.cholesky(moment))
    spread = torch.linalg.cholesky(inverse, upper=True).float()
    left, step = (torch.tensor(each).T[order].float() for each in (values, steps))
    codes, errors = torch.empty_like(left), torch.empty_like(left)
    for start in range(0, len(left), _BLOCK):
        end = start + _BLOCK
        for i in range(start, min(end, len(left))):
            codes[i] = (left[i] / step[i]).round().clamp(-half, half - 1)
            errors[i] = (left[i] - codes[i] * step[i]) / spread[i, i]
            left[i:end].addr_(spread[i, i:end], errors[i], alpha=-1)
        left[end:] -= spread[start:end, end:].T @ errors[start:end]
    return codes[order.argsort()].T.numpy()
