"""One optimisation step."""

from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.attention import sdpa_kernel

from coattend.model.engines.cuda.graphs import ATTENTION, Graphed
from coattend.model.networks.transformer.dcn import DcnTransformer
from coattend.model.store.models import Model
from coattend.model.training.data.batches import Batch
from coattend.model.training.fit.losses import label_loss, lesson_correction
from coattend.model.training.fit.muon import Muon
from coattend.model.training.fit.sampling import sampled_backward
from coattend.model.training.recipes import Recipe


def fast_at_bf16(recipe: Recipe, device: str) -> bool:
    if device == "cuda":  # LSTM steps are too small to gain there
        return recipe.architecture.transformer and torch.cuda.is_bf16_supported(False)
    return bool(torch.cpu._is_avx512_bf16_supported())


class Step:
    """A model's scout learns from the same batches, but only where the answers are."""

    def __init__(self, model: Model, recipe: Recipe, device: str) -> None:
        self.model, self.recipe, self.device = model, recipe, device
        self.networks = nn.ModuleList(filter(None, [model.network, model.scout])).to(device)
        self.bf16 = fast_at_bf16(recipe, device)
        if device == "cuda":
            torch.set_float32_matmul_precision("high")
        for network in self.networks:
            if isinstance(network, DcnTransformer):
                network.embeddings.requires_grad_(not recipe.frozen)
                network.separate.requires_grad_(not recipe.frozen)
                # Words that training never meets would be left behind by those it does.
                network.embeddings.words.requires_grad_(False)

        self.weights = [weight for weight in self.networks.parameters() if weight.requires_grad]
        matrices, rest = ([w for w in self.weights if (w.ndim > 1) == is_] for is_ in (True, False))
        groups: list[dict[str, Any]] = [{"params": matrices}, {"params": rest, "weight_decay": 0.0}]
        rate = torch.tensor(0.0, device=device)  # a tensor, so that a CUDA graph sees it change
        self.optimiser = (Muon if recipe.muon else torch.optim.AdamW)(
            groups, rate, weight_decay=recipe.weight_decay, fused=True, capturable=device == "cuda"
        )
        self.run: Callable[..., dict[str, Tensor]] = (
            Graphed(self._run) if device == "cuda" else self._run
        )

    def __call__(self, batch: Batch, rate: float) -> Tensor:
        """Returns the loss against the labels, without waiting for the device."""
        for group in self.optimiser.param_groups:
            group["lr"].fill_(rate)
        with sdpa_kernel(ATTENTION):
            return self.run(*batch)["loss"].clone()

    def _run(self, *tensors: Tensor) -> dict[str, Tensor]:
        batch, recipe = Batch(*tensors).to(self.device), self.recipe
        sampled = recipe.sampled and self.device == "cpu"  # a CUDA graph cannot hold a sample
        with (
            torch.autocast(self.device, torch.bfloat16, self.bf16, cache_enabled=False),
            sampled_backward(self.networks) if sampled else nullcontext(),
        ):
            logits, *scouted = (network(*batch.inputs) for network in self.networks)
        labelled = label_loss(logits, batch, earlier=recipe.earlier_weight)
        taught = recipe.teacher_weight * lesson_correction(
            logits, batch, recipe.temperature, recipe.earlier_weight
        )
        (labelled + taught + sum(label_loss(each, batch, False) for each in scouted)).backward()
        torch.nn.utils.clip_grad_norm_(self.weights, recipe.gradient_norm)
        self.optimiser.step()
        self.optimiser.zero_grad()
        return {"loss": labelled.detach()}
