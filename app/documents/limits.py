"""What one file may cost."""

from coattend.model import TooLargeError

MAX_CHARACTERS = 1_000_000
FILE_BYTES = 100_000_000
UNPACKED_BYTES = 200_000_000
PIXELS = 100_000_000
OCR_PAGES = 30
SECONDS = 45
"""Of processor time for a file, and again for each page of OCR."""
MEMORY_BYTES = 1_000_000_000
OCR_MEMORY_BYTES = 2_500_000_000


def check_length(characters: int, limit: int) -> None:
    if characters > limit:
        raise TooLargeError(f"file has more text than the limit of {limit:,} characters.")


def out_of_memory() -> TooLargeError:
    return TooLargeError(f"file needs more than the limit of {MEMORY_BYTES:,} bytes of memory.")
