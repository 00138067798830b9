"""What a file of schedules declares, before any of it is checked."""

from dataclasses import dataclass

from scheduler_tui.model.fields.spec_fields import Fields


@dataclass(frozen=True)
class Entry:
    number: int
    name: str
    typed: Fields
    off: bool

    @property
    def place(self) -> str:
        return entry_place(self.number, self.name)


@dataclass(frozen=True)
class ScheduleFile:
    label: str
    # Standard input has none, unless it names one.
    source: str | None
    # Relative paths start here. Standard input has none.
    folder: str | None
    entries: list[Entry]
    rules: list[Fields]


def entry_place(number: int, name: str) -> str:
    return f"schedule {number} ({name})" if name else f"schedule {number}"
