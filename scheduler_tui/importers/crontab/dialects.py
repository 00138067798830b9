"""The crons whose tables we read and write, how they differ, and which one is installed."""

import os
import re
import shutil
from dataclasses import replace
from pathlib import Path
from typing import Literal

from scheduler_tui.frozen import frozen
from scheduler_tui.model import limits
from scheduler_tui.model.fields.values import read_choice

CRON_SHELL = "/bin/sh"
# What services and containers start with, and so what a cron that sets none passes on.
_INHERITED_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"


@frozen
class Dialect:
    name: str
    label: str
    path: str
    # The characters that a backslash escapes in a command. If empty, `%` has no special meaning.
    escaped: str
    # Descends from Vixie's cron: runs overlap, output is mailed, and /etc holds system crontabs.
    vixie: bool
    # Which lines a variable reaches. BusyBox has none but SHELL, PATH and MAILTO.
    variables: Literal["later", "all", "none"] = "later"
    # Of CRON_TZ, RANDOM_DELAY, -n, seconds, and the terms that `times.unlike_cron` tells apart.
    knows: tuple[str, ...] = ()
    # The names of the files in cron.d that it reads.
    file_names: str = r"[A-Za-z0-9_-]+"

    def reads_mode(self, mode: int, *, system: bool) -> bool:
        if self is CRONIE:
            return mode & 0o7533 == 0o400
        return not mode & 0o022 if system else mode & 0o7777 == 0o600


DEBIAN = Dialect("debian", "Debian's cron", "/usr/bin:/bin", "%\\", vixie=True, knows=("7",))
UBUNTU = replace(DEBIAN, name="ubuntu", label="Ubuntu's cron", path=f"{_INHERITED_PATH}:/snap/bin")
CRONIE = Dialect(
    "cronie",
    "cronie",
    "/usr/bin:/bin:/usr/sbin:/sbin",
    "%",
    vixie=True,
    knows=("CRON_TZ", "RANDOM_DELAY", "-n", "7"),
    file_names=r"(?![.#]).*(?<!~)(?<!\.rpmsave)(?<!\.rpmorig)(?<!\.rpmnew)",
)
BUSYBOX = Dialect(
    "busybox", "BusyBox", _INHERITED_PATH, "", vixie=False, variables="none", knows=("22-2",)
)
SUPERCRONIC = Dialect(
    "supercronic",
    "supercronic",
    _INHERITED_PATH,
    "",
    vixie=False,
    variables="all",
    knows=("CRON_TZ", "seconds", "7", "#", "L", "5/10"),
)
DIALECTS = {each.name: each for each in (DEBIAN, UBUNTU, CRONIE, BUSYBOX, SUPERCRONIC)}


def crontab_program() -> str:
    return os.environ.get("SCHEDULER_CRONTAB") or "crontab"


def find_dialect(name: str | None = None) -> Dialect:
    """With no name, that of the installed cron."""
    dialect = DIALECTS[read_choice(name, "dialect", tuple(DIALECTS))] if name else _installed()
    if dialect is UBUNTU:
        # PAM gives jobs this file's PATH, where cron sets none.
        paths = re.findall(r"(?m)^PATH=[\"']?([^\"'\n]+)", _text(Path("/etc/environment")))
        return replace(dialect, path=paths[-1]) if paths else dialect
    return dialect


def _installed() -> Dialect:
    """The program is read and not run: one that does not know `-V` may take it for a write."""
    found = shutil.which(crontab_program())
    if found is None:
        return SUPERCRONIC if shutil.which("supercronic") else DEBIAN
    program = Path(found)
    text = _text(program)
    # Alpine links it to `bbsuid`, which only root can read.
    if program.resolve().name.startswith(("busybox", "bbsuid")) or "BusyBox v" in text:
        return BUSYBOX
    if "cronie" in text:
        return CRONIE
    unit = _text(program.parent.parent / "lib/systemd/system/cron.service")
    return UBUNTU if re.search(r"(?m)^ExecStart=.* -P\b", unit) else DEBIAN


def _text(path: Path) -> str:
    try:
        with path.open(encoding="utf-8", errors="replace") as file:
            return file.read(limits.FILE_BYTES)
    except OSError:
        return ""
