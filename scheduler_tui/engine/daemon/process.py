"""The daemon: running it, starting one that outlives the login, and stopping it."""

import os
import signal
import sys
from collections.abc import Sequence
from contextlib import ExitStack, closing

from scheduler_tui.engine.children import SCHEDULER, eventually, start_apart
from scheduler_tui.engine.daemon.log import Log
from scheduler_tui.engine.daemon.program import ProgramMonitor
from scheduler_tui.engine.daemon.runner import Runner
from scheduler_tui.engine.peers import require_may_serve
from scheduler_tui.engine.ping import PING_VARIABLE
from scheduler_tui.errors import (
    Conflict,
    ProgramReplaced,
    SchedulerError,
    StoreBusy,
    StoreTooNew,
    StoreUnavailable,
)
from scheduler_tui.workspace.loops import is_running, running_loops
from scheduler_tui.workspace.spool import STOP_DAEMON, HostFolder, host_name
from scheduler_tui.workspace.workspace import Workspace

_PATIENCE = 60.0


def run_daemon(
    ws: Workspace, host: str, labels: tuple[str, ...] = (), ping: str | None = None
) -> None:
    """Until it is stopped. After an upgrade it raises `ProgramReplaced` or `StoreTooNew`."""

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

    def check_program() -> None:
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
        log = stack.enter_context(closing(Log(stream.fileno(), ws.clock, folder.dropped)))
        say = log.say
        runner = Runner(ws, host, "daemon", labels, tell_of)
        program = ProgramMonitor(say, runner.is_stopping)
        runner.before_step = check_program
        runner.loop.say = say
        runner.maintenance.log = log.inlet
        runner.maintenance.ping_url, runner.maintenance.on_failure = ping, say
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            # `nohup` ignores HUP on purpose.
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, lambda number, frame: runner.stop())
        # An app's loop steps back when it sees the daemon's lock.
        folder.wake()
        try:
            runner.serve(check_start)
        except StoreTooNew:
            say("the store has been upgraded; restarting into the installed program")
            raise
        runner.maintenance.see_messages_off()
        say("the daemon has stopped; running jobs go on")


def start_detached(
    ws: Workspace, host: str, arguments: Sequence[str] = (), ping: str | None = None
) -> int:
    """Returns its process id once it runs the loop. `arguments` are more flags of `daemon`."""
    folder = prepare_host(ws, host)
    if folder.daemon_lock.is_held():
        raise _already_running(host)
    with folder.log.open("ab") as log:
        logged = log.tell()
        argv = [*SCHEDULER, "daemon", "--host", host, *arguments]
        variables = ws.reach | ({PING_VARIABLE: ping} if ping else {})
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
    if not eventually(has_stopped, _PATIENCE):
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
