"""Averages several models' probabilities."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

import numpy as np

from coattend.model.engines.engine import Engine, Loaded
from coattend.model.errors import ModelError
from coattend.model.store.config import Architecture, Decoding, ModelConfig
from coattend.model.text.tokens import Floats, Tokenizer
from coattend.model.text.windows import Window, WindowScores


def ensemble(members: Sequence[Loaded]) -> Loaded:
    """The members together, each reading every window. Their calibration does not carry over."""
    if len({member.tokenizer.backend.to_str() for member in members}) > 1:
        raise ModelError("The models of an ensemble must have the same tokenizer.")
    decodings = [member.config.decoding for member in members]
    thresholds = [d.no_answer_threshold for d in decodings if d.no_answer_threshold is not None]
    decoding = Decoding(
        window=min(d.window for d in decodings),
        overlap=min(d.overlap for d in decodings),
        max_answer_len=max(d.max_answer_len for d in decodings),
        no_answer_threshold=fmean(thresholds) if thresholds else None,
        length_doubt=max(d.length_doubt for d in decodings),
        crossing_doubt=max(d.crossing_doubt for d in decodings),
        score_reach=max(d.score_reach for d in decodings),
        rival_doubt=fmean(d.rival_doubt for d in decodings),
    )
    parameters = sum(member.config.parameters for member in members)
    config = ModelConfig(Architecture("ensemble"), decoding, parameters)
    # A network ignores characters that it does not embed, and takes marks for punctuation.
    characters = max(member.tokenizer.characters for member in members)
    marks = max(member.tokenizer.marks.tolist() for member in members)
    as_prose = any(member.tokenizer.as_prose for member in members)
    tokenizer = Tokenizer(members[0].tokenizer.backend, characters, marks, as_prose)
    return Loaded(config, tokenizer, EnsembleEngine(members))


class EnsembleEngine(Engine):
    def __init__(self, members: Sequence[Loaded]) -> None:
        self.engines = engines = [member.engine for member in members]
        self.device, self.explains = engines[0].device, engines[0].explains
        self.precision = "+".join(dict.fromkeys(engine.precision for engine in engines))
        self.batch_size = max(engine.batch_size for engine in engines)
        # Where some members can tell that a window has no answer, the others get no say in that.
        abstaining = [
            i for i, m in enumerate(members) if m.config.decoding.no_answer_threshold is not None
        ]
        self.judges = abstaining or list(range(len(members)))

    def score(self, windows: Sequence[Window]) -> list[WindowScores]:
        plain = [replace(window, explain=False) for window in windows]
        first, *others = self.engines
        opinions = [first.score(windows), *(engine.score(plain) for engine in others)]
        return [
            WindowScores(
                _mean([member.start for member in scores]),
                _mean([member.end for member in scores]),
                fmean(scores[judge].evidence for judge in self.judges),
                scores[0].attention,
            )
            for scores in zip(*opinions, strict=True)
        ]

    def warm_up(self) -> None:
        for engine in self.engines:
            engine.warm_up()


def _mean(log_probabilities: list[Floats]) -> Floats:
    total: Floats = np.logaddexp.reduce(log_probabilities)
    return total - np.float32(np.log(len(log_probabilities)))
