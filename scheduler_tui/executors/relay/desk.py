"""The relay's folder. Everything between a loop and the relay is a file here, so either may die.

| file | written by | says |
| `HANDLE.job` | a loop | what to start. The relay removes it, durably, just before it starts that |
| `HANDLE.watch` | a loop | where the attempt is, and where its output goes |
| `HANDLE.stop` | a loop | that somebody wants it stopped |
| `HANDLE.done` | a loop | that the store has its end, so the far side may forget it |
| `news` | the relay | what it knows of each attempt |

A reader passes over fields that it does not know, since loop and relay may be of two releases.
"""

import fcntl
import json
import os
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeVar

from scheduler_tui.executors.executor import Target
from scheduler_tui.keeper.files import create, file_mode, make_folder
from scheduler_tui.keeper.job import Job

JOB, WATCH, STOP, DONE = "job", "watch", "stop", "done"
_DRAFT = "draft-"
_Record = TypeVar("_Record", bound=NamedTuple)


class Watch(NamedTuple):
    target: Target
    # The job's own.
    options: dict[str, str]
    output: str
    output_limit: int
    timeout: float | None
    # Seconds for which a start, a stop or a timeout waits for a far side that does not answer.
    patience: float


class News(NamedTuple):
    """`gone` has no result. With `stopped` or `timed_out`, that could not be confirmed."""

    state: Literal["going", "ended", "never", "gone"] = "going"
    place: str | None = None
    # Why it waits, why it is gone, or why the far side ended it.
    why: str | None = None
    started_at: float | None = None
    ended_at: float | None = None
    exit_code: int | None = None
    timed_out: bool = False
    stopped: bool = False
    out_of_memory: bool = False
    start_error: str | None = None
    # Whether that error was its env command's, or that the far side did not answer.
    may_pass: bool = False
    unreachable: bool = False
    report: str | None = None
    output_bytes: int = 0
    cpu_seconds: float | None = None
    masked_in_output: str | None = None
    masked_in_result: str | None = None


class Desk:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.bell = path / "bell"

    def make(self) -> None:
        make_folder(str(self.path))
        with suppress(FileExistsError):
            os.mkfifo(self.bell)
            self.bell.chmod(file_mode(str(self.path)))

    def take_lock(self) -> int | None:
        """None if a relay has it."""
        lock = create(str(self.path / "lock"))
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(lock)
            return None
        return lock

    def files(self) -> dict[str, set[str]]:
        """The kinds that each handle has."""
        found = defaultdict(set)
        with suppress(FileNotFoundError):
            for name in os.listdir(self.path):
                handle, _, kind = name.partition(".")
                if kind in (JOB, WATCH, STOP, DONE) and not name.startswith(_DRAFT):
                    found[handle].add(kind)
        return dict(found)

    def leave(self, handle: str, kind: str, record: Job | Watch | None = None) -> None:
        self._write(f"{handle}.{kind}", record._asdict() if record else None)

    def remove(self, handle: str, *kinds: str) -> None:
        for kind in kinds:
            (self.path / f"{handle}.{kind}").unlink(missing_ok=True)

    def has(self, handle: str, kind: str) -> bool:
        return (self.path / f"{handle}.{kind}").exists()

    def remove_drafts(self) -> None:
        """Those that a crash or a full disk kept a loop from finishing. A job's holds secrets."""
        for draft in self.path.glob(f"{_DRAFT}*.*"):
            draft.unlink(missing_ok=True)

    def sync(self) -> None:
        folder = os.open(self.path, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)

    def job(self, handle: str) -> Job | None:
        return _known(Job, self._read(f"{handle}.{JOB}"))

    def watch(self, handle: str) -> Watch | None:
        if watch := _known(Watch, self._read(f"{handle}.{WATCH}")):
            via, options, *rest = watch.target[: len(Target._fields)]
            return watch._replace(target=Target(via, tuple(map(tuple, options)), *rest))  # type: ignore[arg-type]
        return None

    def age(self, handle: str, kind: str, now: float) -> float:
        try:
            return now - (self.path / f"{handle}.{kind}").stat().st_mtime
        except FileNotFoundError:
            return 0.0

    def publish(self, news: Mapping[str, News]) -> None:
        told = {
            handle: {name: v for name, v in each._asdict().items() if v is not None}
            for handle, each in news.items()
        }
        self._write("news", told)

    def news_text(self) -> bytes:
        try:
            return (self.path / "news").read_bytes()
        except FileNotFoundError:
            return b""

    def _write(self, name: str, value: object) -> None:
        """Whole or not at all."""
        draft = f"{self.path}/{_DRAFT}{name}"
        with open(create(draft), "w", encoding="ascii") as file:
            file.write(json.dumps(value))
        os.replace(draft, self.path / name)

    def _read(self, name: str) -> Any:
        """None also if a power cut has emptied it."""
        try:
            return json.loads((self.path / name).read_bytes())
        except (FileNotFoundError, ValueError):
            return None


def read_news(text: bytes) -> dict[str, News]:
    try:
        told = json.loads(text)
    except ValueError:
        return {}
    return {handle: _known(News, fields) or News() for handle, fields in told.items()}


def _known(kind: type[_Record], fields: dict[str, Any] | None) -> _Record | None:
    known = {name: fields[name] for name in kind._fields if name in fields} if fields else None
    return kind(**known) if known else None  # type: ignore[call-overload]
