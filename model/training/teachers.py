"""The models that a student learns from."""

from dataclasses import replace

import torch
from torch import nn

from coattend.model.engines.loading import open_model
from coattend.model.errors import InputError
from coattend.model.networks.network import Logits, Tokens
from coattend.model.store.catalog import ensemble_members
from coattend.model.store.models import Model
from coattend.model.text.tokens import Tokenizer


class Teacher(nn.Module):
    """The mean of its members' logits. The first one's hidden states are those to imitate."""

    def __init__(self, members: list[Model]) -> None:
        super().__init__()
        self.members = nn.ModuleList(member.network for member in members)
        self.tokenizers = [member.tokenizer for member in members]
        self.static_shapes = all(member.network.static_shapes for member in members)

    def shared_tokenizer(self, students: Tokenizer) -> Tokenizer:
        """The one whose ids suit the student and every member."""
        if any(
            each.backend.get_vocab() != students.backend.get_vocab() for each in self.tokenizers
        ):
            raise InputError(
                "--teacher must have its student's vocabulary; coattend teach takes any other."
            )
        characters = max(each.characters for each in [students, *self.tokenizers])
        return Tokenizer(students.backend, characters, students.marks.tolist())

    @torch.no_grad()
    def forward(self, text: Tokens, question: Tokens) -> Logits:
        each: list[Logits] = [member(text, question) for member in self.members]
        start = torch.stack([logits.start for logits in each]).mean(0)
        end = torch.stack([logits.end for logits in each]).mean(0)
        mean = replace(each[0], start=start, end=end, null=None)
        if evidence := [logits.evidence for logits in each if logits.null is not None]:
            mean.null = mean.evidence - torch.stack(evidence).mean(0)
        return mean


def load_teacher(names: str) -> Teacher:
    return Teacher([open_model(name) for name in ensemble_members(names)])
