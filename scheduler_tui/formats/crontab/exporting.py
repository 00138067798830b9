"""Schedules as a crontab, naming all that a crontab cannot express."""

import os
import pwd
import re
import shlex
from collections import defaultdict
from datetime import datetime, timedelta

from scheduler_tui.formats.crontab.lines import content_of, join_input, parse_crontab
from scheduler_tui.formats.crontab.meaning import CRON_PATH, CRON_SHELL, unlike_cron
from scheduler_tui.formats.exporting import Exported, secrets_notes
from scheduler_tui.model.fields import to_fields
from scheduler_tui.model.rule import RESULT_KINDS, Rule
from scheduler_tui.model.schedule import Schedule, ScheduleFilter
from scheduler_tui.model.spec import Spec
from scheduler_tui.timing.cron_fields import FIELD_KINDS, parse_field
from scheduler_tui.timing.occurrences import next_occurrence
from scheduler_tui.timing.phrases import listed
from scheduler_tui.timing.steps import parse_step
from scheduler_tui.timing.wall import wall_time
from scheduler_tui.timing.when import When
from scheduler_tui.timing.zones import system_zone
from scheduler_tui.workspace.listing import Lister
from scheduler_tui.workspace.workspace import Workspace

# A line that ignored one of these would run when, where or as whom the schedule does not.
_BINDING = ("start", "until", "count", "weekdays", "holidays", "data_expires", "env_file", "host")
_LOST = (
    *("jitter", "max_late", "pool", "timeout", "retries", "retry_delay", "expect", "log"),
    *("data", "channel", "env", "destructive", "skips"),
)
# Cron itself acts on these, so a job that only needs to see one gets it in its command.
_CRON_SETTINGS = ("MAILTO", "CRON_TZ", "RANDOM_DELAY", "HOME")
_LONGEST_COMMAND = 998


def export_crontab(ws: Workspace) -> Exported:
    now, zone, lister = ws.now(), system_zone(), Lister(ws)
    schedules = ws.store.schedules.find(ScheduleFilter(finished=False))
    mail, notes = defaultdict[int, list[str]](list), list[str]()
    for rule in ws.store.rules.all():
        if rule.schedule_id and _is_mailto(rule):
            mail[rule.schedule_id].append(rule.target)
        else:
            notes.append(f"Rule {rule.id} is left out: cron can only mail a job's output.")
    blocks = [f"# {note}\n" for note in notes]
    in_force = {"SHELL": CRON_SHELL, "PATH": CRON_PATH, "CRON_TZ": zone}
    # A crontab cannot unset a variable, so those with the fewest come first.
    for schedule in sorted(schedules, key=lambda each: len(each.spec.job.var)):
        status, _ = lister.status(schedule)
        spec = schedule.spec
        times = [] if spec.fault else _times(spec.when, now)
        obstacles = _obstacles(spec, times) + ([] if _runs(status) else [f"it is {status}"])
        lines = []
        if not obstacles:
            wanted = _variables(spec, mail[schedule.id])
            jobs = _job_lines(spec, times, [name for name in in_force if name not in wanted])
            if any(len(job.encode()) > _LONGEST_COMMAND for job in jobs):
                obstacles.append("its line is too long for cron")
            elif len(parse_crontab(content_of(jobs)).jobs) < len(jobs):
                obstacles.append("its command would be misread as part of its times")
            else:
                lines = [_setting(n, v) for n, v in wanted.items() if in_force.get(n) != v]
                in_force |= wanted
        if obstacles:
            note = f"commented out, since {listed(obstacles)}"
            jobs = [f"#{job}" for job in _job_lines(spec, times or ["?"], [])]
        else:
            lost = _lost(schedule, zone)
            note = f"cron cannot express {listed(lost)}" if lost else ""
        if note:
            notes.append(f"{schedule.name}: {note}.")
            lines.append(f"# {note[0].upper()}{note[1:]}.\n")
        blocks.append("".join(f"{line}\n" for line in [*lines, f"# {schedule.name}", *jobs]))
    return Exported("\n".join(blocks), notes + secrets_notes(schedules, []))


def _runs(status: str) -> bool:
    return status in ("active", "retrying")


def _is_mailto(rule: Rule) -> bool:
    on_any_output = rule.if_output and set(rule.kinds) == set(RESULT_KINDS)
    return rule.via == "mail" and on_any_output and not rule.after_failures


def _times(when: When, now: datetime) -> list[str]:
    """Empty if cron cannot say them."""
    if when.every:
        return _step_times(when, when.every, now)
    plain = [_plain_cron(expression) for expression in when.cron]
    return plain if all(plain) else []


def _plain_cron(expression: str) -> str:
    fields = expression.split()
    for index, kind in enumerate(FIELD_KINDS if len(fields) > 1 else ()):
        field = parse_field(kind, fields[index])
        if field.placed or field.last_day or field.last_business_day:
            return ""
        terms = field.text.split(",")
        for place, term in enumerate(terms):
            if unlike_cron(kind, term) or re.search("[A-Za-z]{4}", term):
                terms[place] = ",".join(map(str, sorted(parse_field(kind, term).values)))
        fields[index] = ",".join(terms)
    return " ".join(fields)


def _step_times(when: When, every: str, now: datetime) -> list[str]:
    step, first = parse_step(every), next_occurrence(when, now)
    if first is None or step.on_calendar:
        return []
    minutes, odd_seconds = divmod(step.elapsed, timedelta(minutes=1))
    local = wall_time(first, when.zone)
    if odd_seconds:
        return []
    if 60 % minutes == 0:
        return [f"{_stepped(local.minute, minutes, 59)} * * * *"]
    if minutes % 60 == 0 and 24 * 60 % minutes == 0:
        return [f"{local.minute} {_stepped(local.hour, minutes // 60, 23)} * * *"]
    return []


def _stepped(value: int, step: int, last: int) -> str:
    if step == 1 or step > last:
        return "*" if step == 1 else str(value)
    return f"{value % step}-{last}/{step}" if value % step else f"*/{step}"


def _obstacles(spec: Spec, times: list[str]) -> list[str]:
    if spec.fault:
        return [spec.fault]
    fields, job = to_fields(spec), spec.job
    binding = [name for name in _BINDING if name in fields]
    texts = (spec.command or "", job.cwd or "", job.path, job.shell, *job.var.values())
    found = {
        "it runs only once": spec.when.kind == "once",
        "cron cannot express its times": spec.when.kind != "once" and not times,
        f"cron has no {listed(binding or ['-'], 'or')}": bool(binding),
        "it runs a flow": spec.flow is not None,
        f"it runs as {job.user}": job.user not in (None, _account()[0]),
        "its command or settings hold a line break": any(re.search("[\r\n]", t) for t in texts),
        "cron cannot express its input": bool(re.search(r"\r|\\\n", job.stdin or "")),
    }
    return [words for words, applies in found.items() if applies]


def _lost(schedule: Schedule, zone: str) -> list[str]:
    spec = schedule.spec
    fields = to_fields(spec) | ({"skips": True} if schedule.skips else {})
    found = {
        f"missed = {spec.policy.missed}": spec.policy.missed != "skip",
        f"overlap = {spec.policy.overlap}": spec.policy.overlap != "allow",
        **{name: name in fields for name in _LOST},
        "its step, which became the nearest times of day": bool(spec.when.every),
        "that times shared by its lines run once": len(spec.when.cron) > 1,
        f"the zone {spec.when.zone}, unless it knows CRON_TZ (Debian's does not)": (
            spec.when.zone != zone
        ),
        "input with no final newline": not (spec.job.stdin or "\n").endswith("\n"),
        "the SCHEDULER_ variables that its command uses": "SCHEDULER_" in (spec.command or ""),
    }
    return [words for words, applies in found.items() if applies]


def _variables(spec: Spec, mail: list[str]) -> dict[str, str]:
    job = spec.job
    return {
        "SHELL": job.shell,
        "PATH": job.path,
        "CRON_TZ": spec.when.zone,
        "MAILTO": ",".join(mail),
        **({"LANG": job.lang} if job.lang else {}),
        **{name: value for name, value in job.var.items() if name not in _CRON_SETTINGS},
    }


def _setting(name: str, value: str) -> str:
    if value and value == value.strip() and value[0] not in "'\"":
        return f"{name}={value}"
    quote = "'" if '"' in value else '"'
    return f"{name}={quote}{value}{quote}"


def _job_lines(spec: Spec, times: list[str], unwanted: list[str]) -> list[str]:
    job = spec.job
    steps = [f"unset {' '.join(unwanted)}"] if unwanted else []
    if "HOME" in job.var:
        steps.append(f"export HOME={shlex.quote(job.var['HOME'])}")
    if job.cwd not in (None, _account()[1]):
        steps.append(f"cd {shlex.quote(job.cwd or '')} || exit")
    command = "; ".join([*steps, spec.command or f"(flow {spec.flow})"])
    work = re.sub("[\r\n]", " ", join_input(command, job.stdin))
    return [f"{each} {work}" for each in times]


def _account() -> tuple[str, str]:
    try:
        entry = pwd.getpwuid(os.geteuid())
    except KeyError:
        return "", ""
    return entry.pw_name, entry.pw_dir
