"""The folder beside a store: each host's locks and journals, and jobs' output."""

import fcntl
import fnmatch
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from io import FileIO
from pathlib import Path

from scheduler_tui.errors import BadInput, StoreUnavailable
from scheduler_tui.keeper.files import JOB_FILES, create, file_mode, make_folder, ring

LOOK = b"."
STOP_DAEMON = b"q"
RESTART_DAEMON = b"r"
MACHINE, GIVEN = "machine", "given"
# Each user has their own, by id, because a crontab or a daemon's ping URL may hold a secret.
_CRONTABS, _OPTIONS = "crontabs-{}", "options-{}.json"


def host_name(given: str | None = None) -> str:
    """It names a folder, so it is kept plain."""
    if given is None:
        # Not at the top: it is slow to load, and most commands never ask.
        import socket

        return re.sub(r"[^\w.-]", "-", socket.gethostname()).lstrip(".-") or "localhost"
    if not re.fullmatch(r"\w[\w.-]{0,99}", given, re.ASCII):
        raise BadInput("use up to 100 letters, digits, dots, dashes and _", field="host")
    return given


def write_file(path: Path, content: bytes) -> None:
    """With its folder's mode whatever the umask, so that a teammate's loop can write it next."""
    with open(create(str(path)), "wb") as file:
        file.write(content)


class FileLock:
    """Held until it is released or its process ends, so it never goes stale.

    The filelock package has no shared lock to probe with, and is slow to load.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._descriptor: int | None = None

    def acquire(self) -> bool:
        """Does not wait. Another process's `is_held` can make one try fail."""
        if self._descriptor is None:
            self._descriptor = self._lock(os.O_RDWR | os.O_CREAT, fcntl.LOCK_EX)
        return self._descriptor is not None

    def release(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)
            self._descriptor = None

    def is_held(self) -> bool:
        try:
            descriptor = self._lock(os.O_RDONLY, fcntl.LOCK_SH)
        except (FileNotFoundError, NotADirectoryError):
            return False
        if descriptor is not None:
            os.close(descriptor)
        return descriptor is None

    def _lock(self, mode: int, kind: int) -> int | None:
        descriptor = os.open(self.path, mode, 0o666)
        try:
            fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(descriptor)
            return None
        return descriptor


class HostFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.keepers = path / "keepers"
        # One for each user, since a relay has the keys and the logins of whoever started it.
        self.relay = path / f"relay-{os.geteuid()}"
        self.options = path / _OPTIONS.format(os.geteuid())
        self.wakeup = path / "bell"
        self.log = path / "daemon.log"
        # What keeps the loop from working, for as long as it does.
        self.trouble = path / "trouble"
        # How many lines the daemon's log has had no room for, for as long as it has none.
        self.dropped = path / "dropped"
        # The seconds that the latest daemon gave its jobs, if its stop was to end them.
        self.grace = path / "drain"
        self.loop_lock = FileLock(path / "loop.lock")
        # Held by a daemon for all its life: an app that sees it steps back.
        self.daemon_lock = FileLock(path / "daemon.lock")

    def mark(self) -> str | None:
        """Made at random with the folder, to tell it from its namesake on another machine."""
        try:
            return os.readlink(self.path / "mark")
        except FileNotFoundError:
            return None

    def other_relays(self) -> list[Path]:
        """Those of teammates who have run this host's loop."""
        return [each for each in self.path.glob("relay-*") if each != self.relay]

    def grace_seconds(self) -> float | None:
        try:
            return float(self.grace.read_bytes())
        except (OSError, ValueError):
            return None

    def naming(self) -> str | None:
        """Where the host of a SQLite store got its name: MACHINE or GIVEN. 0.1.0 did not say."""
        try:
            return os.readlink(self.path / "naming")
        except OSError:
            return None

    def note_naming(self) -> None:
        """The first answer stands: a name that the machine once had stays the machine's."""
        with suppress(OSError):
            os.symlink(MACHINE if self.path.name == host_name() else GIVEN, self.path / "naming")

    def create(self) -> None:
        """Whatever the umask, all of it is open to a team's group and otherwise private."""
        make_folder(str(self.keepers))
        mode = file_mode(str(self.path))
        with suppress(FileExistsError):
            os.mkfifo(self.wakeup, mode)
            self.wakeup.chmod(mode)
        for path in (self.log, self.loop_lock.path, self.daemon_lock.path):
            with suppress(FileExistsError):
                path.touch(mode, exist_ok=False)
                path.chmod(mode)
        # A link is made whole in one step, even on a full disk.
        with suppress(FileExistsError):
            os.symlink(os.urandom(12).hex(), self.path / "mark")

    def open_wakeup(self) -> FileIO:
        # Open for writing too, so that it never reads as ended when a writer closes it.
        return FileIO(os.open(self.wakeup, os.O_RDWR | os.O_NONBLOCK))

    def wake(self, message: bytes = LOOK) -> None:
        """Wakes this host's loop, if there is one. Unheard, it looks within a second anyway."""
        ring(self.wakeup, message)


class Spool:
    """The top folder's mode decides who gets in: its user, or a shared store's group."""

    def __init__(self, path: Path, shared: bool = False) -> None:
        self._shared = shared
        self.path = path
        self._hosts = path / "hosts"
        self._output = str(path / "output")
        self.search_index = path / "search" / "index.db"
        self.crontab_backups = path / _CRONTABS.format(os.geteuid())

    def everyones_crontab_backups(self) -> list[Path]:
        return sorted(self.path.glob(_CRONTABS.format("*")))

    def host(self, name: str) -> HostFolder:
        return HostFolder(self._hosts / name)

    def machine_daemon(self) -> str:
        """The name of this machine's daemon, which keeps the one that it started with."""
        former = (each for each in self._hosts.glob("*") if HostFolder(each).naming() == MACHINE)
        names = (host_name(), *sorted(each.name for each in former))
        return next((name for name in names if self.host(name).daemon_lock.is_held()), names[0])

    def working_hosts(self) -> list[HostFolder]:
        """Those whose loop is running on this machine."""
        with suppress(OSError):
            folders = map(HostFolder, sorted(self._hosts.iterdir()))
            return [each for each in folders if each.loop_lock.is_held()]
        return []

    def make(self) -> None:
        if self._shared:
            make_folder(str(self.path))
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)

    def prepare(self, name: str) -> HostFolder:
        folder = self.host(name)
        try:
            self.make()
            folder.create()
        except OSError as error:
            raise StoreUnavailable(f"{folder.path}: {error.strerror}", field="store") from None
        return folder

    def team_paths(self) -> Iterator[Path]:
        """All that a team shares. The spool itself comes last."""
        private = (
            _CRONTABS.format("*"),
            # With the draft that a crash may have left.
            f"hosts/*/*{_OPTIONS.format('*')}*",
            *(f"hosts/*/keepers/*/*{ending}" for ending in JOB_FILES),
        )
        # One pattern, since there may be a million files of output.
        return _all_but(re.compile("|".join(map(fnmatch.translate, private))), self.path)

    def output_path(self, attempt_id: int) -> str:
        return f"{self._output}/{attempt_id // 1000}/{attempt_id}"

    def output_ids(self) -> Iterator[int]:
        """The attempts that have output here, oldest first."""
        for folder in _numbers_in(self._output):
            yield from _numbers_in(f"{self._output}/{folder}")

    def wake_all(self) -> None:
        with suppress(OSError):
            for name in os.listdir(self._hosts):
                self.host(name).wake()


def _all_but(private: re.Pattern[str], folder: Path, within: str = "") -> Iterator[Path]:
    with suppress(FileNotFoundError), os.scandir(folder) as entries:
        for each in entries:
            if private.match(name := within + each.name):
                continue
            if each.is_dir(follow_symlinks=False):
                yield from _all_but(private, folder / each.name, f"{name}/")
            else:
                yield folder / each.name
    yield folder


def _numbers_in(folder: str) -> list[int]:
    try:
        return sorted(int(name) for name in os.listdir(folder) if name.isdecimal())
    except FileNotFoundError:
        return []
