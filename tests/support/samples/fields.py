"""A value for any field of the table, by its kind."""

from scheduler_tui.model.fields import kinds
from scheduler_tui.model.fields.spec_fields import default_field
from scheduler_tui.model.fields.table import FIELDS

SAMPLES = [
    (kinds.TIME, "2099-01-01T00:00:00Z"),
    (kinds.DURATION, "7m"),
    (kinds.DATA, {"key": "value"}),
    (kinds.VARIABLES, {"KEY": "value"}),
    (kinds.VIA, "slurm"),
    (kinds.VIA_OPTIONS, {"qos": "low"}),
    (kinds.TAGS, ["db"]),
    (kinds.EXIT_CODES, [0, 24]),
    (kinds.VARIABLE_NAMES, ["DB_URL"]),
    (kinds.SIZE, "500M"),
    (kinds.SHARE, "50%"),
    (kinds.FOLDER, "/srv"),
    (kinds.FILE, "/srv/file"),
    (kinds.FILES, ["/srv/file"]),
    (kinds.PROGRAM, "/bin/bash"),
]


def sample(name):
    """A value that is not the field's default."""
    kind, default = FIELDS[name].kind, default_field(name)
    if kind is kinds.SWITCH:
        return not default
    if kind.choices:
        return next(each for each in kind.choices if each != default)
    if "minimum" in kind.schema:
        return kind.schema["minimum"] + 1
    if name == "until":
        return "2099-06-01T00:00:00Z"
    return next((value for each, value in SAMPLES if each is kind), "IT")
