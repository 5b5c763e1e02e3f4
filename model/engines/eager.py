"""Runs any network with PyTorch, in padded batches of like length."""

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor
from torch.nn import functional

from coattend.model.cache import Cache
from coattend.model.engines.engine import Engine
from coattend.model.networks.network import Network, Tokens
from coattend.model.text.tokens import Ints
from coattend.model.text.windows import Window, WindowScores

LENGTH_COVERAGE = 0.99
"""A predicted cap on the answer's length is the shortest that is this likely to suffice."""


class EagerEngine(Engine):
    def __init__(self, network: Network, cache: Cache) -> None:
        self.network, self.cache, self.explains = network, cache, network.explains
        self.cache_owner = object()  # not the engine, which its cache would then keep alive
        self.device = next(network.parameters()).device.type
        self.batch_size, self.token_budget = (64, 16384) if self.device == "cuda" else (16, 3072)

    # Not inference mode: after a CUDA graph is captured in it, none can be captured for training.
    @torch.no_grad()
    def score(self, windows: Sequence[Window]) -> list[WindowScores]:
        scores: dict[Window, WindowScores] = {}
        for batch in self._batches(windows):
            scores.update(zip(batch, self._score_or_halve(batch), strict=True))
        return [scores[window] for window in windows]

    def _batches(self, windows: Sequence[Window]) -> Iterator[list[Window]]:
        ordered = sorted(windows, key=lambda window: -len(window.text))
        done = 0
        while done < len(ordered):
            rows = max(1, min(self.batch_size, self.token_budget // len(ordered[done].text)))
            yield ordered[done : done + rows]
            done += rows

    def _score_or_halve(self, batch: list[Window]) -> list[WindowScores]:
        try:
            return self._score_batch(batch)
        except torch.OutOfMemoryError:
            if len(batch) == 1:
                raise
        # Outside the handler, whose traceback would keep the failed batch's tensors alive.
        half = len(batch) // 2
        return self._score_or_halve(batch[:half]) + self._score_or_halve(batch[half:])

    def _score_batch(self, batch: list[Window]) -> list[WindowScores]:
        text = self.pad_text([window.text.ids for window in batch])
        question = self.pad_question([window.question.ids for window in batch])
        encoded = self._encoded(batch, text) if self.network.encodes else text.ids
        outputs = self.run_score(encoded, *text, *question)
        if not any(window.explain for window in batch):
            outputs.pop("attention", None)
        found = {name: value.cpu().numpy() for name, value in outputs.items()}
        results = []
        for row, window in enumerate(batch):
            n, m = len(window.question), len(window.text)
            start, end = found["start"][row, :m], found["end"][row, :m]
            scores = WindowScores(start, end, float(found["evidence"][row]))
            if window.explain:
                scores.attention = found["attention"][row, :n, :m]
            if "length" in found:
                scores.predicted_length = int(found["length"][row])
            if "spans" in found:
                changes = zip(found["spans"][row].tolist(), found["change"][row], strict=True)
                scores.reranked = {(i, j): float(change) for (i, j), change in changes}
            results.append(scores)
        return results

    def _encoded(self, batch: list[Window], text: Tokens) -> Tensor:
        """Encodes once each window that the cache lacks."""
        keys = [self.cache.key(self.cache_owner, window.text.ids.tobytes()) for window in batch]
        ids = {key: window.text.ids for key, window in zip(keys, batch, strict=True)}
        known = {key: self.cache.get(key) for key in ids}
        if missing := [key for key in ids if known[key] is None]:
            fresh = self.pad_text([ids[key] for key in missing])
            encoded = self.run_encode(*fresh)["encoded"]
            for key, states in zip(missing, encoded, strict=False):
                padding = fresh.ids.shape[1] - len(ids[key])
                known[key] = states[: len(states) - padding].clone()
                self.cache.put(key, known[key])
        stacked = torch.nn.utils.rnn.pad_sequence([known[key] for key in keys], batch_first=True)
        rows, length = text.mask.shape
        longest = max(map(len, ids.values()))
        return functional.pad(stacked, (0, 0, 0, length - longest, 0, rows - len(keys)))

    def pad_text(self, rows: list[Ints]) -> Tokens:
        return Tokens.pad(rows).to(self.device)

    def pad_question(self, rows: list[Ints]) -> Tokens:
        return Tokens.pad(rows).to(self.device)

    def run_encode(self, *text: Tensor) -> dict[str, Tensor]:
        return encode(self.network, *text)

    def run_score(self, *inputs: Tensor) -> dict[str, Tensor]:
        return score(self.network, *inputs)


def encode(network: Network, *text: Tensor) -> dict[str, Tensor]:
    return {"encoded": network.encode(Tokens(*text))}


def score(network: Network, *inputs: Tensor) -> dict[str, Tensor]:
    """Takes the encoding, then the text's and the question's ids and mask."""
    logits = network.score(inputs[0], Tokens(*inputs[1:3]), Tokens(*inputs[3:]))
    outputs = {
        "start": logits.start.log_softmax(1),
        "end": logits.end.log_softmax(1),
        "evidence": logits.evidence,
    }
    if logits.attention is not None:
        outputs["attention"] = logits.attention.float()
    if logits.length is not None:
        outputs["length"] = (logits.length.softmax(1).cumsum(1) < LENGTH_COVERAGE).sum(1) + 1
    if logits.reranking is not None:
        outputs["spans"], before, after = logits.reranking
        outputs["change"] = after - before
    return outputs
