"""A service as a job's settings, if those can say all that it asks for."""

import glob
import grp
import os
import pwd
import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from scheduler_tui.importers.systemd.commands import Command, commands_of
from scheduler_tui.importers.systemd.script import NAME, script_of, split_variables
from scheduler_tui.importers.systemd.specifiers import OnlySystemdKnows, expander
from scheduler_tui.importers.systemd.syntax import time_span, words
from scheduler_tui.importers.systemd.timers import SYSTEMD_PATH
from scheduler_tui.importers.systemd.units import Manager, Unit
from scheduler_tui.keeper.launch.systemd_env import systemd_assignments
from scheduler_tui.model import limits
from scheduler_tui.model.fields.spec_fields import Fields
from scheduler_tui.timing.durations import format_duration

_ANY = ".*"
_NO = "no|false|off|0"
_JOURNAL = r"(journal|syslog|kmsg)(\+console)?|inherit|null"
# The values that a job can stand for. Any other value, and any other key, keeps the service.
_EXPRESSED = {
    **dict.fromkeys(("Description", "Documentation", "SourcePath", "RefuseManualStop"), _ANY),
    **dict.fromkeys(("ExecStartPre", "ExecStart", "ExecStartPost", "User", "Group"), _ANY),
    **dict.fromkeys(("Environment", "EnvironmentFile", "SyslogIdentifier", "SyslogLevel"), _ANY),
    **dict.fromkeys(("TimeoutSec", "TimeoutStartSec", "RuntimeMaxSec", "SyslogFacility"), _ANY),
    **dict.fromkeys(("Restart", "RemainAfterExit"), _NO),
    **dict.fromkeys(("StandardOutput", "StandardError"), _JOURNAL),
    "StandardInput": "null",
    "Type": "oneshot|simple|exec|idle",
    "KillMode": "control-group",
    "WorkingDirectory": "[/~%].*",
    "UMask": "[0-7]{1,4}",
    "Nice": "1?[0-9]",
    "IOSchedulingClass": "idle|3",
    "IOSchedulingPriority": _ANY,
    "MemoryMax": "[0-9]+[MGT]",
    "CPUQuota": "[0-9]+%",
    "SuccessExitStatus": "[0-9 ]+",
}
_PARTS = ("ExecStartPre", "ExecStart", "ExecStartPost")
_LOCALE_FILES = ("default/locale", "locale.conf")
_LIMITS = {"Nice": "nice", "MemoryMax": "memory_max", "CPUQuota": "cpu_max"}


def only_systemd_gives(service: Unit, manager: Manager) -> list[str]:
    """What a job would lack. If there is anything, the service must stay."""
    if not service.name.endswith(".service"):
        return [f"all that {service.name} starts"]
    found = [
        key
        for section, key, _ in service.settings
        if section in ("Unit", "Service") and not _is_expressed(key, service.last(section, key))
    ]
    found += (f"the start of {each}" for each in manager.pulled_in_by(service.name))
    try:
        settings = job_of(service, manager)
        found += _subtler_needs(service, _commands(service, manager), settings)
    except OnlySystemdKnows as error:
        found.append(error.message)
    return list(dict.fromkeys(found))


def _is_expressed(key: str, value: str) -> bool:
    """An empty value may be a demand: it drops every capability, and clears no dependency."""
    if key not in _EXPRESSED:
        return key.startswith("X-") or (not value and key.startswith(("Condition", "Assert")))
    return not value or bool(re.fullmatch(_EXPRESSED[key], value))


def job_of(service: Unit, manager: Manager) -> Fields:
    expand = expander(service, manager)

    def setting(key: str) -> str:
        return expand(service.last("Service", key))

    variables = dict(_variables(service, expand))
    folder = setting("WorkingDirectory") or ("~" if manager.owner else "/")
    files = map(expand, service.all("Service", "EnvironmentFile"))
    return {
        "command": script_of(_commands(service, manager), setting("UMask")),
        "user": _user_name(setting("User")),
        "cwd": None if folder == "~" else folder,
        "path": variables.pop("PATH", SYSTEMD_PATH),
        "lang": variables.pop("LANG", None) or _language(manager),
        "var": variables,
        # systemd passes over one that is not absolute.
        "systemd_env": [each for each in files if each.removeprefix("-").startswith("/")],
        "timeout": _timeout(service),
        "io": "idle" if setting("IOSchedulingClass") else None,
        "ok_exit": " ".join(service.all("Service", "SuccessExitStatus")),
        **{field: setting(key) for key, field in _LIMITS.items()},
    }


def _commands(service: Unit, manager: Manager) -> list[Command]:
    expand = expander(service, manager)
    return [each for key in _PARTS for each in commands_of(service, key, expand)]


def _subtler_needs(service: Unit, commands: list[Command], job: Fields) -> Iterator[str]:
    has = service.named("Service")
    is_oneshot = service.last("Service", "Type") == "oneshot"
    for prefix in sorted({each for command in commands for each in command.prefixes} - set("-:")):
        if prefix in "@|" or job["user"]:
            yield f"the prefix {prefix}"
    if not commands:
        yield "ExecStop"
    if "ExecStartPost" in has and not is_oneshot:
        yield "ExecStartPost"
    if commands[1:]:
        # These hold for each command by itself.
        yield from {"SuccessExitStatus"}.intersection(has)
        yield from ["a timeout for each command"] if job["timeout"] else []
    if "IOSchedulingPriority" in has and not job["io"]:
        yield "IOSchedulingPriority"
    if "Group" in has and service.last("Service", "Group") != _own_group(job["user"] or "root"):
        yield "Group"
    if any("," in each for each in job["systemd_env"]):
        yield "EnvironmentFile"
    if job["user"] not in (None, "root") and job["systemd_env"]:
        yield "an EnvironmentFile that is read as root"
    known = job["var"] | _variables_today(job["systemd_env"])
    if known.get("PATH", job["path"]) != SYSTEMD_PATH:
        # systemd looks for these in its own folders, whatever the service's PATH is.
        yield from (f"the search for {c.program}" for c in commands if "/" not in c.program)
    for name in sorted(split_variables(commands)):
        if re.search(r"""["'\\]""", known.get(name, "")):
            yield f"the quotes in ${name}"


def _variables(service: Unit, expand: Callable[[str], str]) -> Iterator[tuple[str, str]]:
    for line in service.all("Service", "Environment"):
        for word in words(line):
            if match := re.fullmatch(rf"({NAME})=(.*)", expand(word), re.S):
                yield match[1], match[2]


def _variables_today(patterns: list[str]) -> dict[str, str]:
    found: dict[str, str] = {}
    for pattern in patterns:
        for path in filter(os.path.isfile, sorted(glob.glob(pattern.removeprefix("-")))):
            with suppress(OSError, ValueError), open(path, encoding="utf-8") as file:
                found |= systemd_assignments(file.read(limits.MIB))
    return found


def _language(manager: Manager) -> str | None:
    """systemd gives each service the machine's."""
    files = [glob.escape(str(manager.root / f"etc/{name}")) for name in _LOCALE_FILES]
    return _variables_today(files).get("LANG")


def _timeout(service: Unit) -> str | None:
    """A service that is not a oneshot has started as soon as its program has."""
    is_oneshot = service.last("Service", "Type") == "oneshot"
    keys = ("TimeoutSec", "TimeoutStartSec") if is_oneshot else ("RuntimeMaxSec",)
    given = [each[1:] for each in service.settings if each[0] == "Service" and each[1] in keys]
    key, text = given[-1] if given else ("", "")
    span = time_span(text or "0", key)
    return format_duration(span) if span else None


def _user_name(user: str) -> str | None:
    with suppress(KeyError, OverflowError):
        return pwd.getpwuid(int(user)).pw_name if user.isdecimal() else user or None
    return user


def _own_group(user: str) -> str | None:
    with suppress(KeyError, ValueError):
        return grp.getgrgid(pwd.getpwnam(user).pw_gid).gr_name
    return None
