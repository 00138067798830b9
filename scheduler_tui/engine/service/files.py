"""The files that describe the daemon to systemd and to launchd."""

import re
from pathlib import Path
from pwd import struct_passwd

from scheduler_tui.engine.service.systemd import START_UP

# Tells a store's service from others, and its daemon that it is one.
SERVICE_VARIABLE = "SCHEDULER_SERVICE"
_UNIT = """\
# Written by `scheduler service install`, which replaces it when it is run again.
[Unit]
Description=Scheduler daemon
{order}# It keeps trying for as long as its store is out of reach.
StartLimitIntervalSec=0

[Service]
Type=notify
ExecStart={command}
{settings}
Restart=on-failure
RestartSec=5
TimeoutStartSec={start_up}
WatchdogSec=120
# Jobs outlive the daemon, and one that runs out of memory takes no other with it.
# At a shutdown the daemon ends them itself, and records that.
KillMode=process
OOMPolicy=continue
TimeoutStopSec=90

[Install]
WantedBy={target}
"""
_SYSTEM_ORDER = """\
# These also stop after it, so jobs still have them during their grace.
Wants=network-online.target
After=network-online.target remote-fs.target nss-user-lookup.target time-sync.target
After=dbus.service postgresql.service user@{uid}.service
"""


def systemd_unit(
    argv: list[str],
    variables: dict[str, str],
    user: struct_passwd | None = None,
    secrets: Path | None = None,
) -> str:
    """With a `user` it is the system's. `secrets` is a file of more variables."""
    # systemd expands $ in a command's arguments, but not in its program or in variables.
    words = [argv[0], *(word.replace("$", "$$") for word in argv[1:])]
    lines = [f"User={user.pw_name}"] if user else []
    lines += [f"Environment={_quoted(f'{name}={value}')}" for name, value in variables.items()]
    lines += [f"EnvironmentFile={secrets}"] if secrets else []
    return _UNIT.format(
        order=_SYSTEM_ORDER.format(uid=user.pw_uid) if user else "",
        command=" ".join(map(_quoted, words)),
        settings="\n".join(lines),
        start_up=START_UP,
        target="multi-user.target" if user else "default.target",
    )


def environment_file(variables: dict[str, str]) -> str:
    escaped = {name: re.sub(r'["\\`$]', r"\\\g<0>", value) for name, value in variables.items()}
    return "".join(f'{name}="{value}"\n' for name, value in escaped.items())


def launchd_plist(label: str, argv: list[str], variables: dict[str, str], log: Path) -> str:
    import plistlib

    agent = {
        "Label": label,
        "ProgramArguments": argv,
        "EnvironmentVariables": variables,
        "RunAtLoad": True,
        "KeepAlive": {"SuccessfulExit": False},
        # Jobs outlive the daemon.
        "AbandonProcessGroup": True,
        "StandardOutPath": str(log),
        "StandardErrorPath": str(log),
    }
    return plistlib.dumps(agent).decode()


def read_service(path: Path) -> tuple[list[str], dict[str, str]]:
    """The command and the variables in a file that any version of this program wrote."""
    if path.suffix == ".plist":
        return _read_plist(path)
    unit = path.read_text("utf-8", errors="replace")
    argv = [word.replace("$$", "$") for word in _words(unit, "ExecStart")]
    return argv, dict(word.partition("=")[::2] for word in _words(unit, "Environment"))


def _read_plist(path: Path) -> tuple[list[str], dict[str, str]]:
    import plistlib
    from xml.parsers.expat import ExpatError

    try:
        agent = plistlib.loads(path.read_bytes())
        return agent["ProgramArguments"], agent["EnvironmentVariables"]
    except (ExpatError, KeyError, ValueError):
        # Installing again must still replace a damaged file.
        return [], {}


def _words(unit: str, key: str) -> list[str]:
    """Undoes `_quoted`."""
    values = " ".join(re.findall(f"^{key}=(.*)", unit, re.MULTILINE))
    words = (word.strip('"').replace("%%", "%") for word in re.findall(r'"[^"]*"|\S+', values))
    return [re.sub(r"\\x([0-9a-f]{2})", lambda found: chr(int(found[1], 16)), w) for w in words]


def _quoted(word: str) -> str:
    if re.fullmatch(r"[\w/.=-]+", word, re.ASCII):
        return word
    escaped = re.sub(r'[\x00-\x1f\x7f"\\]', lambda found: f"\\x{ord(found[0]):02x}", word)
    return '"' + escaped.replace("%", "%%") + '"'
