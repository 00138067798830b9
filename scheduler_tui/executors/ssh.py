"""Jobs on a machine that has sshd and a POSIX shell. One connection serves all of them."""

import re
import time
from collections.abc import Mapping, Sequence
from shlex import join, quote

from scheduler_tui.executors.clients import Clients, last_line
from scheduler_tui.executors.executor import Executor, Launch, Seen, Target, UnreachableError
from scheduler_tui.executors.folders.folders import Folders, Record
from scheduler_tui.executors.folders.scripts import WATCHER
from scheduler_tui.executors.folders.shell import ShellEndedError

_FLAGS = {"config": "-F", "identity": "-i", "jump": "-J"}
# What ssh says when trying again would only get this machine banned.
_LASTING = (
    "Permission denied|Host key verification failed|Too many authentication failures"
    "|Can't open user config|Bad owner or permissions|bad configuration option|no matching"
)
# ssh puts a jump host into a shell's command line, and older releases do not check it first.
# It is checked as it is typed too, but a store may hold one from before that.
_HOP = r"(ssh://)?(\w[\w.@-]*@)?(\w[\w.-]*|\[[\da-fA-F:.]+\])(:\d+)?"
# Seconds for a watcher to claim its folder.
_TO_CLAIM = 30.0


def connect(target: Target) -> Executor:
    return Ssh(target)


def ssh_command(target: Target) -> list[str]:
    """Host keys are left to the user's configuration. In batch mode ssh accepts no unknown one."""
    address = _address(target)
    argv = ["ssh", "-T", "-o", "BatchMode=yes", "-o", "RemoteCommand=none"]
    # It may use a master connection, but must not become one: it is ended without warning.
    argv += ["-o", "ControlMaster=no", "-o", "ClearAllForwardings=yes"]
    for name, value in target.options:
        if name == "jump" and not re.fullmatch(f"{_HOP}(,{_HOP})*", value, re.ASCII):
            raise UnreachableError("jump must be like [user@]host[:port]", is_lasting=True)
        argv += [_FLAGS[name], value] if name in _FLAGS else []
    argv += ["-l", address["user"]] if address["user"] else []
    argv += ["-p", address["port"]] if address["port"] else []
    return [*argv, "--", address["host"], "sh"]


def _address(target: Target) -> re.Match[str]:
    """As it was typed, for ssh to judge: its aliases mind letter case."""
    form = r"ssh://(?:(?P<user>.*)@)?\[?(?P<host>.*?)\]?(?::(?P<port>\d+))?"
    address = re.fullmatch(form, target.via)
    assert address
    return address


class _SshFolders(Folders):
    def ask(self, commands: Sequence[str]) -> list[bytes]:
        try:
            return super().ask(commands)
        except ShellEndedError as ended:
            why = last_line(str(ended)).removeprefix("ssh: ") or "the connection was closed"
            if "closed by UNKNOWN" in why:
                # The cause is what a jump host or a proxy command said before.
                why = last_line(str(ended).rpartition("kex_exchange")[0]) or why
            if "Host key verification failed" in why:
                why = "its host key is unknown or has changed; check it once with ssh itself"
            is_lasting = re.search(_LASTING, str(ended), re.IGNORECASE)
            raise UnreachableError(why, is_lasting=bool(is_lasting)) from None


class Ssh:
    def __init__(self, target: Target) -> None:
        self._host = _address(target)["host"]
        argv, clients = ssh_command(target), Clients(target)
        folders = self._folders = _SshFolders(target, lambda: clients.open(argv), is_beside=True)
        # When each was started or first looked at, until its watcher has shown itself.
        self._since: dict[str, float] = {}
        self.prepare, self.read, self.secrets = folders.prepare, folders.read, folders.secrets
        self.connect, self.stop, self.close = folders.connect, folders.stop, folders.close

    def start(self, launches: Sequence[Launch]) -> dict[str, str]:
        def command(launch: Launch) -> str:
            arguments = join(self._folders.watcher_arguments(launch))
            script = f"{launch.handle}/watcher"
            # From a subshell, so that it is nobody's child when the connection ends.
            return f'put "$watcher" >{script} && (sh {script} {arguments} >/dev/null &)'

        self._folders.ask([f"watcher={quote(WATCHER)}", *map(command, launches)])
        self._since |= dict.fromkeys((each.handle for each in launches), time.monotonic())
        return {}

    def look(self, handles: Sequence[str]) -> dict[str, Seen]:
        now = time.monotonic()
        overdue = [each for each in handles if now - self._since.get(each, -_TO_CLAIM) > _TO_CLAIM]
        records = self._folders.look(handles, to_fence=overdue)
        return {handle: self._seen(handle, record, now) for handle, record in records.items()}

    def forget(self, handles: Sequence[str]) -> None:
        self._folders.forget(handles)
        for handle in handles:
            self._since.pop(handle, None)

    def check(self, options: Mapping[str, str]) -> str | None:
        return self._folders.check()

    def _seen(self, handle: str, record: Record, now: float) -> Seen:
        host, seen = self._host, record.seen._replace(place=self._host)
        match record.state:
            case "never":
                return Seen("never")
            case "missing":
                return Seen("gone", host, f"{host} has no record of it any more")
            # Not even a fence took hold: its disk is full, or a power cut emptied the file.
            case "unclaimed" if now - self._since.setdefault(handle, now) > 2 * _TO_CLAIM:
                return Seen("gone", host, f"its record on {host} cannot be read or written")
            case "abandoned":
                why = f"{host} restarted, or the shell that watched it there was killed"
                return seen._replace(state="gone", why=why)
            case "ended" if record.was_signalled:
                return seen._replace(why=f"ended by a signal on {host}, as at a shutdown")
        return seen
