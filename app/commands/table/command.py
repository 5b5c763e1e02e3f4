"""`coattend table`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from coattend.model import InputError
from coattend.model.fields.field import DateOrder, Field, as_fields
from coattend.model.store.catalog import DEFAULT_MODEL


def table(
    paths: Annotated[list[Path], Argument(help="Documents, and folders of them.")],
    fields_file: Annotated[
        Path | None, Option("--fields", help="CSV or XLSX with the columns name, question, type.")
    ] = None,
    questions: Annotated[
        list[str] | None, Option("--field", help="A question, as a field of text. Repeats.")
    ] = None,
    out: Annotated[
        Path | None, Option(help="Ends in .xlsx, .csv or .jsonl. Unset: CSV to standard output.")
    ] = None,
    date_order: Annotated[
        DateOrder | None,
        Option(help="How to read 03/04/2025 where the document does not settle it."),
    ] = None,
    model: Annotated[str, Option(help="A name or folder.")] = DEFAULT_MODEL,
    exact: Annotated[bool, Option("--exact", help="Use float32, and no scout. Slower.")] = False,
    device: Annotated[str, Option(help="auto, cpu or cuda.")] = "auto",
) -> None:
    """Ask the same questions of many documents, into a spreadsheet with a row for each."""
    from coattend.app.commands.files import find_files
    from coattend.app.commands.table.outputs import check_output
    from coattend.app.commands.table.run import Job, run

    fields = _fields(fields_file, questions or [])
    files = find_files(paths, besides=filter(None, (fields_file, out)))
    if not files:
        raise InputError("No documents were found there.")
    if out:
        check_output(out, [*paths, *filter(None, [fields_file])], len(files))
    if not run(Job(fields, model, exact, date_order), device, files, out):
        raise typer.Exit(1)


def _fields(path: Path | None, questions: list[str]) -> list[Field]:
    from coattend.app.sheets.fields_file import MOST_BYTES, read_fields

    if path is None:
        if not questions:
            raise InputError("Give --fields FILE or --field QUESTION.")
        return as_fields(questions)
    try:
        with path.open("rb") as file:
            return as_fields([*read_fields(file.read(MOST_BYTES + 1)), *questions])
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
