"""All the files that one `apply` was given."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

from scheduler_tui.model.fields.file_entries import Entry, ScheduleFile, Source
from scheduler_tui.model.spec import DEFAULT_ENVIRONMENT
from scheduler_tui.timing.text.phrases import some_of
from scheduler_tui.workspace.flows.deploys import FlowFile


@dataclass
class FileSet:
    # The only environment that they may touch, if one was given.
    env: str | None = None
    # Whether it was said where the hosts have them.
    is_placed: bool = False
    schedule_files: list[ScheduleFile] = field(default_factory=list)
    flows: list[tuple[FlowFile, Source]] = field(default_factory=list)
    # How the sources of each folder's files begin. So a file that has gone is still known.
    folders: list[str] = field(default_factory=list)
    # The files in those folders that hold nothing of ours, by the source that each would have.
    passed_over: dict[str, str] = field(default_factory=dict)

    @property
    def flow_env(self) -> str:
        return self.env or DEFAULT_ENVIRONMENT

    @property
    def sources(self) -> list[Source]:
        named = [file.source for file in self.schedule_files if file.source]
        return named + [source for _, source in self.flows]

    @cached_property
    def entries(self) -> list[tuple[ScheduleFile, Entry]]:
        return [(file, entry) for file in self.schedule_files for entry in file.entries]

    @cached_property
    def names(self) -> dict[str, set[str]]:
        """The schedules' names in each environment that the files speak of."""
        named = [self.env, self.flows and self.flow_env]
        named += (file.env for file in self.schedule_files)
        names: dict[str, set[str]] = {env: set() for env in named if env}
        for _, entry in self.entries:
            names.setdefault(entry.env, set()).add(entry.name)
        return names

    def passed_over_words(self) -> str:
        names = some_of(list(self.passed_over.values()), 5)
        return f"Passed over, with no schedules or steps: {names}."

    def label(self, env: str, name: str) -> str:
        """A schedule's name, with its environment where the files have it in another too."""
        elsewhere = self._uses[name] - (name in self.names.get(env, ()))
        return f"{env}/{name}" if elsewhere else name

    @cached_property
    def _uses(self) -> Counter[str]:
        return Counter(name for names in self.names.values() for name in names)
