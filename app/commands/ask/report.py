"""Shows an answer from some files, to a person or to a program."""

import io
import json
import sys
from dataclasses import asdict
from typing import Any

from rich.text import Text

from coattend.app.commands.ask.sources import STDIN, Source, name_of
from coattend.app.commands.terminal import console, one_line
from coattend.model import Answer, Candidate
from coattend.model.text.sentences import sentence_around


def print_json(answer: Answer, sources: list[Source]) -> None:
    """The body of POST /answer, with each span's file, page and sentence."""
    candidates = [_located(found, sources[found.passage]) for found in answer.candidates]
    best = dict.fromkeys(candidates[0]) if answer.answer is None else candidates[0]
    rest = {"no_answer_score": answer.no_answer_score, "candidates": candidates}
    print(json.dumps(best | rest | {"model": answer.model}))


def print_text(answer: Answer, sources: list[Source]) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for a terminal that lacks a character
    out = console()
    if answer.answer is None:
        out.print(f"The text doesn't say. Best guess{'es' * (len(answer.candidates) > 1)}:")
    for rank, found in enumerate(answer.candidates):
        path, document = sources[found.passage]
        facts = [f"{found.score:.0%} confidence"]
        if path != STDIN:
            facts.append(name_of(path))
        if page := document.page(found.start):
            facts.append(f"page {page}")
        span = one_line(found.answer)
        before, after = map(one_line, sentence_around(document.text, found.start, found.end))
        marked = (span, "bold reverse") if out.color_system else f"[{span}]"
        if rank:
            out.print()
        out.print(Text(span, "bold"))
        out.print(Text.assemble("  ", before, marked, after))
        out.print(Text(f"  {', '.join(facts)}", "dim"))


def _located(found: Candidate, source: Source) -> dict[str, Any]:
    path, document = source
    before, after = sentence_around(document.text, found.start, found.end)
    return asdict(found) | {
        "start": document.file_offset(found.start),
        "end": document.file_offset(found.end - 1) + 1,
        "file": None if path == STDIN else str(path),
        "page": document.page(found.start),
        "sentence": before + found.answer + after,
    }
