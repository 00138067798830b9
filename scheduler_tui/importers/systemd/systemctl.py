"""Calls to a running systemd: the system's, or a user's."""

import json
import os
import pwd
import subprocess
from contextlib import suppress
from datetime import UTC, datetime

from scheduler_tui.errors import SchedulerError
from scheduler_tui.frozen import frozen

_SECONDS = 60
# The started timers, each with its next run, random delay included, if it has one.
Started = dict[str, datetime | None]


@frozen
class Systemctl:
    user: str | None = None

    def start(self, *arguments: str) -> "subprocess.Popen[str]":
        whose = ["--user"] if self.user else []
        if self.user and self.uid != os.geteuid():
            whose.append(f"--machine={self.user}@.host")
        # A job has no login, and so is not told where its user's systemd listens.
        env = {"XDG_RUNTIME_DIR": f"/run/user/{os.geteuid()}", **os.environ}
        try:
            return subprocess.Popen(
                ["systemctl", *whose, "--no-ask-password", *arguments],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                env=env,
                errors="replace",
            )
        except OSError as error:
            raise SchedulerError(f"cannot run systemctl: {error.strerror}") from None

    def __call__(self, *arguments: str) -> str:
        with self.start(*arguments) as process:
            try:
                printed, complaint = process.communicate(timeout=_SECONDS)
            except subprocess.TimeoutExpired:
                process.kill()
                complaint = f"no answer in {_SECONDS}s"
        if process.returncode:
            raise SchedulerError(f"systemctl {arguments[0]} failed: {complaint.strip()}")
        return printed

    @property
    def uid(self) -> int:
        try:
            return pwd.getpwnam(self.user or "root").pw_uid
        except KeyError:
            raise SchedulerError(f"there is no user {self.user}") from None

    def show(self, unit: str, *properties: str) -> dict[str, str]:
        lines = self("show", f"--property={','.join(properties)}", "--", unit).splitlines()
        return {key: value for key, _, value in (line.partition("=") for line in lines)}

    def next_elapse(self, timer: str) -> datetime | None:
        with suppress(SchedulerError):
            return (started_timers(self("list-timers", "--output=json")) or {}).get(timer)
        return None


def started_timers(answer: str | bytes) -> Started | None:
    """From `list-timers --output=json`. None where systemd is too old, and prints a table."""
    with suppress(ValueError, TypeError, KeyError, OverflowError):
        micros = {each["unit"]: each["next"] for each in json.loads(answer)}
        return {
            unit: datetime.fromtimestamp(at // 10**6, UTC) if at else None
            for unit, at in micros.items()
        }
    return None
