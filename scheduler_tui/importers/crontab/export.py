"""Schedules as a crontab, naming all that a crontab cannot express."""

import os
import pwd
import re
import shlex
from collections import defaultdict
from contextlib import suppress

from scheduler_tui.errors import BadInput
from scheduler_tui.formats.files.export import Exported, secrets_notes
from scheduler_tui.importers.crontab.dialects import BUSYBOX, CRON_SHELL, Dialect, find_dialect
from scheduler_tui.importers.crontab.exported_times import time_fields
from scheduler_tui.importers.crontab.lines import (
    MOST_JOBS,
    content_of,
    join_input,
    parse_crontab,
    split_input,
)
from scheduler_tui.model.alerts.rule import FAILURE_KINDS, RESULT_KINDS, Rule
from scheduler_tui.model.fields.spec_fields import FIELD_NAMES, to_fields
from scheduler_tui.model.fields.table import FIELDS
from scheduler_tui.model.schedule import Schedule, ScheduleFilter
from scheduler_tui.model.spec import Spec
from scheduler_tui.timing.text.phrases import listed
from scheduler_tui.timing.zones import system_zone
from scheduler_tui.workspace.reports.listings import Lister
from scheduler_tui.workspace.reports.selections import all_rules, select_schedules
from scheduler_tui.workspace.workspace import Workspace

_BINDING = tuple(name for name, field in FIELDS.items() if field.binding)
# A line says these, or they are judged one by one below. Any other field is named as lost.
_HANDLED = (
    *("name", "description", "command", "flow", "pin", "start_step", "missed", "overlap"),
    *(
        "zone",
        "at",
        "cron",
        "calendar",
        "every",
        "anchor",
        "cwd",
        "shell",
        "path",
        "lang",
        "var",
        "stdin",
        "user",
    ),
)
_LOST_LAST = ("data", "channel", "env", "destructive", "skips")
_LOST = (
    *(name for name in FIELD_NAMES if name not in _BINDING + _HANDLED + _LOST_LAST),
    *_LOST_LAST,
)
# Cron itself acts on these, so a job that only needs to see one gets it in its command.
_CRON_SETTINGS = ("MAILTO", "CRON_TZ", "RANDOM_DELAY", "HOME")
_ALWAYS_SET = ("SHELL", "PATH", "CRON_TZ")
_LONGEST_COMMAND = 998


def export_crontab(ws: Workspace, dialect_name: str | None = None) -> Exported:
    now, zone, lister, dialect = ws.now(), system_zone(), Lister(ws), find_dialect(dialect_name)
    schedules = list(select_schedules(ws, ScheduleFilter(finished=False)).each())
    mail, notes = defaultdict[int, list[Rule]](list), list[str]()
    for rule in all_rules(ws):
        if rule.schedule_id and _is_mailto(rule, dialect, mail[rule.schedule_id]):
            mail[rule.schedule_id].append(rule)
        else:
            notes.append(f"Rule {rule.id} is left out: cron can only mail a job's output.")
    blocks = [f"# {note}\n" for note in notes]
    in_force = {"SHELL": CRON_SHELL, "PATH": dialect.path, "CRON_TZ": zone}
    written = 0
    # A crontab cannot unset a variable, so those with the fewest come first.
    for schedule in sorted(schedules, key=lambda each: len(each.spec.job.var)):
        status, _ = lister.status(schedule)
        spec, rules = schedule.spec, mail[schedule.id]
        times = [] if spec.fault else time_fields(spec.when, now, dialect)
        obstacles = _obstacles(spec, times, dialect) + (
            [] if _runs(status) else [f"it is {status}"]
        )
        lines = []
        if not obstacles:
            wanted, exported = _variables(spec, [rule.target for rule in rules], dialect)
            unwanted = [name for name in in_force if name not in (*wanted, *_ALWAYS_SET)]
            command = _command(spec, unwanted, exported)
            option = "-n " if rules and "succeeded" not in rules[0].kinds else ""
            jobs = _job_lines([f"{each} {option}" for each in times], command, spec, dialect)
            if obstacle := _misreading(jobs, command, dialect):
                obstacles.append(obstacle)
            else:
                lines = [_setting(n, v) for n, v in wanted.items() if in_force.get(n) != v]
                lines = lines if dialect.vixie else [line.replace('""', "") for line in lines]
                in_force |= wanted
                written += len(jobs)
        if obstacles:
            note = f"commented out, since {listed(obstacles)}"
            starts = [f"#{each} " for each in times or ["?"]]
            jobs = _job_lines(starts, _command(spec, [], {}), spec, dialect)
        else:
            lost = _lost(schedule, zone, dialect)
            note = f"cron cannot express {listed(lost)}" if lost else ""
        if note:
            notes.append(f"{schedule.ref}: {note}.")
            lines.append(f"# {note[0].upper()}{note[1:]}.\n")
        blocks.append("".join(f"{line}\n" for line in [*lines, f"# {schedule.ref}", *jobs]))
    if written > MOST_JOBS:
        notes.append(
            f"It has {written:,} jobs, and `import crontab` takes {MOST_JOBS:,} at once."
            " To move schedules to another store, export TOML."
        )
    return Exported("\n".join(blocks), notes + secrets_notes(schedules, []))


def _misreading(jobs: list[str], command: str, dialect: Dialect) -> str | None:
    if any(len(job.encode()) > _LONGEST_COMMAND for job in jobs):
        return "its line is too long for cron"
    if split_input(join_input(command, None, dialect), dialect)[0] != command.strip():
        return f"{dialect.label} cannot express a backslash before a %"
    if dialect is BUSYBOX and "#" in command:
        return "BusyBox would end its command at the #"
    with suppress(BadInput):
        read = parse_crontab(content_of(jobs), dialect=dialect).jobs
        if [job.command for job in read] == [command.strip()] * len(jobs):
            return None
    return "its command would be misread as part of its times"


def _runs(status: str) -> bool:
    return status in ("active", "retrying")


def _is_mailto(rule: Rule, dialect: Dialect, others: list[Rule]) -> bool:
    """One line mails all of its addresses on the same events."""
    ways = [RESULT_KINDS, *([FAILURE_KINDS] if "-n" in dialect.knows else [])]
    on_output = rule.if_output and set(rule.kinds) in map(set, [r.kinds for r in others] or ways)
    mails = dialect.variables != "all"
    return mails and rule.via == "mail" and on_output and not rule.after_failures


def _obstacles(spec: Spec, times: list[str], dialect: Dialect) -> list[str]:
    if spec.fault:
        return [spec.fault]
    fields, job = to_fields(spec), spec.job
    binding = [name for name in _BINDING if name in fields]
    texts = (spec.command or "", job.cwd or "", job.path, job.shell, *job.var.values())
    found = {
        "it runs only once": spec.when.kind == "once",
        "it does not run by the clock": spec.when.kind == "trigger",
        "cron cannot express its times": spec.when.kind not in ("once", "trigger") and not times,
        f"cron has no {listed(binding or ['-'], 'or')}": bool(binding),
        "it runs a flow": spec.flow is not None,
        f"it runs as {job.user}": job.user not in (None, _account()[0]),
        "its command or settings hold a line break": any(re.search("[\r\n]", t) for t in texts),
        "cron cannot express its input": bool(
            re.search(r"\r|\\\n" if dialect.escaped else r"[\s\S]", job.stdin or "")
        ),
        f"{dialect.label} has one shell for all jobs": dialect.variables == "all"
        and job.shell != CRON_SHELL,
    }
    return [words for words, applies in found.items() if applies]


def _lost(schedule: Schedule, zone: str, dialect: Dialect) -> list[str]:
    spec = schedule.spec
    fields = to_fields(spec) | ({"skips": True} if schedule.skips else {})
    found = {
        f"missed = {spec.policy.missed}": spec.policy.missed != "skip",
        f"overlap = {spec.policy.overlap}": spec.policy.overlap
        != ("allow" if dialect.vixie else "skip"),
        **{name: name in fields for name in _LOST},
        "its step, which became the nearest times of day": bool(spec.when.every),
        "that times shared by its lines run once": len(spec.when.cron + spec.when.calendar) > 1,
        f"the zone {spec.when.zone}, which {dialect.label} does not take for one job": (
            spec.when.zone != zone and not (dialect.vixie and "CRON_TZ" in dialect.knows)
        ),
        "input with no final newline": not (spec.job.stdin or "\n").endswith("\n"),
        "the SCHEDULER_ variables that its command uses": "SCHEDULER_" in (spec.command or ""),
    }
    return [words for words, applies in found.items() if applies]


def _variables(
    spec: Spec, mail: list[str], dialect: Dialect
) -> tuple[dict[str, str], dict[str, str]]:
    """Those for lines of their own, and those that its command has to set."""
    job = spec.job
    home = {name: value for name, value in job.var.items() if name == "HOME"}
    wanted = {
        "SHELL": job.shell,
        "PATH": job.path,
        "CRON_TZ": spec.when.zone,
        "MAILTO": ",".join(mail),
        **({"LANG": job.lang} if job.lang else {}),
        **{name: value for name, value in job.var.items() if name not in _CRON_SETTINGS},
    }
    if dialect.variables == "later":
        return wanted, home
    settings = {name: wanted.pop(name) for name in ("SHELL", "MAILTO")}
    del wanted["CRON_TZ"]
    if wanted["PATH"] == dialect.path:
        del wanted["PATH"]
    return settings if dialect.variables == "none" else {}, wanted | home


def _setting(name: str, value: str) -> str:
    if value and value == value.strip() and value[0] not in "'\"":
        return f"{name}={value}"
    quote = "'" if '"' in value else '"'
    return f"{name}={quote}{value}{quote}"


def _command(spec: Spec, unwanted: list[str], exported: dict[str, str]) -> str:
    job = spec.job
    steps = [f"unset {' '.join(unwanted)}"] if unwanted else []
    steps += [f"export {name}={shlex.quote(value)}" for name, value in exported.items()]
    if job.cwd not in (None, _account()[1]):
        steps.append(f"cd {shlex.quote(job.cwd or '')} || exit")
    return "; ".join([*steps, spec.command or f"(flow {spec.flow})"])


def _job_lines(starts: list[str], command: str, spec: Spec, dialect: Dialect) -> list[str]:
    work = re.sub("[\r\n]", " ", join_input(command, spec.job.stdin, dialect))
    return [start + work for start in starts]


def _account() -> tuple[str, str]:
    try:
        entry = pwd.getpwuid(os.geteuid())
    except KeyError:
        return "", ""
    return entry.pw_name, entry.pw_dir
