"""Reads the cells of an XLSX file."""

import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import IO, Any

from coattend.model import InputError, TooLargeError

ZIP = b"PK\x03\x04"
Cells = tuple[Any, ...]


@contextmanager
def sheets_of(
    file: IO[bytes], most_bytes: int | None = None
) -> Iterator[dict[str, Iterator[Cells]]]:
    """Each sheet's rows, by its name, to be read once. Raises InputError."""
    import openpyxl  # slow, and most commands have no use for it

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # of styles that it would not keep
        with _damage_named():
            unpacked = sum(member.file_size for member in zipfile.ZipFile(file).infolist())
            if most_bytes and unpacked > most_bytes:
                raise TooLargeError(f"file unpacks to more than the limit of {most_bytes:,} bytes.")
            book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
        with closing(book):
            yield {sheet.title: _rows(sheet) for sheet in book.worksheets}


def _rows(sheet: Any) -> Iterator[Cells]:
    sheet.reset_dimensions()  # some programs state a wrong size
    with _damage_named():
        for row in sheet.iter_rows(values_only=True):
            # The library undoes this escape in shared strings, but not in a sheet's own.
            yield tuple(c.replace("_x005F_", "_") if isinstance(c, str) else c for c in row)


@contextmanager
def _damage_named() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception:  # the library has many ways of failing on a malformed file
        raise InputError("file is damaged, or is not an XLSX workbook; save it as XLSX.") from None
