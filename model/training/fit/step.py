"""One optimisation step."""

from collections.abc import Callable
from contextlib import nullcontext

import torch
from torch import Tensor
from torch.nn.attention import sdpa_kernel

from coattend.model.engines.cuda.graphs import ATTENTION, Graphed
from coattend.model.networks.network import Network
from coattend.model.networks.transformer.dcn import DcnTransformer
from coattend.model.training.data.batches import Batch
from coattend.model.training.fit.losses import (
    label_loss,
    lesson_correction,
    teacher_loss,
)
from coattend.model.training.fit.muon import Muon
from coattend.model.training.fit.sampling import sampled_backward
from coattend.model.training.recipes import Recipe
from coattend.model.training.teachers import Teacher


def fast_at_bf16(network: Network, device: str) -> bool:
    if device == "cuda":  # LSTM steps are too small to gain there
        return isinstance(network, DcnTransformer) and torch.cuda.is_bf16_supported(False)
    return bool(torch.cpu._is_avx512_bf16_supported())


class Step:
    def __init__(
        self,
        network: Network,
        teacher: Teacher | None,
        recipe: Recipe,
        device: str,
        lessons: bool = False,
    ) -> None:
        self.lessons = lessons
        self.network, self.recipe, self.device = network.to(device), recipe, device
        self.bf16 = fast_at_bf16(network, device)
        self.teacher = teacher and teacher.to(device, torch.bfloat16 if self.bf16 else None).eval()
        self.sampled = recipe.sampled and device == "cpu"  # a CUDA graph cannot hold a sample
        if isinstance(network, DcnTransformer):
            # Words that training never meets would be left behind by those it does.
            network.embeddings.words.requires_grad_(False)
            if recipe.frozen:
                network.embeddings.requires_grad_(False)
                network.separate.requires_grad_(False)

        self.weights = [weight for weight in network.parameters() if weight.requires_grad]
        groups = [
            {
                "params": [w for w in self.weights if w.ndim > 1],
                "weight_decay": recipe.weight_decay,
            },
            {"params": [w for w in self.weights if w.ndim == 1], "weight_decay": 0.0},
        ]
        rate = torch.tensor(0.0, device=device)  # a tensor, so that a CUDA graph sees it change
        kind = Muon if recipe.muon else torch.optim.AdamW
        self.optimiser = kind(groups, rate, fused=True, capturable=device == "cuda")
        self.run: Callable[..., dict[str, Tensor]] = self._run
        if device == "cuda":
            torch.set_float32_matmul_precision("high")
            if teacher is None or teacher.static_shapes:
                self.run = Graphed(self._run)

    def __call__(self, batch: Batch, rate: float) -> Tensor:
        """Returns the loss against the labels, without waiting for the device."""
        for group in self.optimiser.param_groups:
            group["lr"].fill_(rate)
        with sdpa_kernel(ATTENTION):
            return self.run(*batch)["loss"].clone()

    def _run(self, *tensors: Tensor) -> dict[str, Tensor]:
        batch, recipe = Batch(*tensors).to(self.device), self.recipe
        precision = torch.autocast(self.device, torch.bfloat16, self.bf16, cache_enabled=False)
        with precision, sampled_backward(self.network) if self.sampled else nullcontext():
            logits = self.network(*batch.inputs)
        loss = labelled = label_loss(logits, batch)
        if self.teacher is not None:
            taught = self.teacher(*batch.inputs)
            loss = labelled.lerp(teacher_loss(logits, taught, batch, recipe), recipe.teacher_weight)
        elif self.lessons:
            loss = loss + recipe.teacher_weight * lesson_correction(
                logits, batch, recipe.temperature
            )
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.weights, recipe.gradient_norm)
        self.optimiser.step()
        self.optimiser.zero_grad()
        return {"loss": labelled.detach()}
