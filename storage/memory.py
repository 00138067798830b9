"""Saves a writer from reading again what it has just read or written."""

import time
from typing import Any

_SHELF_SIZE = 1024
# Rows can be large, and only a busy loop gains from them.
_WORTH_KEEPING_FOR = 2.0


class Memory:
    """It is used only under the write lock, and is emptied by whatever might make it untrue."""

    def __init__(self) -> None:
        self._shelves: dict[str, dict[Any, Any]] = {}
        self._is_open = False
        self._closed_at = 0.0

    def open(self, *, others_wrote: bool) -> None:
        if others_wrote or time.monotonic() - self._closed_at > _WORTH_KEEPING_FOR:
            self.forget()
        self._is_open = True

    def close(self) -> None:
        self._is_open, self._closed_at = False, time.monotonic()

    def forget(self) -> None:
        self._shelves.clear()

    def recall(self, shelf: str, key: object) -> Any:
        """None if it is not known."""
        return self._shelves[shelf].get(key) if self._is_open and shelf in self._shelves else None

    def keep(self, shelf: str, key: object, value: object) -> None:
        if self._is_open:
            kept = self._shelves.setdefault(shelf, {})
            if len(kept) >= _SHELF_SIZE and key not in kept:
                del kept[next(iter(kept))]
            kept[key] = value

    def drop(self, shelf: str, key: object) -> None:
        self._shelves.get(shelf, {}).pop(key, None)
