"""Cuts a transformer reader down to fewer layers, attention heads and feed-forward units."""

from collections.abc import Iterable
from dataclasses import replace

import torch
from torch import Tensor

from coattend.model.errors import InputError
from coattend.model.networks.transformer.dcn import DcnTransformer
from coattend.model.training.data.batches import Batch
from coattend.model.training.fit.losses import label_loss
from coattend.model.training.recipes import Recipe
from coattend.model.training.start.moments import input_moments

_CHOSEN = (
    "network",
    "separate_layers",
    "joint_layers",
    "focused_layers",
    "focus",
    "coattention",
    "mark_shared",
    "dropout",
)


def take_layers(base: DcnTransformer, recipe: Recipe, batches: Iterable[Batch]) -> DcnTransformer:
    """A network of some of the base's layers, each cut to its most useful heads and units."""
    layers, had, wanted = [*base.separate, *base.joint], base.architecture, recipe.architecture
    kept = recipe.base_layers or range(wanted.separate_layers + wanted.joint_layers)
    names = [f"separate.{i}" for i in range(wanted.separate_layers)]
    names += [f"joint.{i}" for i in range(wanted.joint_layers)]
    if len(kept) != len(names) or not set(kept) <= set(range(len(layers))):
        raise InputError(f"base_layers must name {len(names)} of the base's {len(layers)} layers.")
    if not 0 <= wanted.focused_layers < wanted.joint_layers:
        raise InputError("focused_layers must be at least 0, and fewer than joint_layers.")
    architecture = replace(
        had,
        **{name: getattr(wanted, name) for name in _CHOSEN},
        feed_forward=min(wanted.feed_forward, had.feed_forward),
        heads=min(wanted.heads, had.heads),
        head_width=had.head_width or had.width // had.heads,
    )
    states = [layer.state_dict() for layer in layers]
    if (architecture.feed_forward, architecture.heads) != (had.feed_forward, had.heads):
        seen = list(batches)
        useful, moments = _usefulness(base, seen), input_moments(base, seen)
        paths = {module: name for name, module in base.named_modules()}
        for layer, state, heads, units in zip(layers, states, *useful, strict=True):
            heads, units = (
                heads.topk(architecture.heads)[1],
                units.topk(architecture.feed_forward)[1],
            )
            places = torch.arange(had.heads * architecture.head_width).to(heads).view(had.heads, -1)
            attended = places[heads.sort()[0]].flatten()
            for kind in ("weight", "bias"):
                thirds = state[f"query_key_value.{kind}"].unflatten(0, (3, -1))
                state[f"query_key_value.{kind}"] = thirds[:, attended].flatten(0, 1)
                state[f"expand.{kind}"] = state[f"expand.{kind}"][units]
            # By least squares, the inputs that stay stand in for those that go.
            for name, stay in (("attention_output", attended), ("contract", units)):
                moment, key = moments[f"{paths[layer]}.{name}"][stay].double(), f"{name}.weight"
                state[key] = torch.linalg.solve(moment[:, stay], moment @ state[key].T.double()).T

    state = {k: v for k, v in base.state_dict().items() if not k.startswith(("separate", "joint"))}
    for name, index in zip(names, kept, strict=True):
        state |= {f"{name}.{key}": value for key, value in states[index].items()}
    network = DcnTransformer(architecture)
    network.load_state_dict(state, strict=False)
    return network


def _usefulness(network: DcnTransformer, batches: Iterable[Batch]) -> tuple[Tensor, Tensor]:
    """[layers, heads] and [layers, units]: how far the loss moves without each, to first order."""
    layers = [*network.separate, *network.joint]
    weights = [
        layer.get_parameter(f"{part}.weight")
        for part in ("attention_output", "contract")
        for layer in layers
    ]
    heads, units = [], []
    for batch in batches:
        gradients = torch.autograd.grad(label_loss(network(*batch.inputs), batch), weights)
        moves = [(w.detach() * g).sum(0) for w, g in zip(weights, gradients, strict=True)]
        attended = torch.stack(moves[: len(layers)])
        heads.append(attended.unflatten(1, (network.architecture.heads, -1)).sum(2).abs())
        units.append(torch.stack(moves[len(layers) :]).abs())
    return torch.stack(heads).sum(0), torch.stack(units).sum(0)
