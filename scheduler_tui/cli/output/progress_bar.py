"""A progress bar, shown on a terminal once work has lasted long enough to wonder about."""

import sys
import time
from collections.abc import Generator, Sequence
from math import inf
from typing import TypeVar

Item = TypeVar("Item")

QUIET_SECONDS = 0.3


def with_progress(items: Sequence[Item], words: str) -> Generator[Item, None, None]:
    quiet_until = time.monotonic() + QUIET_SECONDS if sys.stderr.isatty() else inf
    for done, item in enumerate(items):
        if time.monotonic() >= quiet_until:
            from rich.console import Console
            from rich.progress import track

            yield from track(items[done:], words, console=Console(stderr=True), transient=True)
            return
        yield item
