"""Reading what a keeper did. Any loop can: it takes only the keeper's folder."""

import fcntl
import json
import os
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from scheduler_tui.keeper.files import AWAY_PREFIX, AWAY_SUFFIX, JOURNAL, LOCK, STOP
from scheduler_tui.keeper.recorder import VERSION

_parse = json.JSONDecoder().raw_decode


class Started(NamedTuple):
    """Without a `pid`, the keeper was about to start the attempt, and may have."""

    attempt: int
    at: float
    pid: int | None = None
    process_start: str | None = None


class Exited(NamedTuple):
    attempt: int
    at: float
    exit_code: int | None = None
    signal: int | None = None
    timed_out: bool = False
    stopped: bool = False
    start_error: str | None = None
    result: str | None = None
    output_bytes: int = 0
    cpu_seconds: float | None = None
    peak_memory: int | None = None
    out_of_memory: bool = False
    may_pass: bool = False
    masked_in_output: str | None = None
    masked_in_result: str | None = None
    cut_off: bool = False


class JournalTooNewError(Exception):
    """Guessing at a later format could start a job twice."""


def journal_names(folder: Path) -> list[str]:
    """The keepers that have a folder here, living or not, oldest first."""
    with suppress(FileNotFoundError), os.scandir(folder) as entries:
        return sorted(entry.name for entry in entries if entry.is_dir())
    return []


class Journal:
    """Ask `keeper_alive` before `read`: only what is read after a keeper's end is all it wrote."""

    def __init__(self, folder: Path, name: str) -> None:
        self.name = name
        self.closed = False
        self.size = 0  # bytes read so far
        self._folder = folder / name
        self._path = str(self._folder / JOURNAL)
        self._lock = str(self._folder / LOCK)

    def read(self) -> list[Started | Exited]:
        """The entries since the last read. A last line that is not whole is left for the next."""
        try:
            with open(self._path, "rb", buffering=0) as file:
                file.seek(self.size)
                unread = file.readall()
        except FileNotFoundError:
            return []
        whole = unread.rfind(b"\n") + 1
        entries: dict[tuple[type, int], Started | Exited] = {}
        for line in unread[:whole].decode(errors="replace").split("\n")[:-1]:
            try:
                if entry := self._interpret(_parse(line)[0]):
                    entries[type(entry), entry.attempt] = entry
            except (ValueError, KeyError, TypeError):
                continue  # A power cut can leave rubbish where a line was.
        self.size += whole
        return list(entries.values())

    def _interpret(self, line: dict[str, Any]) -> Started | Exited | None:
        match line["kind"]:
            case "start" | "process":
                known = (line.get("pid"), line.get("process_start"))
                return Started(line["attempt"], line["at"], *known)
            case "exit":
                return Exited(**{name: line[name] for name in Exited._fields if name in line})
            case "closed":
                self.closed = True
            case "journal" if line["version"] > VERSION:
                raise JournalTooNewError(
                    f"{self._path} was written by a newer scheduler; upgrade this one"
                )
        return None

    def keeper_alive(self) -> bool:
        try:
            with open(self._lock, "rb", buffering=0) as lock:
                # Shared, so that one probe does not take another for the keeper.
                fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        except FileNotFoundError:
            pass
        return False

    def request_stop(self, attempt: int) -> None:
        """Ask the keeper, if it lives, to end an attempt or never to start it."""
        self._tell(b"%d\n" % attempt)

    def renew(self, attempt: int, until: float) -> None:
        """`until` is by `lease_clock`."""
        self._tell(b"%d %d\n" % (attempt, 1000 * until))

    def _tell(self, line: bytes) -> None:
        with suppress(OSError):
            fifo = os.open(self._folder / STOP, os.O_WRONLY | os.O_NONBLOCK)
            try:
                os.write(fifo, line)
            finally:
                os.close(fifo)

    def remove(self) -> None:
        """Delete the keeper's folder, and what a killed keeper left outside it."""
        for link in self._folder.glob(f"*{AWAY_SUFFIX}"):
            shutil.rmtree(AWAY_PREFIX + link.stem, ignore_errors=True)
        shutil.rmtree(self._folder, ignore_errors=True)
