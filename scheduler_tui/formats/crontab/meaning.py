"""The schedule that does what a crontab's line did, and where the two differ."""

import pwd
import re
from dataclasses import dataclass, replace
from datetime import datetime
from functools import lru_cache
from zlib import crc32

from scheduler_tui.errors import BadInput
from scheduler_tui.formats.crontab.lines import JobLine
from scheduler_tui.formats.crontab.naming import name_for
from scheduler_tui.model.fields import Fields
from scheduler_tui.model.rule import RESULT_KINDS
from scheduler_tui.model.rule_input import read_rule
from scheduler_tui.model.spec import Spec
from scheduler_tui.model.spec_input import Origin, build_spec
from scheduler_tui.model.values import read_number
from scheduler_tui.timing.cron_fields import FIELD_KINDS, WEEKDAY, FieldKind, parse_field
from scheduler_tui.timing.phrases import quoted
from scheduler_tui.timing.zones import find_zone

CRON_SHELL = "/bin/sh"
CRON_PATH = "/usr/bin:/bin"
# Variables that become settings of their own. Cron lets no line set LOGNAME.
_NOT_VARIABLES = ("SHELL", "PATH", "LOGNAME")
_READ_BY_CRON = ("SHELL", "PATH", "HOME", "MAILTO", "CRON_TZ", "RANDOM_DELAY")
_MAIL_SETTINGS = ("MAILFROM", "CONTENT_TYPE", "CONTENT_TRANSFER_ENCODING")


@dataclass(frozen=True)
class Meaning:
    spec: Spec
    # The rule that MAILTO asks for, but for its schedule.
    mail: Fields | None
    differences: list[str]


def meaning_of(job: JobLine, zone: str, now: datetime) -> Meaning:
    variables, differences = job.variables, list[str]()
    home = variables.get("HOME") or (home_of(job.user) if job.user else None)
    typed = {
        "name": name_for(job),
        "description": " ".join(job.comment),
        "command": job.command,
        "stdin": job.stdin,
        "cron": _times(job, differences),
        "zone": _zone(job, zone, differences),
        "jitter": _jitter(job, differences),
        "missed": "skip",
        "overlap": "allow",
        "log": not job.unlogged,
        "shell": variables.get("SHELL") or CRON_SHELL,
        "path": variables.get("PATH") or CRON_PATH,
        "var": {name: value for name, value in variables.items() if name not in _NOT_VARIABLES},
        "user": job.user,
    }
    spec = build_spec(typed, now, Origin("/"))
    # With no folder, a job starts in its user's home.
    spec = replace(spec, job=replace(spec.job, cwd=home))
    mail = _mail(job, now, differences)
    return Meaning(spec, mail, differences + _other_differences(job))


@lru_cache(maxsize=256)
def home_of(user: str) -> str | None:
    try:
        return pwd.getpwnam(user).pw_dir
    except (KeyError, ValueError):
        return None


def unlike_cron(kind: FieldKind, term: str) -> str | None:
    """What cron makes of a valid term that we read otherwise."""
    if "#" in term:
        return f"ignores the {term[term.index('#') :]} of {term}"
    if re.fullmatch(r"(?i)LW?|(\d+|[a-z]{3}|[a-z]+day)L", term):
        return f"does not know the L of {term}"
    if re.fullmatch(r"\w+/\d+", term):
        return f"takes no step after a single value, as in {term}"
    if ends := re.fullmatch(r"(\w+)-(\w+)(/\d+)?", term):
        low, high = (
            int(end) if end.isdigit() else min(parse_field(kind, end).values)
            for end in ends.group(1, 2)
        )
        if low > high:
            return f"matches nothing for the reversed range {term}"
    return None


def _times(job: JobLine, differences: list[str]) -> str:
    fields = job.times.split()
    if len(fields) != len(FIELD_KINDS):
        return job.times
    for index, kind in enumerate(FIELD_KINDS):
        terms = fields[index].split(",")
        for place, term in enumerate(terms):
            if span := re.fullmatch(r"(\w*)~(\w*)", term):
                terms[place] = str(_pick(kind, span[1], span[2], job.command))
                differences.append(
                    f"Cron picks the {kind.name} {term} anew whenever it loads the crontab."
                    f" Here it stays {terms[place]}."
                )
            elif term and parse_field(kind, term) and (fault := unlike_cron(kind, term)):
                differences.append(
                    f"Debian's cron {fault}. Here it is read as meant, so its times will change."
                )
        fields[index] = ",".join(terms)
    return " ".join(fields)


def _pick(kind: FieldKind, low: str, high: str, command: str) -> int:
    """By the command, so that a dry run shows the value that the import will pick."""
    last = 6 if kind is WEEKDAY else kind.high
    values = sorted(parse_field(kind, f"{low or kind.low}-{high or last}").values)
    return values[crc32(ascii((kind.name, command)).encode()) % len(values)]


def _zone(job: JobLine, zone: str, differences: list[str]) -> str:
    if job.variables.get("CRON_TZ"):
        try:
            zone = find_zone(job.variables["CRON_TZ"])
        except BadInput as error:
            raise BadInput(error.message, field="CRON_TZ") from None
        differences.append(
            f"CRON_TZ is honoured, so its times are in {zone}. Debian's cron ignores CRON_TZ:"
            " if that ran the job, its times will change."
        )
    elif job.variables.get("TZ", zone) != zone:
        differences.append(f"TZ only reaches the job. As under cron, its times are in {zone}.")
    return zone


def _jitter(job: JobLine, differences: list[str]) -> str | None:
    minutes = read_number(job.variables.get("RANDOM_DELAY") or 0, "RANDOM_DELAY", most=24 * 60)
    if not minutes:
        return None
    differences.append(
        f"RANDOM_DELAY became a jitter of up to {minutes}m, which is the same at every run."
        " Debian's cron ignores RANDOM_DELAY."
    )
    return f"{minutes}m"


def _mail(job: JobLine, now: datetime, differences: list[str]) -> Fields | None:
    if not job.variables.get("MAILTO", "").strip():
        return None
    typed = {"on": list(RESULT_KINDS), "if_output": True, "mail": job.variables["MAILTO"]}
    try:
        rule = read_rule(typed, Origin("/"), int, now, "")
    except BadInput as error:
        differences.append(f"Its output will not be mailed. MAILTO: {error.message}.")
        return None
    differences.append(
        f"MAILTO became a rule: when a run prints anything, the end of its output is mailed to"
        f" {rule.target}."
    )
    return typed


def _other_differences(job: JobLine) -> list[str]:
    found = [
        f"{name} has no effect on the mail." for name in _MAIL_SETTINGS if name in job.variables
    ]
    found += [
        f"{name} is an ordinary variable, as it was to cron. Did you mean {name.upper()}?"
        for name in job.variables
        if name.upper() in _READ_BY_CRON and not name.isupper()
    ]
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
