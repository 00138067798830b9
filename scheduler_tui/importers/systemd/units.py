"""A unit's settings, gathered from its file, its template and its drop-ins."""

import os
import re
import stat
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from scheduler_tui.errors import BadInput, NotFound
from scheduler_tui.frozen import frozen
from scheduler_tui.importers.root import within
from scheduler_tui.importers.systemd.syntax import settings_in
from scheduler_tui.model import limits

_ADMINS = "etc/systemd/system"
# The drop-in by which a timer is taken over. It is read after any other.
TAKEN_OVER = "zz-scheduler.conf"
# First come those that win.
_SYSTEM = (
    *("etc/systemd/system.control", "run/systemd/system.control", "run/systemd/transient"),
    *("run/systemd/generator.early", _ADMINS, "etc/systemd/system.attached"),
    *("run/systemd/system", "run/systemd/generator", "usr/local/lib/systemd/system"),
    *("usr/lib/systemd/system", "lib/systemd/system", "run/systemd/generator.late"),
)
_USER = (
    *("{home}/.config/systemd/user.control", "run/user/{uid}/systemd/transient"),
    *("{home}/.config/systemd/user", "etc/xdg/systemd/user", "etc/systemd/user"),
    *("run/user/{uid}/systemd/user", "run/systemd/user", "run/user/{uid}/systemd/generator"),
    *("{home}/.local/share/systemd/user", "usr/local/share/systemd/user", "usr/share/systemd/user"),
    *("usr/local/lib/systemd/user", "usr/lib/systemd/user"),
)


@frozen
class Account:
    name: str
    uid: int
    home: str
    shell: str = "/bin/sh"


ROOT = Account("root", 0, "/root")


@dataclass
class Unit:
    name: str
    file: Path
    drop_ins: list[Path] = field(default_factory=list)
    # As (section, key, value), in the order in which they apply.
    settings: list[tuple[str, str, str]] = field(default_factory=list)
    masked: bool = False

    @property
    def instance(self) -> str:
        return self.name.rpartition(".")[0].partition("@")[2]

    def all(self, section: str, key: str) -> list[str]:
        """An empty value clears those before it."""
        values: list[str] = []
        for each in self.settings:
            if each[:2] == (section, key):
                values = [*values, each[2]] if each[2] else []
        return values

    def last(self, section: str, key: str) -> str:
        return "".join(self.all(section, key)[-1:])

    def named(self, section: str) -> list[str]:
        """The keys that have a value."""
        keys = dict.fromkeys(key for within, key, _ in self.settings if within == section)
        return [key for key in keys if self.all(section, key) and not key.startswith("X-")]


@dataclass
class Manager:
    """The system's systemd, or one user's."""

    root: Path = Path("/")
    owner: Account | None = None
    # The folder of files that are not installed. They are then the only ones read.
    loose: Path | None = None
    unreadable: list[str] = field(default_factory=list)

    @cached_property
    def folders(self) -> list[Path]:
        if self.loose:
            return [self.loose]
        owner = self.owner
        if owner is None:
            return [self.root / each for each in _SYSTEM]
        home = owner.home.lstrip("/") or "."
        return [self.root / each.format(home=home, uid=owner.uid) for each in _USER]

    @property
    def home(self) -> Path:
        return self.root / (self.owner or ROOT).home.lstrip("/")

    @property
    def own_folder(self) -> Path:
        """Where an administrator's files go."""
        installed = self.home / ".config/systemd/user" if self.owner else self.root / _ADMINS
        return self.loose or installed

    @property
    def stamp_folder(self) -> Path:
        own = self.home / ".local/share" if self.owner else self.root / "var/lib"
        return own / "systemd/timers"

    @property
    def is_running(self) -> bool:
        folder = f"/run/user/{self.owner.uid}/systemd" if self.owner else "/run/systemd/system"
        return self.root == Path("/") and not self.loose and os.path.isdir(folder)

    @cached_property
    def entries(self) -> dict[str, list[Path]]:
        """All that its folders hold, by name."""
        found: dict[str, list[Path]] = {}
        for folder in self.folders:
            for name in self._names_in(folder):
                found.setdefault(name, []).append(folder / name)
        return found

    @cached_property
    def wanted_by(self) -> dict[str, list[str]]:
        """For each unit that a link pulls in, the units that do so. Enabling makes such links."""
        found: dict[str, list[str]] = {}
        for name, folders in self.entries.items():
            if name.endswith((".wants", ".requires", ".upholds")):
                for wanted in {each for folder in folders for each in self._names_in(folder)}:
                    found.setdefault(wanted, []).append(name.rpartition(".")[0])
        return found

    def pulled_in_by(self, name: str) -> list[str]:
        return sorted(each for each, by in self.wanted_by.items() if name in by)

    def file_of(self, name: str) -> Path | None:
        return next(iter(self.entries.get(name) or self.entries.get(template_of(name), [])), None)

    def load(self, name: str) -> Unit:
        if (file := self.file_of(name)) is None:
            raise NotFound(f"there is no {name}" + (f" in {self.loose}" if self.loose else ""))
        text = self.read(file)
        unit = Unit(name, file, self._drop_ins(name), masked=not text)
        unit.settings += settings_in(text)
        for drop_in in unit.drop_ins:
            if drop_in.name != TAKEN_OVER:
                unit.settings += settings_in(self.read(drop_in))
        return unit

    def target_of(self, path: Path) -> Path:
        """Links that go round in a circle lead to nothing."""
        try:
            return self._followed(path)
        except OSError:
            return Path(os.devnull)

    def _followed(self, path: Path) -> Path:
        """Absolute links start at the root."""
        target = within(self.root, str(path).removeprefix(str(self.root)))
        return Path(os.devnull if self.root / os.devnull[1:] == Path(target) else target)

    def read(self, path: Path) -> str:
        try:
            if str(target := self._followed(path)) == os.devnull:
                return ""
            if not stat.S_ISREG(target.stat().st_mode):
                raise BadInput(f"{path} is not a file")
            with target.open("rb") as file:
                content = file.read(limits.MIB + 1)
        except OSError as error:
            raise BadInput(f"cannot read {path}: {error.strerror}") from None
        if len(content) > limits.MIB:
            raise BadInput(f"{path} is over 1 MiB, too large for a unit")
        try:
            # Comments may be in any encoding.
            text = _without_comments(content).decode("utf-8-sig")
        except UnicodeError:
            raise BadInput(f"{path} is not UTF-8 text") from None
        if "\0" in text:
            raise BadInput(f"{path} is not text")
        return text

    def _drop_ins(self, name: str) -> list[Path]:
        found: dict[str, Path] = {}
        folders = [path for each in _kin(name) for path in self.entries.get(f"{each}.d", [])]
        for folder in sorted(folders, key=lambda path: self.folders.index(path.parent)):
            for each in self._names_in(folder):
                if each.endswith(".conf"):
                    found.setdefault(each, folder / each)
        return [found[each] for each in sorted(found)]

    def _names_in(self, folder: Path) -> list[str]:
        try:
            return [each for each in os.listdir(self.target_of(folder)) if each[0] != "."]
        except (FileNotFoundError, NotADirectoryError):
            return []
        except OSError as error:
            self.unreadable.append(f"{folder}: {error.strerror}")
            return []


def template_of(name: str) -> str:
    return re.sub(r"@.*(?=\.\w+$)", "@", name)


def _without_comments(content: bytes) -> bytes:
    return re.sub(rb"(?m)^[ \t]*[#;][^\r\n]*", b"#", content)


def _kin(name: str) -> Iterator[str]:
    """The names whose drop-ins apply: `a-b@c.timer`, `a-b@.timer`, `a-.timer` and `timer`."""
    stem, _, kind = name.rpartition(".")
    yield from dict.fromkeys([name, template_of(name)])
    parts = stem.partition("@")[0].split("-")
    for count in reversed(range(1, len(parts))):
        yield f"{'-'.join(parts[:count])}-.{kind}"
    yield kind
