"""What the field table says of one field."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from scheduler_tui.model.fields.kinds import Kind


class FormRow(NamedTuple):
    """A row under one of the form's folds."""

    fold: Literal["policies", "job"]
    # Lower comes first.
    place: int
    # A choice has one for each option.
    hint: str | Mapping[str, str] = ""
    # Shown while it is empty; else the default, or "none".
    blank: str = ""
    only_repeats: bool = False


class Field(NamedTuple):
    """`name` is its flag, its key in files and JSON, and its attribute in `model.spec`."""

    name: str
    kind: Kind
    # What stands for the value in help. A switch has none.
    value: str | None
    help: str
    # Without one, the form lays it out by hand.
    row: FormRow | None = None
    # What `show` and the app call it; else its name.
    label: str = ""
    # False if it means nothing to a run that is already made.
    used_by_run: bool = True
    # Ignoring it would run the job when or where it must not, so a crontab leaves the job out.
    binding: bool = False

    @property
    def title(self) -> str:
        return self.label or self.name.replace("_", " ").capitalize()
