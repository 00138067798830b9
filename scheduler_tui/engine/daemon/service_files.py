"""The files that describe the daemon to systemd and to launchd."""

import plistlib
import re
from pathlib import Path

_UNIT = """\
# Written by `scheduler service install`, which replaces it when it is run again.
[Unit]
Description=Scheduler daemon
# It keeps trying for as long as its store is out of reach.
StartLimitIntervalSec=0

[Service]
ExecStart={command}
{environment}
Restart=on-failure
RestartSec=5
# Jobs outlive the daemon, and one that runs out of memory takes no other with it.
KillMode=process
OOMPolicy=continue

[Install]
WantedBy=default.target
"""


def systemd_unit(argv: list[str], variables: dict[str, str]) -> str:
    # systemd expands $ in a command's arguments, but not in its program or in variables.
    words = [argv[0], *(word.replace("$", "$$") for word in argv[1:])]
    lines = [f"Environment={_quoted(f'{name}={value}')}" for name, value in variables.items()]
    return _UNIT.format(command=" ".join(map(_quoted, words)), environment="\n".join(lines))


def launchd_plist(label: str, argv: list[str], variables: dict[str, str], log: Path) -> str:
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


def _quoted(word: str) -> str:
    if re.fullmatch(r"[\w/.=-]+", word, re.ASCII):
        return word
    escaped = re.sub(r'[\x00-\x1f\x7f"\\]', lambda found: f"\\x{ord(found[0]):02x}", word)
    return '"' + escaped.replace("%", "%%") + '"'
