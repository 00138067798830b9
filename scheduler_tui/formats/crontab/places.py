"""Where a crontab is kept: behind the `crontab` program, or in a file."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from scheduler_tui.errors import NotFound, SchedulerError
from scheduler_tui.files import replacing
from scheduler_tui.formats.files import STANDARD_INPUT, file_label, read_bytes

# A hand-over counts on a write being over within this many seconds.
WRITE_SECONDS = 8


@dataclass(frozen=True)
class OwnCrontab:
    label = "your crontab"
    system = False
    cron_reads_it = True

    def read(self) -> bytes:
        """Empty if the user has none."""
        done = self._run("-l", b"", seconds=20)
        if done.returncode and b"no crontab" not in done.stderr.lower():
            raise _refused("read", done)
        return done.stdout

    def write(self, content: bytes) -> None:
        done = self._run("-", content, WRITE_SECONDS)
        if done.returncode:
            raise _refused("written", done)

    def _run(self, option: str, given: bytes, seconds: int) -> subprocess.CompletedProcess[bytes]:
        program = os.environ.get("SCHEDULER_CRONTAB") or "crontab"
        try:
            return subprocess.run(
                [program, option],
                input=given,
                capture_output=True,
                timeout=seconds,
                env=os.environ | {"LC_ALL": "C"},
            )
        except FileNotFoundError:
            raise NotFound(f"there is no `{program}` program here; name a crontab file") from None
        except subprocess.TimeoutExpired:
            raise SchedulerError(f"`{program} {option}` took over {seconds}s; try again") from None
        except OSError as error:
            raise SchedulerError(f"`{program}` cannot be run: {error.strerror}") from None


@dataclass(frozen=True)
class CrontabFile:
    path: str
    system: bool

    @property
    def label(self) -> str:
        return file_label(self.path)

    @property
    def cron_reads_it(self) -> bool:
        """A file in the user's format is only ever a copy of what cron runs."""
        return self.system and self.path != STANDARD_INPUT

    def read(self) -> bytes:
        return read_bytes(self.path)

    def write(self, content: bytes) -> None:
        path = Path(self.path)
        try:
            facts = path.stat()
            with replacing(path) as draft:
                draft.write_bytes(content)
                shutil.copymode(path, draft)
                os.chown(draft, facts.st_uid, facts.st_gid)
        except OSError as error:
            raise SchedulerError(f"{self.path} cannot be written: {error.strerror}") from None


Place = OwnCrontab | CrontabFile


def place_of(path: str | None, *, system: bool = False) -> Place:
    if path is None:
        return CrontabFile("/etc/crontab", system=True) if system else OwnCrontab()
    whole = Path(os.path.abspath(path))
    # BusyBox keeps users' own crontabs in /etc/crontabs.
    under_etc = whole.is_relative_to("/etc") and not whole.is_relative_to("/etc/crontabs")
    return CrontabFile(path, system or (under_etc and path != STANDARD_INPUT))


def _refused(action: str, done: subprocess.CompletedProcess[bytes]) -> SchedulerError:
    cause = done.stderr.decode(errors="replace").strip() or f"exit code {done.returncode}"
    return SchedulerError(f"your crontab cannot be {action}: {cause[:500]}")
