"""The models that a student learns from."""

from dataclasses import replace

import torch
from torch import nn

from coattend.model.catalog import ensemble_members
from coattend.model.errors import InputError
from coattend.model.loading import open_model
from coattend.model.networks.network import Logits, Network, Tokens
from coattend.model.text import Tokenizer


class Teacher(nn.Module):
    """The mean of its members' logits. The first one's hidden states are those to imitate."""

    def __init__(self, members: list[Network]) -> None:
        super().__init__()
        self.members = nn.ModuleList(members)
        self.static_shapes = all(member.static_shapes for member in members)

    @torch.no_grad()
    def forward(self, text: Tokens, question: Tokens) -> Logits:
        each: list[Logits] = [member(text, question) for member in self.members]
        start = torch.stack([logits.start for logits in each]).mean(0)
        end = torch.stack([logits.end for logits in each]).mean(0)
        mean = replace(each[0], start=start, end=end, null=None)
        if evidence := [logits.evidence for logits in each if logits.null is not None]:
            mean.null = mean.evidence - torch.stack(evidence).mean(0)
        return mean


def load_teacher(names: str, ours: Tokenizer) -> Teacher:
    members = []
    for name in ensemble_members(names):
        member = open_model(name)
        if ours.backend.get_vocab() != member.tokenizer.backend.get_vocab():
            raise InputError(f"The teacher {name} must have the same vocabulary as its student.")
        if ours.characters < (spelt := member.tokenizer.characters):
            raise InputError(f"The teacher {name} needs a student with characters={spelt}.")
        members.append(member.network)
    return Teacher(members)
