"""The sections of the field table that are about a job's secrets, limits and exit codes."""

from typing import get_args

from scheduler_tui.model.fields import kinds
from scheduler_tui.model.fields.field import Field, FormRow
from scheduler_tui.model.spec import Io

SECRETS = (
    Field(
        "env_command",
        kinds.SCRIPT_OR_NONE,
        "TEXT",
        "Prints secret variables at each run: 'sops -d prod.env'.",
        FormRow("job", 62, "prints secret variables at each run"),
        binding=True,
    ),
    Field(
        "secret",
        kinds.VARIABLE_NAMES,
        "NAMES",
        "Mask these variables, besides names such as *_PASSWORD and *_TOKEN.",
        FormRow("job", 64, "more variables to mask in output", "by their names"),
    ),
    Field(
        "not_secret",
        kinds.VARIABLE_NAMES,
        "NAMES",
        "Do not mask these variables.",
        FormRow("job", 66, "variables to leave readable", "none"),
    ),
)
OK_EXIT = Field(
    "ok_exit",
    kinds.EXIT_CODES,
    "CODES",
    "Exit codes that count as success, as 0 always does: 0,24.",
    FormRow("policies", 45, "exit codes that count as success: 0,24", "0"),
    label="OK exit",
)
LIMITS = (
    Field(
        "nice",
        kinds.number(0, 19),
        "N",
        "Give way to other work on the processor: 1 a little, 19 most.",
        FormRow("job", 120, "1 to 19: give way to other work"),
    ),
    Field(
        "io",
        kinds.choice(*get_args(Io)),
        "CLASS",
        "With idle, use the disk only when nothing else does.",
        FormRow("job", 130, {"normal": "", "idle": "only when the disk is free"}),
        label="IO",
    ),
    Field(
        "memory_max",
        kinds.SIZE,
        "SIZE",
        "Kill it if it takes more: 500M, 2G. Needs systemd.",
        FormRow("job", 140, "killed above this, such as 500M"),
        binding=True,
    ),
    Field(
        "cpu_max",
        kinds.SHARE,
        "SHARE",
        "Slow it to this: 50% of a core, or 2 cores. Needs systemd.",
        FormRow("job", 150, "50% of a core, or 2 cores"),
        label="CPU max",
        binding=True,
    ),
)
ELSEWHERE = (
    Field(
        "via",
        kinds.VIA,
        "WHERE",
        "Run it elsewhere: ssh://[user@]host[:port], slurm or kubernetes.",
        FormRow("job", 92, "ssh://host, slurm or kubernetes", "here"),
        binding=True,
    ),
    Field(
        "via_option",
        kinds.VIA_OPTIONS,
        "KEY=VALUE",
        "For --via: partition=gpu, image=debian:12. KEY= removes it. Repeatable.",
        FormRow("job", 94, blank="KEY=VALUE"),
        label="Via options",
        binding=True,
    ),
)
# A flow's step may have its own.
OF_A_STEP = (OK_EXIT, *LIMITS)
