"""Replaces a file so that nobody, not even after a power cut, finds half of it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: Path, mode: int = 0o600) -> Iterator[Path]:
    """Gives an empty draft, which takes the file's place unless the block fails."""
    # A link, as into a folder of dotfiles, stays a link.
    path = Path(os.path.realpath(path))
    # Cron and systemd pass over names that start with a dot.
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}.new")
    draft.touch(mode, exist_ok=False)
    try:
        with draft.open("rb") as written:
            yield draft
            os.fsync(written.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
