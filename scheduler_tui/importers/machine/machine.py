"""A machine's files and users. It notes what it cannot read, and goes on."""

import os
import pwd
import re
import stat
import subprocess
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path

from scheduler_tui.errors import BadInput, NotFound, SchedulerError
from scheduler_tui.formats.files.input_files import read_bytes
from scheduler_tui.importers.crontab.dialects import DIALECTS, Dialect, find_dialect
from scheduler_tui.importers.root import machine_root, within
from scheduler_tui.timing.zones import find_zone, system_zone

SYSTEMD_RUNS = "/run/systemd/system"
_PACKAGE_LISTS = ("/var/lib/dpkg/status", "/var/lib/rpm", "/lib/apk/db", "/var/lib/pacman")
_SIGNS_OF_CRONIE = ("/etc/redhat-release", "/etc/cron.d/0hourly", "/etc/sysconfig/crond")


class Machine:
    """Every path that it takes is as the machine itself would name it."""

    def __init__(self, root: str | None = None) -> None:
        self.root = machine_root(root)
        if root and not os.path.isdir(self.root):
            raise NotFound(f"there is no folder {self.root}; check its path", field="root")
        # Only this machine's programs can be asked.
        self.is_live = self.root == Path("/")
        self.unreadable: list[str] = []
        # Many jobs name the same programs.
        self.stat = cache(self._stat)

    @property
    def naming(self) -> list[str]:
        return [] if self.is_live else ["--root", str(self.root)]

    def real(self, path: str) -> str:
        return within(self.root, path)

    def has(self, path: str) -> bool | None:
        """None if we may not look."""
        facts = self.stat(path)
        return None if isinstance(facts, PermissionError) else isinstance(facts, os.stat_result)

    def mode(self, path: str) -> int:
        facts = self.stat(path)
        return facts.st_mode if isinstance(facts, os.stat_result) else 0

    def names_in(self, folder: str) -> list[str]:
        try:
            return sorted(os.listdir(self.real(folder)))
        except (FileNotFoundError, NotADirectoryError):
            return []
        except OSError as error:
            self.unreadable.append(f"{folder}: {error.strerror}")
            return []

    def read(self, path: str) -> bytes | None:
        """Opens only plain files: a pipe would never end."""
        facts = self.stat(path)
        try:
            if isinstance(facts, OSError):
                raise BadInput(facts.strerror or "")
            if not stat.S_ISREG(facts.st_mode):
                raise BadInput("it is not a plain file")
            return read_bytes(self.real(path))
        except SchedulerError as error:
            self.unreadable.append(f"{path}: {error.message.rpartition('be read: ')[2]}")
            return None

    def peek(self, path: str, most: int = 1 << 20) -> str:
        """The start of a file that only helps, or nothing."""
        if stat.S_ISREG(self.mode(path)):
            with suppress(OSError), open(self.real(path), "rb") as file:
                return file.read(most).decode(errors="replace")
        return ""

    def ask(self, *argv: str) -> bytes | None:
        """What a program that only reports prints, or None if it fails."""
        if self.is_live:
            plain = os.environ | {"LC_ALL": "C", "TZ": "UTC"}
            with suppress(OSError, subprocess.SubprocessError):
                return subprocess.run(
                    argv, input=b"", capture_output=True, timeout=20, env=plain, check=True
                ).stdout
        return None

    def lacks(self, *programs: str) -> bool:
        """Whether none is installed. A copy of a few folders cannot tell."""
        folders = ("/usr/sbin", "/sbin", "/usr/bin", "/usr/local/sbin", "/usr/local/bin")
        is_whole = self.is_live or any(map(self.has, _PACKAGE_LISTS))
        return is_whole and not any(self.has(f"{at}/{each}") for at in folders for each in programs)

    def uid_of(self, user: str) -> int | None:
        if self.is_live:
            with suppress(KeyError, ValueError):
                return pwd.getpwnam(user).pw_uid
        return self._uids.get(user)

    def user_of(self, uid: int) -> str | None:
        if self.is_live:
            with suppress(KeyError, OverflowError):
                return pwd.getpwuid(uid).pw_name
        return next((name for name, each in self._uids.items() if each == uid), None)

    def lacks_user(self, user: str) -> bool:
        return bool(self._uids) and user != "root" and self.uid_of(user) is None

    def is_roots(self, uid: int) -> bool:
        """In a copy that somebody else made, all of root's files are theirs."""
        top = self.stat("/")
        return uid == 0 or (isinstance(top, os.stat_result) and uid == top.st_uid)

    @cached_property
    def has_systemd(self) -> bool:
        """A disk that is not running has nothing in /run."""
        if self.is_live or not self.has("/sbin/init"):
            return bool(self.has(SYSTEMD_RUNS))
        return self.real("/sbin/init").endswith("/systemd")

    @cached_property
    def zone(self) -> str:
        if self.is_live:
            return system_zone()
        linked = ""
        with suppress(OSError):
            linked = self.real("/etc/localtime").partition("/zoneinfo/")[2]
        for name in (linked, self.peek("/etc/timezone").strip()):
            with suppress(BadInput):
                return find_zone(name or "?").replace("Etc/UTC", "UTC")
        return system_zone()

    @cached_property
    def dialect(self) -> Dialect:
        if self.is_live:
            return find_dialect()
        system = " ".join(re.findall(r"(?m)^ID(?:_LIKE)?=(.*)", self.peek("/etc/os-release")))
        if "cronie" in self.peek("/usr/bin/crontab") or any(map(self.has, _SIGNS_OF_CRONIE)):
            return DIALECTS["cronie"]
        signs = {"cronie": "rhel|fedora|suse|arch", "busybox": "alpine", "ubuntu": "ubuntu"}
        return DIALECTS[next((n for n, sign in signs.items() if re.search(sign, system)), "debian")]

    @cached_property
    def _uids(self) -> dict[str, int]:
        found = re.findall(r"(?m)^([^:\n]+):[^:\n]*:(\d{1,10}):", self.peek("/etc/passwd"))
        return {name: int(uid) for name, uid in found}

    def _stat(self, path: str) -> os.stat_result | OSError:
        try:
            return os.stat(path if self.is_live else self.real(path))
        except OSError as error:
            return error
        except ValueError:
            return FileNotFoundError()
