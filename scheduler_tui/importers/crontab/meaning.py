"""The schedule that does what a crontab's line did, and where the two differ."""

import pwd
import re
from dataclasses import replace
from datetime import datetime
from functools import lru_cache

from scheduler_tui.errors import BadInput
from scheduler_tui.frozen import frozen
from scheduler_tui.importers.crontab.dialects import BUSYBOX, CRON_SHELL, DEBIAN, Dialect
from scheduler_tui.importers.crontab.lines import JobLine
from scheduler_tui.importers.crontab.names import name_for
from scheduler_tui.importers.crontab.shell import redirection_note
from scheduler_tui.importers.crontab.times import times_of
from scheduler_tui.model.alerts.rule import FAILURE_KINDS, RESULT_KINDS
from scheduler_tui.model.alerts.rule_input import read_rule
from scheduler_tui.model.fields.spec_fields import Fields
from scheduler_tui.model.fields.spec_input import Origin, build_spec
from scheduler_tui.model.fields.values import read_number
from scheduler_tui.model.spec import Spec
from scheduler_tui.timing.text.phrases import listed, quoted
from scheduler_tui.timing.zones import find_zone

# Variables that become settings of their own. Cron lets no line set LOGNAME.
_NOT_VARIABLES = ("SHELL", "PATH", "LOGNAME")
_READ_BY_CRON = ("SHELL", "PATH", "HOME", "MAILTO", "CRON_TZ", "RANDOM_DELAY")
_MAIL_SETTINGS = ("MAILFROM", "CONTENT_TYPE", "CONTENT_TRANSFER_ENCODING")


@frozen
class Meaning:
    spec: Spec
    # The rule that MAILTO asks for, but for its schedule.
    mail: Fields | None
    differences: list[str]


def meaning_of(job: JobLine, zone: str, now: datetime, dialect: Dialect = DEBIAN) -> Meaning:
    variables, differences = job.variables, list[str]()
    home = variables.get("HOME") or (home_of(job.user) if job.user else None)
    times = times_of(job, dialect, now, differences)
    typed = {
        "name": name_for(job),
        "description": " ".join(job.comment),
        "command": job.command,
        "stdin": job.stdin,
        **(times or {"cron": "@daily"}),
        "zone": _zone(job, zone, dialect, differences),
        "jitter": _jitter(job, dialect, differences),
        "missed": "skip",
        "overlap": "allow" if dialect.vixie else "skip",
        "log": not job.unlogged,
        "shell": variables.get("SHELL") or CRON_SHELL,
        "path": variables.get("PATH") or dialect.path,
        "var": {name: value for name, value in variables.items() if name not in _NOT_VARIABLES},
        "user": job.user,
    }
    spec = build_spec(typed, now, Origin("/"))
    # With no folder, a job starts in its user's home.
    spec = replace(spec, job=replace(spec.job, cwd=home))
    if times is None:
        spec = replace(spec, when=replace(spec.when, cron=()))
        differences.append(
            f"The date of {job.times} never comes, so it stays off and has no times."
            " To run it, give it some with `scheduler edit`, then turn it on."
        )
    mail = _mail(job, now, differences)
    return Meaning(spec, mail, differences + _other_differences(job, dialect))


@lru_cache(maxsize=256)
def home_of(user: str) -> str | None:
    try:
        return pwd.getpwnam(user).pw_dir
    except (KeyError, ValueError):
        return None


def _zone(job: JobLine, zone: str, dialect: Dialect, differences: list[str]) -> str:
    if job.variables.get("CRON_TZ"):
        try:
            zone = find_zone(job.variables["CRON_TZ"])
        except BadInput as error:
            raise BadInput(error.message, field="CRON_TZ") from None
        if "CRON_TZ" not in dialect.knows:
            differences.append(
                f"CRON_TZ is honoured, so its times are in {zone}. {dialect.label} ignores CRON_TZ:"
                " if that ran the job, its times will change."
            )
    elif job.variables.get("TZ", zone) != zone:
        differences.append(f"TZ only reaches the job. As under cron, its times are in {zone}.")
    return zone


def _jitter(job: JobLine, dialect: Dialect, differences: list[str]) -> str | None:
    minutes = read_number(job.variables.get("RANDOM_DELAY") or 0, "RANDOM_DELAY", most=24 * 60)
    if not minutes:
        return None
    differences.append(
        f"RANDOM_DELAY became a jitter of up to {minutes}m, which is the same at every run."
        + ("" if "RANDOM_DELAY" in dialect.knows else f" {dialect.label} ignores RANDOM_DELAY.")
    )
    return f"{minutes}m"


def _mail(job: JobLine, now: datetime, differences: list[str]) -> Fields | None:
    if not job.variables.get("MAILTO", "").strip():
        return None
    kinds = FAILURE_KINDS if job.mails_only_failures else RESULT_KINDS
    typed = {"on": list(kinds), "if_output": True, "mail": job.variables["MAILTO"]}
    try:
        rule = read_rule(typed, Origin("/"), None, now, "")
    except BadInput as error:
        differences.append(f"Its output will not be mailed. MAILTO: {error.message}.")
        return None
    run = "a run that fails" if job.mails_only_failures else "a run"
    differences.append(
        f"MAILTO became a rule: when {run} prints anything, the end of its output is mailed to"
        f" {rule.target}."
    )
    return typed


def _other_differences(job: JobLine, dialect: Dialect) -> list[str]:
    found = [
        f"{name} has no effect on the mail." for name in _MAIL_SETTINGS if name in job.variables
    ]
    found += [
        f"{name} is an ordinary variable, as it was to cron. Did you mean {name.upper()}?"
        for name in job.variables
        if name.upper() in _READ_BY_CRON and not name.isupper()
    ]
    ignored = [name for name in job.variables if name not in ("SHELL", "PATH", "MAILTO")]
    if ignored and dialect.variables == "none":
        found.append(f"{dialect.label} ignores {listed(ignored)}, which the job gets here.")
    if dialect is BUSYBOX and re.search(r"\S#", job.command) and job.times[0] != "@":
        found.append("BusyBox ends a command at any #. Here all of it runs.")
    if job.mails_only_failures and "-n" not in dialect.knows:
        found.append("Its -n is read as cronie's option, which mails only failures.")
    if note := redirection_note(job.command):
        found.append(note)
    if job.unlogged:
        found.append(
            "The leading - kept it out of syslog. Here, of the runs that succeed only the latest"
            " is kept."
        )
    if job.stdin and re.search(r"\+['\"]?$", job.command):
        found.append(r"As under cron, its first % ends the command. Write \% to give it to date.")
    if job.user and not home_of(job.user):
        found.append(f"This machine has no user {quoted(job.user)}, so the job cannot start here.")
    first, *rest = job.command.split(None, 1)
    if not job.user and rest and first in ("root", "www-data", "nobody"):
        found.append(f"Its command starts with {first}. If that is its user, import with --system.")
    return found
