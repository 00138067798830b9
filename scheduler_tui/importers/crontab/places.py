"""Where a crontab is kept: behind the `crontab` program, or in a file."""

import os
import re
import shutil
import subprocess
from collections.abc import Collection, Mapping
from pathlib import Path

from scheduler_tui.errors import NotFound, SchedulerError
from scheduler_tui.files import replacing
from scheduler_tui.formats.files.input_files import STANDARD_INPUT, file_label, read_bytes
from scheduler_tui.frozen import frozen
from scheduler_tui.importers.crontab.dialects import Dialect, crontab_program
from scheduler_tui.importers.crontab.lines import content_of, lines_of, marked, unmarked
from scheduler_tui.importers.place import WRITE_SECONDS
from scheduler_tui.model.schedule import Schedule

_SYSTEM_CRONTAB = Path("/etc/crontab")
_SYSTEM_FOLDER = Path("/etc/cron.d")
# The second is BusyBox's, which names the file after the user.
_NO_CRONTAB = re.compile(rb"(?i)no crontab|can't open '[^'/]+': no such file")


class MarkedLines:
    """A table with a job on a line, which a take-over comments out."""

    def marks(self, content: bytes) -> dict[str, str]:
        lines = enumerate(map(unmarked, lines_of(content)), 1)
        return {mark: f"Line {number} stays commented out" for number, (mark, _) in lines if mark}

    def taken(self, content: bytes, lines: Mapping[str, int]) -> bytes:
        table = lines_of(content)
        for source, number in lines.items():
            table[number - 1] = marked(table[number - 1], source)
        return content_of(table)

    def given_back(
        self, content: bytes, sources: Collection[str], schedules: Mapping[str, Schedule]
    ) -> bytes:
        lines = ((*unmarked(whole), whole) for whole in lines_of(content))
        return content_of([line if mark in sources else whole for mark, line, whole in lines])


@frozen
class OwnCrontab(MarkedLines):
    label = "your crontab"
    system = False
    owner = None
    cron_reads_it = True
    key = ""
    runner = "cron"

    @property
    def naming(self) -> list[str]:
        return []

    def why_passed_over(self, dialect: Dialect) -> str | None:
        return None

    def read(self) -> bytes:
        """Empty if the user has none."""
        done = self._run("-l", b"", seconds=20)
        if done.returncode and not _NO_CRONTAB.search(done.stderr):
            raise _refused("read", done)
        return done.stdout

    def write(self, content: bytes) -> None:
        done = self._run("-", content, WRITE_SECONDS)
        if done.returncode:
            raise _refused("written", done)

    def _run(self, option: str, given: bytes, seconds: int) -> subprocess.CompletedProcess[bytes]:
        program = crontab_program()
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


@frozen
class CrontabFile(MarkedLines):
    path: str
    system: bool
    # The user whose crontab it is, if it lies in cron's own folder.
    owner: str | None = None
    runner = "cron"

    @property
    def naming(self) -> list[str]:
        return ["--system", self.key] if self.system or self.owner else []

    @property
    def label(self) -> str:
        return file_label(self.path)

    @property
    def cron_reads_it(self) -> bool:
        """A file in the user's format is otherwise only a copy of what cron runs."""
        return bool(self.owner) or (self.system and self.path != STANDARD_INPUT)

    @property
    def key(self) -> str:
        return os.path.abspath(self.path)

    def why_passed_over(self, dialect: Dialect) -> str | None:
        """Why cron runs no line of a file that is in the system's format."""
        if self.owner or not self.cron_reads_it:
            return None
        if not dialect.vixie:
            return f"{dialect.label} reads no system crontabs"
        path = Path(self.key)
        if path.parent.name == "cron.d":
            if not re.fullmatch(dialect.file_names, path.name):
                return f"{dialect.label} passes over a file with a name such as {path.name}"
        elif path != _SYSTEM_CRONTAB:
            misplaced = path.is_relative_to("/etc") or "cron.d" in path.parts
            tables = map(os.path.realpath, (_SYSTEM_CRONTAB, *_SYSTEM_FOLDER.glob("*")))
            if misplaced and os.path.realpath(path) not in tables:
                return f"it reads only {_SYSTEM_CRONTAB} and the files right in {_SYSTEM_FOLDER}"
            return None
        facts = path.stat()
        if not dialect.reads_mode(facts.st_mode, system=True):
            return f"{dialect.label} passes over a file of mode {facts.st_mode & 0o777:o}"
        if facts.st_uid and path.is_relative_to("/etc"):
            return "it does not belong to root"
        return None

    def read(self) -> bytes:
        return read_bytes(self.path)

    def write(self, content: bytes) -> None:
        rewrite(self.path, content)


def rewrite(file: str, content: bytes) -> None:
    """Keeps its mode and its owner."""
    path = Path(file)
    try:
        facts = path.stat()
        with replacing(path) as draft:
            draft.write_bytes(content)
            shutil.copymode(path, draft)
            os.chown(draft, facts.st_uid, facts.st_gid)
    except OSError as error:
        raise SchedulerError(f"{file} cannot be written: {error.strerror}") from None


CrontabPlace = OwnCrontab | CrontabFile


def place_of(path: str | None, *, system: bool = False) -> CrontabPlace:
    if path is None:
        return CrontabFile(str(_SYSTEM_CRONTAB), system=True) if system else OwnCrontab()
    whole = Path(os.path.abspath(path))
    # BusyBox keeps users' own crontabs in /etc/crontabs.
    under_etc = whole.is_relative_to("/etc") and not whole.is_relative_to("/etc/crontabs")
    return CrontabFile(path, system or (under_etc and path != STANDARD_INPUT))


def _refused(action: str, done: subprocess.CompletedProcess[bytes]) -> SchedulerError:
    cause = done.stderr.decode(errors="replace").strip() or f"exit code {done.returncode}"
    return SchedulerError(f"your crontab cannot be {action}: {cause[:500]}")
