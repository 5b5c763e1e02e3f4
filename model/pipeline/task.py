"""Builds the pipeline for a model, and calls it."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import starmap
from pathlib import Path
from typing import Any

from coattend.model.engines.devices import choose_device
from coattend.model.errors import InputError
from coattend.model.limits import Limits
from coattend.model.pipeline.arguments import Found, Parameters, asked
from coattend.model.pipeline.checkpoints import checkpoint_answers
from coattend.model.pipeline.readers import as_found, as_query
from coattend.model.reader import Reader
from coattend.model.store.catalog import DEFAULT_MODEL, ensemble_members, find_folder
from coattend.model.store.config import widest_overlap

Pairs = Iterable[tuple[str, str]]
_OURS = (None, "auto", "cpu", "cuda")
_HUB = ("revision", "token", "trust_remote_code")
_SETTLED = ("framework", "use_fast", "dtype", "torch_dtype")
"""Accepted, though the choice is made here."""


class QuestionAnswering:
    def __init__(
        self, answer: Callable[[Pairs, Parameters], Iterator[list[Found]]], defaults: Parameters
    ) -> None:
        self._answer, self._defaults = answer, defaults

    def __call__(
        self,
        *inputs: Any,
        question: str | Sequence[str] | None = None,
        context: str | Sequence[str] | None = None,
        **options: Any,
    ) -> Any:
        """A dict of `score`, `start`, `end` and `answer`, or a list of them for `top_k` above 1.

        Several questions give a list of those, and a generator gives an iterator.
        """
        pairs, parameters = asked(inputs, question, context), self._defaults.updated(options)
        groups = [pairs] if isinstance(pairs, list) else ([pair] for pair in pairs)
        found = (each for group in groups for each in self._answer(group, parameters))
        results = (_unwrapped(each[: parameters.top_k]) for each in found)
        return _unwrapped(list(results)) if isinstance(pairs, list) else results


def pipeline(
    task: str = "question-answering",
    model: Any = None,
    *,
    tokenizer: Any = None,
    device: Any = None,
    **options: Any,
) -> QuestionAnswering:
    """`model` is one of ours, a Hugging Face name or folder, or a model that `transformers` loaded.

    Other options become the defaults of each call.
    """
    if task != "question-answering":
        raise InputError(f"The only task is question-answering, not {task}.")
    hub = {name: options.pop(name) for name in _HUB if name in options}
    defaults = Parameters().updated({k: v for k, v in options.items() if k not in _SETTLED})
    model, device = DEFAULT_MODEL if model is None else model, _device_name(device)
    if isinstance(model, str | Path) and find_folder(ensemble_members(model)[0]):
        limits = Limits(context_characters=sys.maxsize, top_k=sys.maxsize)
        reader = Reader.load(model, device=device or "auto", limits=limits)
        return QuestionAnswering(partial(_from_reader, reader), defaults)

    from coattend.model.store.huggingface import open_checkpoint

    network = open_checkpoint(model, tokenizer, **hub)
    if device or isinstance(model, str | Path):  # a loaded model stays where it is
        network.to(choose_device(device or "auto") if device in _OURS else device)

    def answer(pairs: Pairs, parameters: Parameters) -> Iterator[list[Found]]:
        return starmap(partial(checkpoint_answers, network, parameters=parameters), pairs)

    return QuestionAnswering(answer, defaults)


def _device_name(device: Any) -> str | None:
    if isinstance(device, int):
        device = "cpu" if device < 0 else f"cuda:{device}"
    return None if device is None else str(device).removesuffix(":0")


def _from_reader(reader: Reader, pairs: Pairs, parameters: Parameters) -> Iterator[list[Found]]:
    # A stride that was meant for a longer window than the reader's is cut down with the window.
    if parameters.doc_stride:
        most = widest_overlap(reader.config.decoding.window)
        parameters = replace(parameters, doc_stride=min(parameters.doc_stride, most))
    for answer in reader.answer_many(as_query(reader, *pair, parameters) for pair in pairs):
        if answer.error:
            raise InputError(answer.error)
        yield as_found(answer)


def _unwrapped(items: list[Any]) -> Any:
    return items[0] if len(items) == 1 else items
