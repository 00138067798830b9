"""Every field of a schedule, in the sections and the order of `scheduler add --help`.

Flags, the form, files and their schemas are made from this table. Defaults are in `model.spec`.
"""

from typing import get_args

from scheduler_tui.model import limits
from scheduler_tui.model.fields import kinds
from scheduler_tui.model.fields.field import Field, FormRow
from scheduler_tui.model.fields.job_table import ELSEWHERE, LIMITS, OK_EXIT, SECRETS
from scheduler_tui.model.fields.kinds import DURATION, LABEL, SWITCH, TEXT, TEXTS, TIME, Kind
from scheduler_tui.model.spec import Missed, Overlap

_OVERLAP = {
    "skip": "not while the last one runs",
    "queue": "wait for the last one",
    "allow": "run beside the last one",
    "replace": "stop the last one",
}

NAME = Field("name", kinds.NAME, "NAME", "Rename it.", used_by_run=False)
WHAT = (
    Field(
        "command",
        kinds.SCRIPT,
        "TEXT",
        "A shell command. Or put a program last, after `--`.",
    ),
    Field("flow", LABEL, "NAME", "A deployed flow."),
    Field("pin", kinds.VERSION, "VERSION", "Stay on this version of the flow."),
    Field("start_step", kinds.STEP, "STEP", "Begin the flow at this step."),
)
# These depend on one another, so `when_input` reads them together, in place of their kinds.
WHEN = (
    Field("now", SWITCH._replace(flag="one"), None, "Once, right now."),
    Field("at", TIME, "TIME", "Once: 14:00, 'tomorrow 9am', '2027-03-05 14:00'."),
    Field("in", DURATION, "DURATION", "Once, after a while: 90m, 2d."),
    Field("cron", TEXTS, "EXPR", "A cron expression, in quotes. Repeatable."),
    Field("calendar", TEXTS, "EXPR", "As systemd's OnCalendar: 'Mon..Fri 09:00'. Repeatable."),
    Field("every", TEXT, "STEP", "Interval: 30s, 1h30m, '1 month', 'next monday 09:00'."),
    Field(
        "from_end",
        SWITCH,
        None,
        "Count --every from the end of the last run.",
        label="From the end",
        binding=True,
    ),
    Field("daily", TEXTS, "TIMES", "Every day at these times: 09:00,17:30."),
    Field("weekly", TEXTS, "DAYS", "On these weekdays: MON,WED."),
    Field("monthly", kinds.DAYS, "DAYS", "On these days of the month: 1,15 or L for the last."),
    Field("time", TEXTS, "TIMES", "The time for --weekly or --monthly (default 09:00)."),
    Field(
        "after_boot",
        DURATION,
        "DURATION",
        "This long after each boot, alone or as well as a repeat.",
        FormRow("policies", 85, "also run this long after each boot: 10m", only_repeats=True),
    ),
    Field("manual", SWITCH._replace(flag="one"), None, "Only when a person, rule or hook asks."),
    Field("after_success", TEXTS, "NAMES", "Once each of these schedules has succeeded: A,B."),
    Field("on_file", TEXT, "GLOB", "For each file that matches, as $DATA_file: 'in/*.csv'."),
    Field(
        "settle", DURATION, "DURATION", "How long --on-file's file must not change (default 5s)."
    ),
    Field("zone", TEXT, "ZONE", "The zone that its times are in (default: this machine's)."),
    Field("start", TIME, "TIME", "Do not repeat before this.", binding=True),
    Field(
        "anchor", TIME, "TIME", "Count --every's steps from this, with no run at it (default: now)."
    ),
    Field(
        "until",
        TIME,
        "TIME",
        "Stop repeating at this; a bare date includes its day.",
        label="End",
        binding=True,
    ),
    Field(
        "count",
        kinds.number(1),
        "N",
        "Stop after this many runs.",
        FormRow("policies", 60, "finish after this many runs", "no limit", only_repeats=True),
        label="Run count",
        binding=True,
    ),
    Field(
        "weekdays",
        SWITCH,
        None,
        "Leave out Saturdays and Sundays.",
        label="Mon–Fri only",
        binding=True,
    ),
    Field(
        "holidays",
        TEXT,
        "COUNTRY",
        "Leave out its public holidays: IT, DE-BY.",
        FormRow("policies", 70, "a country whose holidays to leave out: IT", only_repeats=True),
        binding=True,
    ),
    Field(
        "jitter",
        DURATION,
        "DURATION",
        "Start up to this much later, by a fixed amount.",
        FormRow("policies", 80, "a fixed delay of up to this, such as 5m", only_repeats=True),
    ),
)
ABOUT = (
    Field("description", TEXT, "TEXT", "What it is for.", used_by_run=False),
    Field("tag", kinds.TAGS, "TAG", "Add a tag, to find it by. Repeatable."),
    Field(
        "tags",
        kinds.TAGS,
        "TAGS",
        "Replace all of its tags: db,nightly.",
        FormRow("policies", 5, "words to find it by: db, nightly"),
        used_by_run=False,
    ),
    Field("env", LABEL, "NAME", "The environment that it belongs to.", label="Environment"),
    Field("data", kinds.DATA, "JSON", "An object that each run gets."),
    Field("set", kinds.PAIRS, "KEY=VALUE", "Add text to the data. Repeatable."),
    Field(
        "data_expires",
        TIME,
        "TIME",
        "From this time on, its runs fail without starting.",
        FormRow("job", 110, blank="never"),
        binding=True,
    ),
    Field(
        "channel",
        kinds.CHANNEL,
        "NAME",
        "The channel that its runs arrive on.",
        FormRow("job", 100, blank="scheduler"),
    ),
    Field(
        "destructive",
        SWITCH,
        None,
        "Changes need a reason in a protected environment.",
        FormRow("policies", 120, "a protected environment asks for a reason"),
        used_by_run=False,
    ),
)
POLICIES = (
    Field(
        "missed",
        kinds.choice(*get_args(Missed)),
        "POLICY",
        "After an outage, run: latest (default), all or skip.",
        label="Missed runs",
        used_by_run=False,
    ),
    Field(
        "max_late",
        DURATION,
        "DURATION",
        "Do not start a run later than this.",
        FormRow("policies", 50, "later than this, a run is missed", only_repeats=True),
    ),
    Field(
        "overlap",
        kinds.choice(*get_args(Overlap)),
        "POLICY",
        "If the last is still running: skip (default), queue, allow, replace.",
        FormRow("policies", 10, _OVERLAP),
    ),
    Field(
        "pool",
        kinds.LABEL_OR_NONE,
        "NAME",
        "Share this pool's slots with other schedules.",
        FormRow("policies", 100, "runs in one pool share its slots"),
    ),
    Field(
        "timeout",
        DURATION,
        "DURATION",
        "Stop a run that takes longer than this.",
        FormRow("policies", 20, "stop a run that takes longer, such as 1h"),
    ),
    Field(
        "retries",
        kinds.number(0, limits.RETRIES),
        "N",
        "Try a failed run again this many times.",
        FormRow("policies", 30, "more attempts after a failure"),
    ),
    Field(
        "retry_delay",
        DURATION,
        "DURATION",
        "Before the first retry; it then doubles (default 10s).",
        FormRow("policies", 40, "doubles each time"),
    ),
    Field(
        "rerunnable",
        SWITCH,
        None,
        "If its host is lost, it may run again on another.",
        FormRow("policies", 105, "safe to redo if its host is lost"),
    ),
    OK_EXIT,
    Field(
        "expect",
        DURATION,
        "DURATION",
        "Raise the event `overdue` if no run succeeds for this long.",
        FormRow("policies", 90, "an event if nothing succeeds for this long"),
        used_by_run=False,
    ),
    Field(
        "log",
        SWITCH,
        None,
        "Keep every success (default), or only the latest.",
        FormRow("policies", 110, "no: keep only failures and the latest success"),
        label="Keep successes",
        used_by_run=False,
    ),
)
JOB = (
    Field(
        "cwd",
        kinds.FOLDER,
        "DIR",
        "The folder that it runs in (default: this one).",
        FormRow("job", 10, blank="the user's home"),
        label="Folder",
    ),
    Field(
        "shell",
        kinds.PROGRAM,
        "PATH",
        "The shell (default: the command's #! line, or /bin/sh).",
        FormRow("job", 20),
    ),
    Field(
        "path",
        TEXT,
        "PATH",
        "Its PATH (default: yours, as it is now).",
        FormRow("job", 30),
        label="PATH",
    ),
    Field(
        "lang",
        LABEL,
        "LOCALE",
        "Its LANG (default: yours, as it is now).",
        FormRow("job", 40),
        label="LANG",
    ),
    Field(
        "var",
        kinds.VARIABLES,
        "KEY=VALUE",
        "An environment variable. Repeatable.",
        FormRow("job", 50, blank="KEY=VALUE"),
        label="Variables",
    ),
    Field(
        "env_file",
        kinds.FILE,
        "FILE",
        "Variables read at each run; the place for secrets.",
        FormRow("job", 60, "read at each run"),
        binding=True,
    ),
    *SECRETS,
    Field(
        "systemd_env",
        kinds.FILES,
        "FILES",
        "As --env-file, by systemd's rules. One that starts with - may be missing.",
        FormRow("job", 61, "as systemd's EnvironmentFile"),
        binding=True,
    ),
    Field("stdin", kinds.LONG_TEXT, "TEXT", "Its standard input.", FormRow("job", 70)),
    Field(
        "user",
        kinds.LABEL_OR_NONE,
        "NAME",
        "Run as this user; needs a loop that runs as root.",
        FormRow("job", 80, blank="the loop's own"),
    ),
    Field(
        "host",
        kinds.LABEL_OR_NONE,
        "NAME",
        "Run only on the host with this name or label.",
        FormRow("job", 90, "a host's name or label", "any"),
        binding=True,
    ),
    *ELSEWHERE,
)
UNSET_VAR = Field("unset_var", TEXTS, "KEY", "Remove a variable. Repeatable.")
UNTAG = Field("untag", kinds.TAGS, "TAG", "Remove a tag. Repeatable.")
# These take something away, so no file has them.
EDIT_ONLY = (UNSET_VAR, UNTAG)

FIELDS = {
    each.name: each for each in (NAME, *WHAT, *WHEN, *ABOUT, *POLICIES, *JOB, *LIMITS, *EDIT_ONLY)
}


def names_of(*wanted: Kind) -> tuple[str, ...]:
    return tuple(name for name, each in FIELDS.items() if each.kind in wanted)
