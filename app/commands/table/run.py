"""Takes the files through parsing and the reader, several at a time, and hands on their rows."""

import hashlib
import sys
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from rich.progress import MofNCompleteColumn, Progress

from coattend.app.commands.table.journal import Journal, journal_for
from coattend.app.commands.table.outputs import print_csv, write_file
from coattend.app.commands.terminal import console, one_line, warn
from coattend.app.documents import read_document
from coattend.app.sheets.layout import Record
from coattend.model import InputError, Reader
from coattend.model.cache import Cache
from coattend.model.fields.field import DateOrder, Field
from coattend.model.fields.table import check_questions, failed_row

_WAITING_FOR_EACH_THREAD = 4
_FILES_CACHED = 16


class Job(NamedTuple):
    """All that decides a file's row."""

    fields: Sequence[Field]
    model: str
    exact: bool
    date_order: DateOrder | None


class _PassingCache(Cache):
    """No file is asked about again, so its encodings would only take up memory."""

    def clear(self) -> None:
        with self._lock:
            self._entries.clear()


def run(job: Job, device: str, files: Sequence[Path], out: Path | None) -> bool:
    """Whether every file could be read."""
    reader = Reader.load(
        job.model, device=device, exact=job.exact, cache=(cache := _PassingCache())
    )
    check_questions(reader, job.fields)
    counts = Counter[str]()

    def records(journal: Journal | None) -> Iterator[Record]:
        rows = _records(reader, job, files, journal, counts)
        for record in _with_progress(rows, len(files), hidden=not out and sys.stdout.isatty()):
            _report(record, counts)
            if counts["files"] % (_FILES_CACHED * reader.engine.workers) == 0:
                cache.clear()
            yield record

    if out is None:
        print_csv(job.fields, records(None))
    else:
        identity = repr((job, reader.config, version("coattend"))).encode(errors="backslashreplace")
        try:
            with journal_for(out, hashlib.sha256(identity).hexdigest()) as journal:
                write_file(out, job.fields, records(journal), journal.scratch)
        except OSError as error:
            raise InputError(f"Cannot write {out}: {error.strerror}.") from None
        except KeyboardInterrupt:
            console(stderr=True).print("Stopped. The same command goes on from here.")
            raise
    _summarise(counts, out)
    return not counts["failed"]


def _records(
    reader: Reader, job: Job, files: Iterable[Path], journal: Journal | None, counts: Counter[str]
) -> Iterator[Record]:
    """In order. One thread more than there are workers keeps them busy while a file is parsed."""
    pool = ThreadPoolExecutor(threads := reader.engine.workers + 1, "coattend-table")
    waiting = deque[tuple[str | None, Record | Future[Record]]]()

    def oldest() -> Record:
        key, outcome = waiting.popleft()
        if isinstance(outcome, Record):
            counts["kept"] += 1
            return outcome
        record = outcome.result()
        if journal:
            journal.put(key, record)
        return record

    try:
        for path in files:
            key = journal.key(path) if journal else None
            kept = journal.get(key) if journal else None
            waiting.append((key, kept or pool.submit(_record, reader, job, path)))
            if len(waiting) >= _WAITING_FOR_EACH_THREAD * threads:
                yield oldest()
        while waiting:
            yield oldest()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _record(reader: Reader, job: Job, path: Path) -> Record:
    try:
        document = read_document(path)
    except InputError as error:
        return Record(failed_row(job.fields, str(path), str(error)))
    except Exception as error:  # or one odd file would stop every attempt at the run
        return Record(failed_row(job.fields, str(path), f"parser failed: {type(error).__name__}."))
    (row,) = reader.table(job.fields, [document], date_order=job.date_order)
    return Record({**row, "id": str(path)}, document.text, document.notes)


def _with_progress(records: Iterable[Record], total: int, hidden: bool) -> Iterator[Record]:
    errors = console(stderr=True)
    with Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=errors,
        transient=True,
        redirect_stdout=False,
        disable=hidden or not errors.is_terminal,
    ) as progress:
        yield from progress.track(records, total, description="Files")


def _report(record: Record, counts: Counter[str]) -> None:
    row = record.row
    for message in filter(None, [row["error"], *record.notes]):
        warn(str(row["id"]), message)
    doubtful = sum(cell["review"] for cell in row["fields"].values())
    counts.update(files=1, failed=int(bool(row["error"])), doubtful=doubtful)


def _summarise(counts: Counter[str], out: Path | None) -> None:
    labels = {"files": "Files", "kept": "kept from an earlier run", "failed": "unreadable"}
    facts = ", ".join(
        f"{label}: {counts[name]:,}" for name, label in labels.items() if counts[name]
    )
    summary = f"{facts}. Cells to review: {counts['doubtful']:,}."
    console(stderr=True).print(one_line(f"{summary} Wrote {out}." if out else summary))
