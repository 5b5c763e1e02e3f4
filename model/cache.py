"""Keeps what was worked out about a text, for the next question on it."""

import hashlib
import threading
from typing import Any, Protocol

from cachetools import LRUCache

DEFAULT_CACHE_BYTES = 128 * 2**20
_ENTRY_BYTES = 1500  # the key, the table slots and the arrays' headers


class Sized(Protocol):
    @property
    def nbytes(self) -> int: ...


class Cache:
    """Least recently used first out, bounded in bytes, and safe to share between readers.

    Keys are digests, so no text is held as a string.
    """

    def __init__(self, max_bytes: int = DEFAULT_CACHE_BYTES) -> None:
        self._entries: LRUCache[object, Sized] = LRUCache(max_bytes, self._size)
        self._lock = threading.Lock()
        self.hits = 0
        self.misses = 0

    @staticmethod
    def _size(value: Sized) -> int:
        return value.nbytes + _ENTRY_BYTES

    @staticmethod
    def key(owner: object, content: bytes) -> object:
        return owner, hashlib.sha256(content).digest()

    @property
    def nbytes(self) -> int:
        return int(self._entries.currsize)

    def get(self, key: object) -> Any:
        with self._lock:
            value = self._entries.get(key)
            self.hits += value is not None
            self.misses += value is None
            return value

    def put(self, key: object, value: Sized) -> None:
        with self._lock:
            if self._size(value) <= self._entries.maxsize:
                self._entries[key] = value
