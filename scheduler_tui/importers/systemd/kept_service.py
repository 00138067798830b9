"""Runs a unit as a job: starts it, prints its journal, and ends as it does."""

import signal
import subprocess
import sys
import time
from contextlib import suppress
from itertools import count

from scheduler_tui.errors import SchedulerError
from scheduler_tui.importers.systemd.systemctl import Systemctl

_FACTS = ("ActiveState", "SubState", "Result", "ExecMainStatus", "ConditionResult", "Job")
_CURSOR = b"-- cursor: "
_LONGEST_PAUSE = 5.0
_TRIES = 12


class _StoppedError(Exception):
    pass


def run_unit(unit: str, systemctl: Systemctl) -> int:
    journal = _Journal(unit, systemctl)
    endings = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)

    def stop(number: int, _: object) -> None:
        for each in endings:
            signal.signal(each, signal.SIG_IGN)
        raise _StoppedError(number)

    try:
        for each in endings:
            signal.signal(each, stop)
        return _start_and_wait(unit, systemctl, journal)
    except _StoppedError as stopped:
        # If this process is killed meanwhile, systemd still goes through with it.
        systemctl("stop", "--", unit)
        return 128 + int(stopped.args[0])
    finally:
        journal.print_rest()


def _start_and_wait(unit: str, systemctl: Systemctl, journal: "_Journal") -> int:
    """`start --wait` would wait for ever on a unit that stays active, as a target does."""
    pauses = (min(0.2 * turn, _LONGEST_PAUSE) for turn in count(1))
    starting = systemctl.start("start", "--", unit)
    while True:
        try:
            _, complaint = starting.communicate(timeout=next(pauses))
            break
        except subprocess.TimeoutExpired:
            journal.print_new()
    refused = starting.returncode != 0
    if refused:
        print(complaint, end="", file=sys.stderr, flush=True)
    while _is_busy(unit, facts := _facts(unit, systemctl, patient=not refused)):
        # With Restart=, a later try decides.
        refused = False
        journal.print_new()
        time.sleep(next(pauses))
    # A unit whose conditions are not met keeps the result of an earlier run.
    is_skipped = facts.get("ConditionResult") == "no"
    if not refused and (is_skipped or facts.get("ActiveState") != "failed"):
        return 0
    status = int(facts.get("ExecMainStatus") or 0)
    return status if status and facts.get("Result") == "exit-code" else 1


def _facts(unit: str, systemctl: Systemctl, *, patient: bool) -> dict[str, str]:
    """While it is upgraded, perhaps by this very unit, systemd does not answer."""
    for _ in range(_TRIES * patient):
        with suppress(SchedulerError):
            return systemctl.show(unit, *_FACTS)
        time.sleep(_LONGEST_PAUSE)
    return systemctl.show(unit, *_FACTS)


def _is_busy(unit: str, facts: dict[str, str]) -> bool:
    if facts.get("Job"):
        return True
    if facts.get("ActiveState") == "active":
        return unit.endswith(".service") and facts.get("SubState") != "exited"
    return facts.get("ActiveState") in ("activating", "deactivating", "reloading")


class _Journal:
    def __init__(self, unit: str, systemctl: Systemctl) -> None:
        self._matches = [f"--unit={unit}"]
        if systemctl.user:
            # `--user-unit` would match only the caller's own.
            own = f"_UID={systemctl.uid}"
            self._matches = [f"_SYSTEMD_USER_UNIT={unit}", own, "+", f"USER_UNIT={unit}", own]
        self._place = f"--since=@{time.time():.6f}"
        self._complaint = b""

    def print_new(self) -> None:
        flags = ["--quiet", "--no-pager", "--all", "--output=cat", "--show-cursor", self._place]
        try:
            with subprocess.Popen(
                ["journalctl", *flags, *self._matches],
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
            ) as reader:
                self._copy(reader)
        except OSError as error:
            self._complaint = f"cannot run journalctl: {error.strerror}\n".encode()

    def _copy(self, reader: "subprocess.Popen[bytes]") -> None:
        last = b""
        for line in reader.stdout or ():
            sys.stdout.buffer.write(last)
            last = line
        if reader.wait():
            self._complaint = last
        elif last.startswith(_CURSOR):
            self._place = f"--after-cursor={last.removeprefix(_CURSOR).decode().strip()}"
        else:
            sys.stdout.buffer.write(last)
        sys.stdout.buffer.flush()

    def print_rest(self) -> None:
        # Only root may wait for the journal to catch up.
        with suppress(OSError, subprocess.TimeoutExpired):
            if subprocess.run(["journalctl", "--sync"], capture_output=True, timeout=5).returncode:
                time.sleep(0.5)
        self.print_new()
        sys.stdout.buffer.write(self._complaint)
        sys.stdout.buffer.flush()
