"""Holds a worker to the time, memory and pages of OCR that one file may take."""

import faulthandler
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from coattend.app.documents.limits import MEMORY_BYTES, OCR_MEMORY_BYTES, OCR_PAGES
from coattend.model import TooLargeError

if sys.platform != "win32":
    import resource


class _Budget:
    """Binds only inside `of_one_file`, which only a worker enters."""

    def __init__(self) -> None:
        self._seconds: float | None = None
        self._memory = MEMORY_BYTES
        self._ocr_pages = 0

    @contextmanager
    def of_one_file(self, seconds: float) -> Iterator[None]:
        self._seconds, self._ocr_pages = seconds, 0
        self._enforce()
        try:
            yield
        finally:
            _set_timer(0)

    def reserve_ocr(self, pages: int) -> None:
        """A mail's attachments draw on one count."""
        if self._seconds and self._ocr_pages + pages > OCR_PAGES:
            raise TooLargeError(
                f"file has more scanned pages than the limit of {OCR_PAGES}; split it."
            )
        self._ocr_pages += pages

    def start_ocr_page(self) -> None:
        self._memory = OCR_MEMORY_BYTES  # the engine stays loaded
        self._enforce()

    def is_bloated(self) -> bool:
        """Whether what earlier files left behind could count against the next."""
        if sys.platform != "linux":
            return False
        data_pages = int(Path("/proc/self/statm").read_text().split()[5])
        return 3 * data_pages * resource.getpagesize() > self._memory

    def _enforce(self) -> None:
        if not self._seconds:
            return
        _set_timer(self._seconds)
        if sys.platform != "win32":
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a core dump would store the file
            _, hard = resource.getrlimit(resource.RLIMIT_DATA)
            with suppress(ValueError):  # macOS may refuse; a stricter limit may be in force already
                resource.setrlimit(resource.RLIMIT_DATA, (self._memory, hard))


def _set_timer(seconds: float) -> None:
    """Ends the process, even while C code runs on. Zero stops the timer."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_PROF, seconds)  # so a busy machine refuses nothing more
    elif seconds:
        faulthandler.dump_traceback_later(seconds, exit=True)
    else:
        faulthandler.cancel_dump_traceback_later()


budget = _Budget()
