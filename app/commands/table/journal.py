"""Keeps a run's finished rows beside its output, so that an interrupted run can go on."""

import json
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from coattend.app.sheets.layout import Record
from coattend.model import InputError


class Journal:
    def __init__(self, database: sqlite3.Connection, job: str, scratch: Path) -> None:
        self._database, self._job, self.scratch = database, job, scratch

    def key(self, path: Path) -> str | None:
        """Changes with the job and with the file. Take it before reading the file."""
        try:
            status = path.stat()
        except OSError:
            return None
        place = [str(path), str(path.resolve()), status.st_size, status.st_mtime_ns]
        return json.dumps([self._job, *place, status.st_ctime_ns]) if path.is_file() else None

    def get(self, key: str | None) -> Record | None:
        found = self._database.execute("SELECT record FROM rows WHERE key = ?", [key]).fetchone()
        return Record(**json.loads(found[0])) if found else None

    def put(self, key: str | None, record: Record) -> None:
        """A file that could not be read gets another try."""
        if key and not record.row["error"]:
            stored = json.dumps(vars(record))
            self._database.execute("INSERT OR IGNORE INTO rows VALUES (?, ?)", [key, stored])


@contextmanager
def journal_for(out: Path, job: str) -> Iterator[Journal]:
    """Its folder, which only its owner can read, is removed once the run has succeeded."""
    folder = out.with_name(f".{out.name}.unfinished")
    folder.mkdir(mode=0o700, exist_ok=True)
    try:
        with closing(sqlite3.connect(folder / "rows.db", 0, isolation_level=None)) as database:
            database.executescript(
                "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL;"
                "PRAGMA synchronous = NORMAL; PRAGMA cache_size = -256; BEGIN EXCLUSIVE;"
                "CREATE TABLE IF NOT EXISTS rows (key TEXT PRIMARY KEY, record TEXT); COMMIT;"
            )
            shutil.rmtree(scratch := folder / "scratch", ignore_errors=True)
            scratch.mkdir()
            yield Journal(database, job, scratch)
    except sqlite3.Error as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise InputError(f"Another run is writing {out}.") from None
        raise InputError(f"Cannot keep the finished rows in {folder}: {error}.") from None
    shutil.rmtree(folder, ignore_errors=True)
