"""Names the files that are taken for crontabs, but are not."""

import re

# A period, a delay and a name, where a crontab has time fields.
ANACRON_JOB = r"(?:\d+|@\w+)[ \t]+\d+[ \t]+(?!(?i:LW?)\b)[A-Za-z_][^\s<>]*[ \t]+[^\s*]"
_ANACRONTAB = "an anacrontab. Use `scheduler import anacrontab`"
_KINDS = {
    r"\[(Timer|Service|Unit)\]": (
        "a systemd unit. Add its job with `scheduler add NAME --cron TIMES --command COMMAND`,"
        " from the timer's OnCalendar= and the service's ExecStart="
    ),
    r'(?i:\[\[schedules\]\]|\{?[ \t]*"schedules"[ \t]*:)': (
        "a file of schedules. Use `scheduler apply`"
    ),
    r"(?i:\[\[steps\]\])": "a flow's file. Use `scheduler flow deploy`",
    r"<plist\b": "a launchd job. Add it with `scheduler add`",
    r"kind:[ \t]*CronJob": "a Kubernetes CronJob. Add it with `scheduler add`",
    ANACRON_JOB: _ANACRONTAB,
    "START_HOURS_RANGE=": _ANACRONTAB,
    r"\A#!": (
        "a script. Schedule it with `scheduler add NAME --daily TIME -- SCRIPT`,"
        " or import the crontab that runs it"
    ),
}


def other_kind(text: str) -> str | None:
    """What a file with no job in it is, and what to do with it instead."""
    found = (kind for mark, kind in _KINDS.items() if re.search(rf"(?m)^[ \t]{{0,9}}{mark}", text))
    return next(found, None)
