"""`coattend teach`."""

import hashlib
import json
import time
from pathlib import Path
from typing import Annotated

import typer
from rich.progress import track
from typer import Argument, Option


def teach(
    teacher: Annotated[str, Argument(help="A Coattend or Hugging Face model.")],
    data: Annotated[list[Path], Argument(help="SQuAD JSON, JSON Lines or CSV files.")],
    out: Annotated[Path, Option(help="The file of lessons. Those that it has are kept.")],
    tokens: Annotated[int, Option(min=1, help="How much of each text the teacher reads.")] = 192,
    minutes: Annotated[float | None, Option(min=0, help="Stop after this long.")] = None,
    device: Annotated[str, Option(help="auto, cpu or cuda.")] = "auto",
) -> None:
    """Save a model's scores for training questions, for `train --lessons` to distil from."""
    from coattend.app.commands.labelled import console, read_labelled
    from coattend.model import InputError, Reader
    from coattend.model.training.distil import teaching
    from coattend.model.training.distil.lessons import lesson_line, read_lessons

    known, teachers = read_lessons(out) if out.exists() else ({}, set())
    reader = Reader.load(teacher, device=device)
    weights = hashlib.sha256(repr(reader.config.files).encode()).hexdigest()
    signature = f"{reader.name} {weights[:12]}"
    if (known or teachers) and teachers != {signature}:
        raise InputError(f"{out} holds another teacher's lessons; give each teacher its own file.")
    examples = teaching.untaught([e for path in data for e in read_labelled(path)], known)
    lessons = teaching.teach(reader, examples, tokens)
    started, added = time.monotonic(), 0
    try:
        with out.open("a", encoding="utf-8", buffering=1) as file:
            if not teachers:
                file.write(json.dumps(signature) + "\n")
            for example, lesson in track(lessons, "Questions", len(examples), console=console):
                file.write(lesson_line(example, lesson))
                added += 1
                if minutes is not None and time.monotonic() - started > minutes * 60:
                    break
    except OSError as error:
        raise InputError(f"Cannot write {out}: {error.strerror}.") from error
    typer.echo(f"Added {added:,} lessons to {out}, which now has {len(known) + added:,}.")
