"""`coattend ask`."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from coattend.model import InputError
from coattend.model.store.catalog import DEFAULT_MODEL

if TYPE_CHECKING:
    from coattend.model import Reader
    from coattend.model.limits import Limits

_ESCAPED_CHARACTER = 12  # the most that JSON needs for one
_BESIDE_THE_CONTEXT = 2**16


def ask(
    question: Annotated[str | None, Argument(help="Leave it out with --bulk.")] = None,
    files: Annotated[
        list[Path] | None,
        Argument(help="Text, Markdown, HTML, e-mail, PDF or DOCX. Unset: standard input."),
    ] = None,
    bulk: Annotated[
        Path | None,
        Option(help="CSV or JSON Lines with a question and a context a row; - is standard input."),
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON; with --bulk, JSON Lines.")] = False,
    as_csv: Annotated[bool, Option("--csv", help="With --bulk, print CSV.")] = False,
    model: Annotated[str, Option(help="A name or folder.")] = DEFAULT_MODEL,
    top_k: Annotated[int, Option(help="How many candidates to give.")] = 1,
    device: Annotated[str, Option(help="auto, cpu or cuda.")] = "auto",
    max_context_characters: Annotated[
        int | None,
        Option(
            help="In all the files together, or in a row.",
            min=1,
            envvar="COATTEND_MAX_CONTEXT_CHARACTERS",
            show_default="1000000",
        ),
    ] = None,
) -> None:
    """Answer a question from your files, or a whole file of questions."""
    from coattend.model.limits import Limits
    from coattend.model.query import Query

    if (question is None) == (bulk is None):
        raise InputError("Give either a question or --bulk FILE.")
    if as_csv and (as_json or bulk is None):
        raise InputError("--csv goes with --bulk, and not with --json.")
    limits = Limits(max_context_characters or Limits.context_characters)
    limits.check(Query(question or "", "", top_k))
    load = partial(_load, model, device, limits)
    if bulk is None:
        complete = _ask_files(load, limits, top_k, question or "", files or [], as_json)
    else:
        complete = _ask_rows(load, limits, top_k, bulk, as_json, as_csv)
    if not complete:
        raise typer.Exit(1)


def _load(model: str, device: str, limits: "Limits") -> "Reader":
    """Takes seconds, so it waits until the input is known to be readable."""
    from coattend.model import Reader

    return Reader.load(model, device=device, limits=limits)


def _ask_files(
    load: Callable[[], "Reader"],
    limits: "Limits",
    top_k: int,
    question: str,
    paths: list[Path],
    as_json: bool,
) -> bool:
    from coattend.app.commands.ask.report import print_json, print_text
    from coattend.app.commands.ask.sources import STDIN, read_sources

    if not paths and sys.stdin.isatty():
        raise InputError("Name a file after the question, or pipe in a text.")
    sources = read_sources(paths or [STDIN], limits)
    if sources:
        answer = load().answer(question, [source.document.text for source in sources], top_k=top_k)
        (print_json if as_json else print_text)(answer, sources)
    return len(sources) == len(paths or [STDIN])


def _ask_rows(
    load: Callable[[], "Reader"],
    limits: "Limits",
    top_k: int,
    path: Path,
    as_json: bool,
    as_csv: bool,
) -> bool:
    from coattend.app.commands.ask.bulk import answer_rows
    from coattend.app.commands.ask.progress import with_progress
    from coattend.app.commands.ask.sources import name_of, opened
    from coattend.app.commands.ask.writers import CsvWriter, JsonLinesWriter
    from coattend.app.commands.terminal import warn
    from coattend.model.datasets.formats import read_rows

    total = failed = 0
    with opened(path) as file:
        longest = _ESCAPED_CHARACTER * limits.context_characters + _BESIDE_THE_CONTEXT
        rows, columns = read_rows(file, longest)
        results = answer_rows(load(), rows, top_k)
        writer = CsvWriter(top_k) if as_csv or (columns and not as_json) else JsonLinesWriter()
        for result in with_progress(results, path, file):
            writer.write(result)
            total += 1
            if isinstance(result.outcome, str):
                failed += 1
                warn(result.row.place, result.outcome)
    if failed:
        warn(name_of(path), f"{failed:,} of {total:,} rows could not be used.")
    return not failed
