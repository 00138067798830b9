"""What a file of schedules declares, before any of it is checked."""

from functools import cached_property

from scheduler_tui.frozen import frozen
from scheduler_tui.model.fields.spec_fields import Fields

FILE_SOURCE = "apply:"
_IN_ENV = " --env "


@frozen
class Source:
    """What the store knows a file by. A file that is applied to two environments has two."""

    # The file's name, its `source` key, or its place in a folder that was applied.
    path: str
    # What it is when the file is given the other way: alone, or in its folder.
    alias: str | None = None
    # Its name in any folder, unless a key stands in for that.
    name: str | None = None
    env: str | None = None
    in_folder: bool = False

    @cached_property
    def text(self) -> str:
        return FILE_SOURCE + self.path + (_IN_ENV + self.env if self.env else "")

    def is_recorded_as(self, text: str | None) -> bool:
        """A file that is applied alone keeps its place in its folder."""
        if text == self.text:
            return True
        return not self.in_folder and split_source(text) == (self.alias, self.env)

    def is_same_file(self, text: str | None) -> bool:
        path, env = split_source(text)
        is_named = path in (self.path, self.alias) or path.rpartition("/")[2] == self.name
        return is_named and (env == self.env or None in (env, self.env))


def split_source(text: str | None) -> tuple[str, str | None]:
    """Its path, and the environment that it was applied to. No path if it is not a file's."""
    if not (text and text.startswith(FILE_SOURCE)):
        return "", None
    path, _, env = text.removeprefix(FILE_SOURCE).partition(_IN_ENV)
    return path, env or None


@frozen
class Entry:
    number: int
    name: str
    env: str
    typed: Fields
    off: bool

    @property
    def place(self) -> str:
        return entry_place(self.number, self.name)


@frozen
class ScheduleFile:
    label: str
    # Standard input has none, unless it names one.
    source: Source | None
    # Where the hosts have it. Standard input has none.
    folder: str | None
    entries: list[Entry]
    rules: list[Fields]
    # From `--env`, or else from its defaults.
    env: str | None = None
    # From its defaults, as it is written there. It takes the place of `folder`.
    cwd: str | None = None


def entry_place(number: int, name: str) -> str:
    return f"schedule {number} ({name})" if name else f"schedule {number}"
