"""What training minimises: against the labels, or a teacher's lessons."""

from torch import Tensor
from torch.nn import functional

from coattend.model.networks.network import MASKED, Logits
from coattend.model.training.data.batches import Batch


def label_loss(
    logits: Logits, batch: Batch, abstaining: bool = True, earlier: float = 1.0
) -> Tensor:
    """The mean cross-entropy of start and end, and a term for each further head."""
    answered = (batch.span[:, 0] >= 0).float()
    loss = _span_entropy(logits, batch, earlier)
    if logits.length is not None:
        loss = loss + _entropy(logits.length, batch.words.clamp(1, logits.length.shape[1]) - 1)
    if logits.reranking is not None:
        right = (logits.reranking.spans == batch.span[:, None]).all(2)
        loss = loss - (logits.reranking.after * right).sum(1)
    loss = loss * answered
    if logits.null is not None:
        weight = batch.answerable_weight * answered.clamp_min(float(abstaining))
        loss = loss + functional.binary_cross_entropy_with_logits(
            logits.evidence, batch.answerable, weight
        )
    return loss.mean()


def lesson_correction(student: Logits, batch: Batch, heat: float, earlier: float = 1.0) -> Tensor:
    """Added to `label_loss`, this puts each lesson in place of its question's labelled span."""
    taught = batch.lesson[:, 0, 0] > MASKED
    start, end = batch.lesson.unbind(2)
    each = [_diverge(s, start, heat) + _diverge(e, end, heat) for s, e in student.guesses]
    divergence = _blend(each, earlier) / 2 * heat**2
    return ((divergence - _span_entropy(student, batch, earlier)) * taught).mean()


def _span_entropy(logits: Logits, batch: Batch, earlier: float) -> Tensor:
    first, last = batch.span.clamp_min(0).unbind(1)
    each = [_entropy(start, first) + _entropy(end, last) for start, end in logits.guesses]
    return _blend(each, earlier) / 2


def _blend(losses: list[Tensor], earlier: float) -> Tensor:
    """The mean over a network's guesses, where each but the last has the weight `earlier`."""
    return (losses[-1] + earlier * sum(losses[:-1])) / (1 + earlier * (len(losses) - 1))


def _entropy(logits: Tensor, target: Tensor) -> Tensor:
    return functional.cross_entropy(logits, target, reduction="none")


def _diverge(student: Tensor, teacher: Tensor, heat: float) -> Tensor:
    guess, truth = (student / heat).log_softmax(1), (teacher / heat).log_softmax(1)
    return (truth.exp() * (truth - guess)).sum(1)
