"""`daemon`."""

import os
import time
from collections.abc import Sequence
from contextlib import closing
from typing import Any

from scheduler_tui.cli.arguments import read_labels
from scheduler_tui.cli.call import Call
from scheduler_tui.cli.command import command
from scheduler_tui.cli.flags import REPORT, Flag
from scheduler_tui.cli.output import text
from scheduler_tui.cli.workspace import find_spool
from scheduler_tui.engine.children import SCHEDULER
from scheduler_tui.engine.daemon.first_process import leave_a_reaper_behind
from scheduler_tui.engine.daemon.options import Options, recall, remembered, running_host
from scheduler_tui.engine.daemon.process import (
    Manner,
    restart_daemon,
    run_daemon,
    start_detached,
    stop_daemon_in,
)
from scheduler_tui.engine.ping import PING_VARIABLE, read_ping
from scheduler_tui.engine.service.files import SERVICE_VARIABLE
from scheduler_tui.engine.service.systemd import tell_restarting
from scheduler_tui.errors import (
    BadInput,
    ProgramReplaced,
    SchedulerError,
    StoreBusy,
    StoreTooNew,
    StoreTooOld,
)
from scheduler_tui.timing.durations import parse_duration
from scheduler_tui.workspace.spool import HostFolder, host_name
from scheduler_tui.workspace.workspace import Workspace
from storage.sqlite.connection import SqliteDatabase

OPTIONS = (
    Flag("host", "NAME", "The loop's host name (default: as last time, or this machine's)."),
    Flag("label", "LABEL", "Also take runs aimed at this label. Repeatable.", "many"),
    Flag("ping", "URL", "Request this URL every minute while the loop is healthy."),
    Flag("forget", None, "Do not use the last daemon's host, labels and ping."),
)
_ACTIONS = (
    Flag("detach", None, "Run in the background, beyond this login."),
    Flag("stop", None, "Stop this host's daemon."),
    Flag("restart", None, "Restart this host's daemon, or start one in the background."),
)
_CONTAINER = "In a container"
_MANNER = (
    Flag("apply", "PATH", "First apply this file or folder, with --prune.", section=_CONTAINER),
    Flag("crontab", "FILE", "Run the jobs of this crontab.", section=_CONTAINER),
    Flag(
        "grace",
        "DURATION",
        "When stopped, wait this long for jobs, then end them (as PID 1: 25s).",
        section=_CONTAINER,
    ),
    Flag("drain", "DURATION", "Another name for --grace.", section=_CONTAINER),
    Flag("log_output", None, "Copy jobs' output into the daemon's log.", section=_CONTAINER),
    Flag("log_format", "FORMAT", "Of the daemon's log: text or json.", section=_CONTAINER),
)
_GRACE = "25s"
_RESTARTED = "SCHEDULER_RESTARTED"


@command(
    "daemon",
    OPTIONS,
    _ACTIONS,
    _MANNER,
    REPORT,
    everyday=["--detach", "--stop", "--restart", "--host", "--label", "--ping"],
    hidden=["--drain"],
    examples=[
        "scheduler daemon --detach",
        "scheduler daemon --host web-1 --label gpu",
        "scheduler daemon --crontab /config/crontab --log-output",
        "scheduler daemon --stop",
    ],
)
def daemon(call: Call) -> None:
    """Run the loop that starts jobs, in the foreground unless detached.

    Jobs that are running outlive it, and the next loop records how they ended. It remembers the
    last daemon's host, labels and ping.
    """
    action, *others = [*call.given(_ACTIONS)] or [""]
    given, more = given_options(call), call.given(_MANNER)
    if action in ("stop", "restart"):
        others += more
    if others:
        raise BadInput(f"cannot go with --{action}; give only one of them", field=others[0])
    for name in more.keys() & {"apply", "crontab"}:
        more[name] = os.path.abspath(more[name])
    _read_manner(more)
    if action == "stop":
        _stop(call, given.host)
    elif action:
        _start_or_restart(call, given, more, may_restart=action == "restart")
    else:
        if is_first := os.getpid() == 1:
            more.setdefault(_grace_flag(more), _GRACE)
            leave_a_reaper_behind()
        _run(call, given, more, is_first)


def given_options(call: Call) -> Options:
    given = call.given(OPTIONS)
    host = host_name(given["host"]) if "host" in given else None
    return Options(host, read_labels(given.get("label")), read_ping(given.get("ping")))


def with_remembered(call: Call, given: Options) -> Options:
    """A service's file says all that its daemon is to have."""
    if "forget" in call.given(OPTIONS) or SERVICE_VARIABLE in os.environ:
        return given
    return recall(call.ws.spool, given)


def remembered_words(given: Options, options: Options) -> list[str]:
    flags = Options(
        None if given.host else options.host, () if given.labels else options.labels
    ).flags
    flags += ["--ping"] if options.ping and not given.ping else []
    return [f"As last time: {' '.join(flags)}; --forget leaves that out."] if flags else []


def _grace_flag(more: dict[str, Any]) -> str:
    if "drain" in more and "grace" in more:
        raise BadInput("is another name for --grace; give only one of them", field="drain")
    return "drain" if "drain" in more else "grace"


def _read_manner(more: dict[str, Any]) -> Manner:
    log_format, flag = more.get("log_format", "text").strip().lower(), _grace_flag(more)
    if log_format not in ("text", "json"):
        raise BadInput("use text or json", field="log_format")
    if (grace := more.get(flag)) is not None:
        grace = f"{grace.strip()}s" if grace.strip().isdecimal() else grace
        grace = 0.0 if grace == "0s" else parse_duration(grace, flag).total_seconds()
    return Manner(grace, "log_output" in more, log_format == "json")


def _flags(more: dict[str, Any]) -> list[str]:
    names = {f"--{name.replace('_', '-')}": value for name, value in more.items()}
    return [name if value is True else f"{name}={value}" for name, value in names.items()]


def _stop(call: Call, host: str | None) -> None:
    spool = find_spool(call.store_name)
    name = host or running_host(spool)
    folder = spool.host(name)
    stopped = stop_daemon_in(folder)
    jobs = "running jobs go on" if folder.grace_seconds() is None else "its jobs have ended"
    words = f"has stopped; {jobs}" if stopped else "was not running"
    call.report({"host": name, "stopped": stopped}, f"The daemon on {name} {words}.")
    if not stopped:
        _point_to_other_daemons(folder)


def _start_or_restart(call: Call, given: Options, more: dict[str, Any], may_restart: bool) -> None:
    ws = call.ws
    name = given.host or (running_host(ws.spool) if may_restart else ws.spool.machine_daemon())
    is_running = ws.spool.host(name).daemon_lock.is_held()
    given = given._replace(host=name) if is_running else given
    options = with_remembered(call, given)
    if is_running and may_restart:
        pid, log = restart_daemon(ws, options), None
        words = f"The daemon on {name} has restarted, as process {pid}; running jobs go on."
    else:
        pid, log = start_detached(ws, options, _flags(more)), str(ws.spool.host(options.name).log)
        words = f"The daemon is running on {options.name}, as process {pid}.\nIts log is {log}"
    call.report({"host": options.name, "pid": pid, "log": log}, words)
    for note in remembered_words(given, options):
        text.note(note)
    if may_restart and (given.labels or given.ping):
        from scheduler_tui.engine.service.install import installed_service

        if installed_service(ws):
            text.warn("the service goes back to its own options, unless you install it again.")


def _run(call: Call, given: Options, more: dict[str, Any], is_first: bool) -> None:
    SqliteDatabase.spares_memory = True
    spool = _once_migrated(call).spool
    options = with_remembered(call, given)
    notes = [*remembered_words(given, options), *_follow_files(call.ws, more)]
    with closing(call.ws.open_another()) as ws:
        call.close()
        if not options.host and (former := spool.machine_daemon()) != options.name:
            notes.append(f"a daemon already runs here, under the machine's former name {former}.")
        try:
            run_daemon(ws, options, _read_manner(more)._replace(starts_a_container=is_first), notes)
        except (ProgramReplaced, StoreTooNew):
            _restart(ws, options, _flags(more))


def _follow_files(ws: Workspace, more: dict[str, Any]) -> list[str]:
    """Returns notes for the log."""
    notes: list[str] = []
    try:
        if file := more.get("apply"):
            from scheduler_tui.formats.files.file_set import read_files
            from scheduler_tui.workspace.files.apply import apply_files

            done = apply_files(ws, files := read_files([file]), prune=True, skip_past=True)
            notes += [files.passed_over_words()] if files.passed_over else []
            counts = f"{len(done.created)} created, {len(done.changed)} changed"
            notes += [*done.notes, f"applied {file}: {counts}, {len(done.pruned)} pruned"]
        if file := more.get("crontab"):
            from scheduler_tui.importers.crontab.mounted import follow_crontab

            names = [each.spec.name for each in follow_crontab(ws, file).candidates]
            notes.append(f"the jobs of {file} are: {', '.join(names) or 'none'}")
    except SchedulerError as error:
        # To exit would end a container, and the jobs that are running in it.
        if _RESTARTED not in os.environ:
            raise
        notes.append(f"the schedules stay as they were: {error}")
    return notes


def _once_migrated(call: Call) -> Workspace:
    """A daemon that an upgrade has restarted must outlast somebody else's migration."""
    said = None
    while True:
        try:
            return call.ws
        except (StoreTooOld, StoreBusy) as error:
            if said != (said := error.message):
                text.warn(f"waiting for the store to be migrated: {said}")
            time.sleep(1)


def _point_to_other_daemons(folder: HostFolder) -> None:
    """Names daemons that run under another --host, which would otherwise seem to be down."""
    for path in sorted(folder.path.parent.glob("*")):
        if HostFolder(path).daemon_lock.is_held():
            stop = f"scheduler daemon --stop --host {path.name}"
            text.warn(f"a daemon runs here as {path.name}; `{stop}` ends it.")


def _restart(ws: Workspace, options: Options, arguments: Sequence[str]) -> None:
    """If the installed program is too old as well, it cannot open the store, and so exits."""
    tell_restarting()
    # `--restart` may have left other labels, or another ping.
    options = remembered(ws.spool, options.name) or options._replace(host=options.name)
    program = [*SCHEDULER, "daemon", "--forget", *options.flags, *arguments]
    variables = {PING_VARIABLE: options.ping or "", _RESTARTED: "1"}
    os.execve(program[0], program, os.environ | ws.reach | variables)
