"""The keeper's side of a launcher: what it is to do, and what it tells."""

import marshal
import os
import sys

from scheduler_tui.keeper.files import best_effort

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from scheduler_tui.keeper.job import Job

# Each after those that it imports.
_MODULES = (
    *("masking.names", "launch.program", "launch.calls", "launch.env_file"),
    *("launch.systemd_env", "launch.env_command", "launch.limits", "launch.launcher"),
)
_FIELDS = ("argv", "cwd", "env", "user", "env_file", "env_command", "secret", "not_secret")
_START = """\
import marshal, sys
order, *pipes = map(int, sys.argv[1:])
with open(order, "rb") as file:
    sources, job = marshal.load(file)
for name, source in sources.items():
    module = sys.modules[name] = type(sys)(name)
    exec(source, vars(module))
module.main(job, *pipes)
"""
LAUNCHER = [sys.executable, "-I", "-P", "-S", "-Xutf8", "-c", _START]


def _source(module: str) -> bytes:
    keeper = os.path.dirname(os.path.dirname(__file__))
    with open(f"{keeper}/{module.replace('.', '/')}.py", "rb") as file:
        return file.read()


# Read now, so that an upgrade on disk cannot give this keeper another version's launcher.
_SOURCES = {f"scheduler_tui.keeper.{module}": _source(module) for module in _MODULES}


def order_for(job: "Job") -> bytes | None:
    """None if the keeper can start the job by itself."""
    if not (job.user or job.env_file or job.env_command or job.systemd_env or job.limits):
        return None
    fields = {name: getattr(job, name) for name in _FIELDS}
    more = {
        "limits": job.limits,
        "systemd_env": job.systemd_env,
        "has_stdin": job.stdin is not None,
    }
    return marshal.dumps((_SOURCES, fields | more))


class Findings:
    """What a launcher has told, on a pipe because secrets are among it."""

    def __init__(self) -> None:
        self.error: str | None = None
        self.may_pass = False
        self.secrets: list[tuple[str, str]] = []
        # Its cgroup's folder, and the one process group in there that is not the job's.
        self.scope: tuple[str, int] | None = None
        self.own_usage: tuple[float, int] | None = None
        # Told only for a job that is to run elsewhere.
        self.env: dict[str, str] | None = None
        self._unread = bytearray()

    def take(self, received: bytes) -> None:
        self._unread += received
        if b"\n" in received:
            *lines, self._unread = self._unread.split(b"\n")
            for line in lines:
                facts: dict[str, Any] = marshal.loads(bytes.fromhex(line.decode()))
                self.secrets += facts.pop("secrets", ())
                vars(self).update(facts)

    def groups_in_scope(self) -> set[int]:
        """These include any that has left the job's session."""
        groups = set()
        for pid in self._of_scope("cgroup.procs"):
            with best_effort:
                groups.add(os.getpgid(int(pid)))
        # A process of another namespace is listed as 0, which would mean this one.
        return groups - {self.scope[1], os.getpgrp()} if self.scope else groups

    def met_memory_max(self) -> bool:
        words = self._of_scope("memory.events")
        return b"oom_kill" in words and words[words.index(b"oom_kill") + 1] != b"0"

    def _of_scope(self, name: str) -> list[bytes]:
        if self.scope:
            with best_effort, open(f"{self.scope[0]}/{name}", "rb") as file:
                return file.read().split()
        return []
