"""What training minimises: against the labels, and against a teacher."""

import torch
from torch import Tensor
from torch.nn import functional

from coattend.model.networks.focus import pick
from coattend.model.networks.network import Logits
from coattend.model.training.batches import Batch
from coattend.model.training.recipes import Recipe


def label_loss(logits: Logits, batch: Batch) -> Tensor:
    """The mean cross-entropy of start and end, and a term for each further head."""
    answered = (batch.span[:, 0] >= 0).float()
    first, last = batch.span.clamp_min(0).unbind(1)
    rounds = [*logits.earlier, (logits.start, logits.end)]
    loss = torch.stack([_entropy(s, first) + _entropy(e, last) for s, e in rounds]).mean(0) / 2
    if logits.length is not None:
        loss = loss + _entropy(logits.length, batch.words.clamp(1, logits.length.shape[1]) - 1)
    if logits.reranking is not None:
        right = (logits.reranking.spans == batch.span[:, None]).all(2)
        loss = loss - (logits.reranking.after * right).sum(1)
    loss = loss * answered
    if logits.null is not None:
        loss = loss + batch.answerable_weight * _binary(logits.evidence, answered)
    return loss.mean()


def teacher_loss(student: Logits, teacher: Logits, batch: Batch, recipe: Recipe) -> Tensor:
    heat = recipe.temperature
    gaps = [
        _diverge(start, teacher.start, heat) + _diverge(end, teacher.end, heat)
        for start, end in [*student.earlier, (student.start, student.end)]
    ]
    loss = torch.stack(gaps).mean(0) / 2
    if teacher.null is not None:
        # Where the text doesn't say, the teacher's best guess still teaches something.
        loss = loss * (0.3 + 0.7 * teacher.evidence.sigmoid())
        if student.null is not None:
            softened = student.evidence / heat, (teacher.evidence / heat).sigmoid()
            loss = loss + _binary(*softened) * batch.answerable_weight.clamp_min(0.3)
    return loss.mean() * heat**2


def imitation_loss(student: Logits, teacher: Logits, batch: Batch, layers: list[int]) -> Tensor:
    """Each joint layer's distance from the teacher's layer that it started as."""
    sides = functional.pad(batch.question_mask, (2, 0), value=True), batch.text_mask
    real = functional.pad(torch.cat(sides, 1), (0, 1))
    gaps = []
    for states, layer in zip(student.states, layers, strict=False):
        target, counted = teacher.states[layer], real
        if student.focus is not None and states.shape != target.shape:
            target, counted = pick(target, student.focus), real.gather(1, student.focus)
        gap = 1 - functional.cosine_similarity(states.float(), target.float(), dim=2)
        gaps.append((gap * counted).sum() / counted.sum())
    return torch.stack(gaps).mean()


def _entropy(logits: Tensor, target: Tensor) -> Tensor:
    return functional.cross_entropy(logits, target, reduction="none")


def _binary(logits: Tensor, target: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(logits, target, reduction="none")


def _diverge(student: Tensor, teacher: Tensor, heat: float) -> Tensor:
    guess, truth = (student / heat).log_softmax(1), (teacher / heat).log_softmax(1)
    return (truth.exp() * (truth - guess)).sum(1)
