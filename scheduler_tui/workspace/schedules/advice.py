"""Warnings about settings that are valid, but probably not what was meant."""

import os
import re
import shlex
import shutil
import sysconfig
from contextlib import suppress
from datetime import datetime

from scheduler_tui.keeper.masking.names import SHORTEST
from scheduler_tui.model.commands.lookalikes import lookalike_advice
from scheduler_tui.model.commands.script import interpreter_of, script_of
from scheduler_tui.model.fields.file_entries import split_source
from scheduler_tui.model.fields.via import shares_files
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.model.spec import JobSettings, Spec
from scheduler_tui.timing.text.advice import advise
from scheduler_tui.timing.text.phrases import listed
from scheduler_tui.workspace.loops import jobs_run_elsewhere
from scheduler_tui.workspace.reports.listings import typical_duration
from scheduler_tui.workspace.schedules.globs import glob_advice
from scheduler_tui.workspace.schedules.limit_advice import limit_advice
from scheduler_tui.workspace.spool import host_name
from scheduler_tui.workspace.team.hosts import is_left_out
from scheduler_tui.workspace.workspace import Workspace

SHELL_WORDS = frozenset(
    re.findall(
        r"\S+",
        ". : alias case cd command echo eval exec exit export false for function if kill printf"
        " pwd read set source test time trap true type ulimit umask unset until wait while",
    )
)
# Jobs call it to book reminders, most often after their real work.
_CALLS_SCHEDULER = re.compile(r"(?:[;&|(`\n]|\b(?:then|else|do|exec) ) {0,40}scheduler\s")


def advice_for(ws: Workspace, spec: Spec, schedule: Schedule | None = None) -> list[str]:
    return [*when_advice(ws, spec, ws.now(), schedule), *work_advice(ws, spec)]


def name_advice(ws: Workspace, schedule: Schedule) -> list[str]:
    """For a new name: whose bare name stops working, and whose full name it is hidden by."""
    table, name, full = ws.store.schedules, schedule.name, str(schedule.full_name)
    advice = []
    if schedule.qualifier and len(namesakes := table.live_named(name)) == 2:
        refs = listed([each.ref for each in namesakes], "or")
        advice.append(f"Two environments now have {name}, so scripts must say {refs}.")
    if hiding := table.live_named(full):
        advice.append(f"{full} is also the name of schedule {hiding[0].id}; rename that one.")
    return advice


def source_advice(schedule: Schedule | None) -> list[str]:
    """For a person who edits a schedule that a file holds."""
    path, _ = split_source(schedule.source if schedule else None)
    return [f"It comes from {path}; the next apply undoes edits made only here."] if path else []


def when_advice(
    ws: Workspace, spec: Spec, now: datetime, schedule: Schedule | None = None
) -> list[str]:
    if pattern := spec.when.on_file:
        is_new = not (schedule and (schedule.last_arrival or schedule.triggered_at))
        return glob_advice(pattern, is_new=is_new) if spec.job.host in (None, host_name()) else []
    return advise(spec.when, now, typical_duration(ws, schedule.id) if schedule else None)


def work_advice(ws: Workspace, spec: Spec) -> list[str]:
    """All that is about what runs, and not when."""
    advice = [*command_advice(spec.command or "", spec.job.shell), *job_advice(ws, spec)]
    return advice + environment_advice(ws, spec.env)


def environment_advice(ws: Workspace, environment: str) -> list[str]:
    words = f"No host takes the work of {environment} now; its runs will wait for one."
    return [words] if is_left_out(ws, environment) else []


def command_advice(command: str, shell: str = JobSettings.shell) -> list[str]:
    """What may be misread in its text. The job starts all the same."""
    advice = lookalike_advice(command)
    if script := script_of(command):
        line, _, body = script.partition("\n")
        if not body.strip():
            advice.append("The command has only a #! line; put the script on the lines after it.")
        elif shell != JobSettings.shell and os.path.basename(shell) not in re.split(r"[/\s]", line):
            advice.append(f"The shell {shell} runs it, whatever its #! line says; unset the shell.")
    return advice


def job_advice(ws: Workspace, spec: Spec) -> list[str]:
    """What would keep the job from starting, as far as this machine can tell."""
    job = spec.job
    advice = limit_advice(ws, spec)
    if job.host:
        return advice + _host_advice(ws, job.host)
    for name in job.secret:
        if name in job.var and len(job.var[name].strip()) < SHORTEST:
            advice.append(f"The secret {name} is under {SHORTEST} characters, so it is not masked.")
    missing = _missing_here(spec)
    return advice if missing and jobs_run_elsewhere(ws) else advice + missing


def _missing_here(spec: Spec) -> list[str]:
    job, advice = spec.job, []
    if (tool := _first_word(job.env_command or "")) and not _is_found(tool, spec):
        advice.append(_not_found(tool))
    if job.env_file and not os.path.exists(job.env_file):
        advice.append(f"The env file {job.env_file} does not exist; make it before the first run.")
    if not shares_files(job.via):
        return advice
    if job.cwd and not os.path.isdir(job.cwd):
        advice.append(f"The folder {job.cwd} does not exist; make it, or choose another.")
    if job.via:
        return advice
    if not _is_found(job.shell, spec):
        advice.append(f"The shell {job.shell} does not exist; give its full path.")
    command = spec.command or ""
    own = "scheduler" if _CALLS_SCHEDULER.search(command) and "PATH=" not in command else None
    interpreter = interpreter_of(command, job.shell)
    programs = _started_by(interpreter) if interpreter else [_first_word(command)]
    for program in dict.fromkeys(filter(None, (*programs, own))):
        if not _is_found(program, spec):
            advice.append(_not_found(program))
    return advice


def _host_advice(ws: Workspace, wanted: str) -> list[str]:
    hosts = [host for host in ws.store.hosts.all() if not host.retired_at]
    if wanted == host_name() or any(wanted in (host.name, *host.labels) for host in hosts):
        return []
    return [f"No host is named or labelled {wanted}; its runs will wait for one."]


def _not_found(program: str) -> str:
    if "/" in program:
        return f"{program} is not a program; install it, or give its full path."
    words = f"{program} is not on the job's PATH"
    found = shutil.which(program) or shutil.which(program, path=sysconfig.get_path("scripts"))
    if found:
        return f"{words}; call it as {found}, or add that folder to the schedule's path."
    return f"{words}; install it, or give its full path."


def _started_by(interpreter: list[str]) -> list[str | None]:
    program, *rest = interpreter
    finds_it = os.path.basename(program) == "env" and rest and re.fullmatch(r"\w[\w.+-]*", rest[0])
    return [program, rest[0] if finds_it else None]


def _first_word(command: str) -> str | None:
    """The program that the command starts with, where that can be told without running it."""
    words = shlex.shlex(command[:4096], posix=True, punctuation_chars=True)
    words.whitespace_split = True
    with suppress(ValueError):
        for word in words:
            if word.startswith("PATH="):
                return None
            if not re.match(r"\w+=", word):
                plain = re.fullmatch(r"[\w./+-]+", word) and word not in SHELL_WORDS
                return word if plain and words.get_token() not in ("(", "()") else None
    return None


def _is_found(program: str, spec: Spec) -> bool:
    folders = [""] if "/" in program else spec.job.var.get("PATH", spec.job.path).split(":")
    paths = (os.path.join(spec.job.cwd or "/", folder, program) for folder in folders)
    return any(os.path.isfile(path) and os.access(path, os.X_OK) for path in paths)
