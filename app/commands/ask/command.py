"""`coattend ask`. What takes time to import waits until it is known to be needed."""

import math
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from coattend.model import InputError, Query
from coattend.model.limits import Limits
from coattend.model.store.catalog import DEFAULT_MODEL

if TYPE_CHECKING:
    from coattend.model import Reader

READ_CHARACTERS = 200_000
"""A few seconds' work for the default model on one core."""
_ESCAPED_CHARACTER = 12  # the most that JSON needs for one
_BESIDE_THE_CONTEXT = 2**16


def ask(
    question: Annotated[str | None, Argument(help="Leave it out with --bulk.")] = None,
    paths: Annotated[
        list[Path] | None, Argument(help="Documents, and folders of them. Unset: standard input.")
    ] = None,
    bulk: Annotated[
        Path | None,
        Option(help="CSV or JSON Lines: a question, and a context or file, a row. - is stdin."),
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON; with --bulk, JSON Lines.")] = False,
    as_csv: Annotated[bool, Option("--csv", help="With --bulk, print CSV.")] = False,
    model: Annotated[str, Option(help="A name or folder.")] = DEFAULT_MODEL,
    top_k: Annotated[int, Option(help="How many candidates to give.")] = 1,
    no_answer_threshold: Annotated[
        float | None, Option(help="Lower refuses more, and 1 never. Unset: the model's own.")
    ] = None,
    exact: Annotated[
        bool, Option("--exact", help="Read everything, in float32 and with no scout. Slower.")
    ] = False,
    read_characters: Annotated[
        int | None,
        Option(
            help="Past this much text, read only the likeliest passages.",
            min=1,
            show_default=str(READ_CHARACTERS),
        ),
    ] = None,
    device: Annotated[str, Option(help="auto, cpu or cuda.")] = "auto",
    max_context_characters: Annotated[
        int,
        Option(help="In one file or row.", min=1, envvar="COATTEND_MAX_CONTEXT_CHARACTERS"),
    ] = Limits.context_characters,
) -> None:
    """Answer a question from your files and folders, or a whole file of questions."""
    if (question is None) == (bulk is None):
        raise InputError("Give either a question or --bulk FILE.")
    if as_csv and (as_json or bulk is None):
        raise InputError("--csv goes with --bulk, and not with --json.")
    if read_characters and bulk:
        raise InputError("--read-characters goes with a question; --bulk reads each row whole.")
    query = Query(question or "", [], top_k, no_answer_threshold=no_answer_threshold)
    Limits().check(query)
    load, longest = partial(_load, model, device, exact), max_context_characters
    if bulk is None:
        budget = read_characters or (math.inf if exact else READ_CHARACTERS)
        complete = _ask_files(load, query, longest, paths or [], budget, as_json)
    else:
        complete = _ask_rows(load, query, longest, bulk, as_json, as_csv)
    if not complete:
        raise typer.Exit(1)


def _load(model: str, device: str, exact: bool, limits: Limits) -> "Reader":
    from coattend.model import Reader

    return Reader.load(model, device=device, exact=exact, limits=limits)


def _ask_files(
    load: Callable[[Limits], "Reader"],
    query: Query,
    longest: int,
    paths: list[Path],
    budget: float,
    as_json: bool,
) -> bool:
    from coattend.app.commands.ask.progress import over_files
    from coattend.app.commands.ask.ranking import select
    from coattend.app.commands.ask.report import print_json, print_text
    from coattend.app.commands.ask.sources import STDIN, read_sources
    from coattend.app.commands.files import find_files

    if not paths and sys.stdin.isatty():
        raise InputError("Name a file or folder after the question, or pipe in a text.")
    if not (files := find_files(paths or [STDIN])):
        raise InputError("No documents were found there.")
    sources = read_sources(over_files(files), longest)
    if not (first := list(islice(sources, 1))):
        return False
    # A wrong model or question is told before the other files are waited for.
    reader = load(Limits(context_characters=sys.maxsize, passages=sys.maxsize))
    reader.start(query)
    selection = select(query.question, chain(first, sources), budget)
    texts = [stretch.text for stretch in selection.stretches]
    reader.finish([reading := reader.start(replace(query, context=texts))])
    (print_json if as_json else print_text)(reading.answer(), selection)
    return len(selection.files) == len(files)


def _ask_rows(
    load: Callable[[Limits], "Reader"],
    options: Query,
    longest: int,
    path: Path,
    as_json: bool,
    as_csv: bool,
) -> bool:
    from coattend.app.commands.ask.bulk import answer_rows
    from coattend.app.commands.ask.contexts import Contexts
    from coattend.app.commands.ask.progress import over_rows
    from coattend.app.commands.ask.sources import name_of, opened
    from coattend.app.commands.ask.writers import CsvWriter, JsonLinesWriter
    from coattend.app.commands.terminal import warn
    from coattend.model.datasets.formats import read_rows

    total = failed = 0
    with opened(path) as file:
        rows, columns = read_rows(file, _ESCAPED_CHARACTER * longest + _BESIDE_THE_CONTEXT, "file")
        first = list(islice(rows, 1))
        reader, contexts = load(Limits(longest)), Contexts(path.parent, longest)
        results = answer_rows(reader, chain(first, rows), options, contexts)
        writer: CsvWriter | JsonLinesWriter = JsonLinesWriter()
        if as_csv or (columns and not as_json):
            writer = CsvWriter(options.top_k, "file" in (columns or (first and first[0].fields)))
        for result in over_rows(results, path, file):
            writer.write(result)
            total += 1
            if isinstance(result.outcome, str):
                failed += 1
                warn(result.row.place, result.outcome)
    if failed:
        warn(name_of(path), f"{failed:,} of {total:,} rows could not be used.")
    return not failed
