"""Shows an answer from some files, to a person or to a program."""

import io
import json
import sys
from dataclasses import asdict
from typing import Any

from rich.text import Text

from coattend.app.commands.ask.ranking import Selection
from coattend.app.commands.ask.sources import STDIN
from coattend.app.commands.terminal import console, one_line
from coattend.model import Answer, Candidate
from coattend.model.text.sentences import sentence_around

SCRAP = 0.01
"""A span that scores less is not shown to a person as an answer."""


def print_json(answer: Answer, selection: Selection) -> None:
    """The body of POST /answer, with each span's file and page, and how much was read."""
    candidates = [_located(found, selection) for found in answer.candidates]
    best = candidates[0] if answer else dict.fromkeys(candidates[0])
    read = {
        "characters": selection.characters_read,
        "of_characters": selection.characters,
        "files": selection.files_read,
        "of_files": len(selection.files),
    }
    rest = {"no_answer_score": answer.no_answer_score, "candidates": candidates}
    print(json.dumps(best | rest | {"model": answer.model, "read": read}))


def print_text(answer: Answer, selection: Selection) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for a terminal that lacks a character
    out, in_part = console(), selection.characters_read < selection.characters
    best, *others = answer.candidates
    shown = [best, *(other for other in others if other.score >= SCRAP)]
    if not answer or best.score < SCRAP:
        verdict = "Not found in the part that was read" if in_part else "The text doesn't say"
        out.print(f"{verdict}. Best guess{'es' * (len(shown) > 1)}:")
    for rank, found in enumerate(shown):
        span, text = one_line(found.answer), selection.stretches[found.passage].text
        before, after = map(one_line, sentence_around(text, found.start, found.end))
        marked = (span, "bold reverse") if out.color_system else f"[{span}]"
        if rank:
            out.print()
        out.print(Text(span, "bold"))
        out.print(Text.assemble("  ", before, marked, after))
        out.print(Text(f"  {_facts(found, selection)}", "dim"))
    if in_part:
        files = f", in {selection.files_read:,} of {len(selection.files):,} files"
        out.print(
            f"\nRead the likeliest {selection.characters_read:,} of {selection.characters:,} "
            f"characters{files * (len(selection.files) > 1)}. Raise --read-characters for more."
        )


def _facts(found: Candidate, selection: Selection) -> str:
    located = _located(found, selection)
    facts = [f"{found.score:.0%} confidence" if found.score >= SCRAP else "under 1% confidence"]
    if located["file"]:
        facts.append(one_line(located["file"]))
    if located["page"]:
        facts.append(f"page {located['page']}")
    return ", ".join(facts)


def _located(found: Candidate, selection: Selection) -> dict[str, Any]:
    file, offset, _ = selection.stretches[found.passage]
    path, document = selection.files[file]
    return asdict(found) | {
        "start": offset + found.start,
        "end": offset + found.end,
        "passage": file,
        "file": None if path == STDIN else str(path),
        "page": document.page(offset + found.start),
    }
