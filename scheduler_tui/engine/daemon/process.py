"""The daemon: running it, starting one that outlives the login, and stopping it."""

import os
import signal
import sys
from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress
from typing import NamedTuple

from scheduler_tui.engine.children import SCHEDULER, eventually, start_apart
from scheduler_tui.engine.daemon.log import Log
from scheduler_tui.engine.daemon.options import Options, remember
from scheduler_tui.engine.daemon.program import ProgramMonitor
from scheduler_tui.engine.daemon.runner import Runner
from scheduler_tui.engine.monitoring.run_log import RunLog
from scheduler_tui.engine.peers import require_may_serve
from scheduler_tui.engine.ping import PING_VARIABLE
from scheduler_tui.engine.service import systemd
from scheduler_tui.errors import (
    Conflict,
    ProgramReplaced,
    SchedulerError,
    StoreBusy,
    StoreTooNew,
    StoreUnavailable,
)
from scheduler_tui.timing.text.phrases import counted
from scheduler_tui.workspace.loops import is_running, running_loops
from scheduler_tui.workspace.spool import (
    RESTART_DAEMON,
    STOP_DAEMON,
    HostFolder,
    host_name,
    write_file,
)
from scheduler_tui.workspace.workspace import Workspace

_PATIENCE = 60.0


class Manner(NamedTuple):
    """How one daemon logs and stops. The next does not remember it."""

    # Seconds that jobs get at a stop, before they are ended. With None they go on.
    grace: float | None = None
    log_output: bool = False
    log_json: bool = False
    starts_a_container: bool = False


def run_daemon(ws: Workspace, options: Options, manner: Manner, notes: Sequence[str] = ()) -> None:
    """Until it is stopped. For a restart it raises `ProgramReplaced` or `StoreTooNew`."""
    host = options.name

    def tell_of(trouble: str | None) -> None:
        # A loop that is leaving also ends its trouble, but not by working.
        if trouble or runner.is_leading:
            say(trouble or "working again")

    def check_start() -> None:
        if isinstance(runner.trouble, Conflict):
            raise runner.trouble
        # Once it has signed, others take it to be running, so it has to live through trouble.
        may_last = runner.loop.heartbeat.has_signed or isinstance(runner.trouble, StoreBusy)
        if runner.trouble and not may_last:
            raise StoreUnavailable(f"the daemon cannot start: {runner.trouble}")
        say(f"the daemon is running on {host}, as process {os.getpid()}, for {ws.store.location}")
        systemd.tell_ready()

    def stop(number: int, frame: object) -> None:
        runner.is_hurried = runner.is_stopping() and number != signal.SIGHUP
        runner.stop()

    def time_for_jobs() -> float | None:
        seconds = 0.0 if manner.grace is None and systemd.is_shutting_down() else manner.grace
        if seconds is None:
            return None
        with suppress(OSError):
            write_file(folder.grace, str(seconds).encode())
        if running := len(runner.loop.running):
            wait = f"waiting up to {seconds:g}s for" if seconds else "ending"
            say(f"shutting down: {wait} {counted(running, 'job')}")
        return seconds

    def before_step() -> None:
        systemd.tell_alive()
        if runner.is_asked_to_restart and not runner.is_stopping():
            say(words := "restarting, as asked; running jobs go on")
            raise ProgramReplaced(words)
        if program.is_replaced():
            say(words := "the program has changed; restarting into the installed one")
            raise ProgramReplaced(words)

    folder = prepare_host(ws, host)
    # A probe of the lock can hold it for a moment.
    if not eventually(folder.daemon_lock.acquire, 0.5):
        raise _already_running(host)
    with ExitStack() as stack:
        stack.callback(folder.daemon_lock.release)
        # Python leaves it None if it was closed.
        stream = sys.__stderr__ or stack.enter_context(open(os.devnull, "w"))
        log = Log(stream.fileno(), ws.clock, folder.dropped, as_json=manner.log_json)
        say = stack.enter_context(closing(log)).say
        for note in notes:
            say(note)
        remember(ws.spool, options)
        with suppress(OSError):
            folder.grace.unlink()
        runner = Runner(ws, host, "daemon", options.labels, tell_of)
        program = ProgramMonitor(say, runner.is_stopping)
        runner.before_step, runner.time_for_jobs = before_step, time_for_jobs
        runner.loop.run_log = RunLog(ws, say, with_output=manner.log_output)
        runner.loop.say = say
        runner.loop.heartbeat.container_start = ws.now() if manner.starts_a_container else None
        runner.maintenance.log = log.inlet
        runner.maintenance.ping_url, runner.maintenance.on_failure = options.ping, say
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            # `nohup` ignores HUP on purpose.
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, stop)
        # An app's loop steps back when it sees the daemon's lock.
        folder.wake()
        try:
            runner.serve(check_start)
        except StoreTooNew:
            say("the store has been upgraded; restarting into the installed program")
            raise
        runner.maintenance.see_messages_off()
        say("the daemon has stopped" + ("" if runner.has_seen_jobs_out else "; running jobs go on"))


def start_detached(ws: Workspace, options: Options, arguments: Sequence[str] = ()) -> int:
    """Returns its process id once it runs the loop. `arguments` are more flags of `daemon`."""
    host = options.name
    folder = prepare_host(ws, host)
    if folder.daemon_lock.is_held():
        raise _already_running(host)
    with folder.log.open("ab") as log:
        logged = log.tell()
        argv = [*SCHEDULER, "daemon", "--forget", *options.flags, *arguments]
        variables = ws.reach | {PING_VARIABLE: options.ping or ""}
        process = start_apart(argv, variables, stdout=log, stderr=log)

    def is_up() -> bool:
        row = ws.store.hosts.named(host)
        return row is not None and row.pid == process.pid and is_running(ws, row)

    if eventually(lambda: process.poll() is not None or is_up(), _PATIENCE) and is_up():
        return process.pid
    said = folder.log.read_bytes()[logged:].decode(errors="replace").strip().splitlines()
    silence = f"it wrote nothing to {folder.log}; is the disk full?"
    cause = said[-1].removeprefix("Error: ") if said else silence
    failure = SchedulerError(f"the daemon did not start: {cause}")
    failure.exit_code = max(1, process.returncode or 1)
    raise failure


def restart_daemon(ws: Workspace, options: Options) -> int:
    """Returns its process id, which stays: a service manager or a container sees no end."""
    folder = prepare_host(ws, options.name)
    earlier = ws.store.hosts.named(options.name)

    def new_pid() -> int | None:
        row = ws.store.hosts.named(options.name)
        is_new = row and not (earlier and row.started_at == earlier.started_at)
        return row.pid if row and is_new and row.mode == "daemon" and is_running(ws, row) else None

    remember(ws.spool, options)
    folder.wake(RESTART_DAEMON)
    if eventually(lambda: new_pid() is not None, _PATIENCE) and (pid := new_pid()):
        return pid
    raise SchedulerError(f"the daemon on {options.name} has not come back; see its log")


def daemon_comes_up(ws: Workspace, host: str, seconds: float) -> bool:
    """For one that a service manager is starting."""
    return eventually(
        lambda: any(loop.name == host and loop.mode == "daemon" for loop in running_loops(ws)),
        seconds,
    )


def stop_daemon(ws: Workspace, host: str) -> bool:
    return stop_daemon_in(ws.spool.host(ws.spool.machine_daemon() if host == host_name() else host))


def stop_daemon_in(folder: HostFolder) -> bool:
    """Returns whether there was one. It is asked, not signalled: a process id can be reused."""

    def has_stopped() -> bool:
        folder.wake(STOP_DAEMON)
        return not folder.daemon_lock.is_held()

    if not folder.daemon_lock.is_held():
        return False
    if not (
        eventually(has_stopped, _PATIENCE) or eventually(has_stopped, folder.grace_seconds() or 0)
    ):
        raise SchedulerError(f"the daemon on {folder.path.name} does not answer; see {folder.log}")
    return True


def prepare_host(ws: Workspace, host: str) -> HostFolder:
    """Refuses whatever would keep a daemon from starting there."""
    if sealed := ws.store.info().sealed:
        raise Conflict(sealed, field="store")
    require_may_serve(ws)
    return ws.spool.prepare(host)


def _already_running(host: str) -> Conflict:
    stop = "scheduler daemon --stop" + ("" if host == host_name() else f" --host {host}")
    return Conflict(f"a daemon is already running on {host}; `{stop}` ends it")
