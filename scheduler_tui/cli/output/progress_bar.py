"""A progress bar, shown on a terminal once work has lasted long enough to wonder about."""

import sys
import time
from collections.abc import Generator, Sequence
from typing import TypeVar

Item = TypeVar("Item")

QUIET_SECONDS = 0.3
_REDRAW_SECONDS = 0.1
_WIDTH = 30


def with_progress(items: Sequence[Item], words: str) -> Generator[Item, None, None]:
    if not sys.stderr.isatty():
        yield from items
        return
    next_draw, line = time.monotonic() + QUIET_SECONDS, ""
    try:
        for done, item in enumerate(items):
            if time.monotonic() >= next_draw:
                bar = "#" * (_WIDTH * done // len(items))
                line = f"{words} [{bar:{_WIDTH}}] {done:,} of {len(items):,}"
                print(f"\r{line}", end="", file=sys.stderr, flush=True)
                next_draw = time.monotonic() + _REDRAW_SECONDS
            yield item
    finally:
        if line:
            print(f"\r{' ' * len(line)}\r", end="", file=sys.stderr, flush=True)
