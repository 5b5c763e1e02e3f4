"""Muon (Jordan and others 2024): momentum whose every direction moves a matrix equally far.

PyTorch's own works in bfloat16, which is many times slower on CPUs that lack it.
"""

from typing import Any

import torch
from torch import Tensor

MOMENTUM = 0.95
SMALLEST_SIDE = 32
"""Narrower matrices, such as heads, are left to AdamW."""


def orthogonalised(matrix: Tensor) -> Tensor:
    """The same singular vectors, with every singular value near 1, by Newton-Schulz steps."""
    if len(matrix) > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    matrix = matrix / matrix.norm().clamp_min(1e-12)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = 3.4445 * matrix + (2.0315 * gram @ gram - 4.775 * gram) @ matrix
    return matrix


class Muon(torch.optim.AdamW):
    """Its steps are sized like AdamW's, so one learning rate serves both."""

    @torch.no_grad()
    def step(self, closure: Any = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for weight in group["params"]:
                if weight.grad is None or weight.ndim != 2 or min(weight.shape) < SMALLEST_SIDE:
                    continue
                state = self.state[weight]
                if not state:  # AdamW restores no state without a step
                    state.update(step=weight.new_zeros(()), momentum=torch.zeros_like(weight))
                ahead = weight.grad.lerp(
                    state["momentum"].lerp_(weight.grad, 1 - MOMENTUM), MOMENTUM
                )
                update = orthogonalised(ahead) * 0.2 * max(weight.shape) ** 0.5
                weight -= group["lr"] * (update + group["weight_decay"] * weight)
                weight.grad = None
        super().step()
