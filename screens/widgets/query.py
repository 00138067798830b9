"""What is typed after `/`: words, and terms such as `status:off tag:db env:prod op:notify`."""

from dataclasses import replace
from typing import TypeVar, get_args

from scheduler_tui.errors import BadInput
from scheduler_tui.frozen import frozen
from scheduler_tui.model.run import Run, RunFilter, RunState
from scheduler_tui.model.schedule import ScheduleFilter
from scheduler_tui.timing.text.phrases import listed
from scheduler_tui.workspace.flows.catalog import flows_with_operation, operations
from scheduler_tui.workspace.reports.listings import CONDITIONS, Condition
from scheduler_tui.workspace.reports.selections import (
    all_environments,
    select_runs,
    select_schedules,
)
from scheduler_tui.workspace.workspace import Workspace
from screens.widgets.rows import Rows, stored_rows

# What the Waiting tab lists and its title counts.
ASKING = RunFilter(asking=True)
PAUSED = RunFilter(states=("waiting",), asking=False)
HINT = "text   status:failing   tag:db   env:prod   op:notify"

Name = TypeVar("Name", bound=str)

_STATUSES = tuple(each for each in CONDITIONS if each != "deleted")
_TERMS = {
    "status": "status",
    "env": "environment",
    "environment": "environment",
    "op": "operation",
    "operation": "operation",
}


@frozen
class Query:
    """A term's value may be only its beginning, since the list follows each keystroke."""

    search: str = ""
    status: str = ""
    environment: str = ""
    operation: str = ""
    tags: tuple[str, ...] = ()

    @classmethod
    def read(cls, text: str) -> "Query":
        words, terms, tags = [], {}, list[str]()
        for word in text.split():
            name, colon, value = word.partition(":")
            if colon and name.lower() == "tag":
                tags += filter(None, value.lower().split(","))
            elif colon and name.lower() in _TERMS:
                terms[_TERMS[name.lower()]] = value
            else:
                words.append(word)
        return cls(" ".join(words), **terms, tags=tuple(tags))

    def schedules(self, ws: Workspace, where: ScheduleFilter) -> ScheduleFilter:
        environment, flows = self._environment(ws), self._flows(ws)
        tags = tuple(tag if _is_whole_tag(ws, tag) else f"{tag.rstrip('*')}*" for tag in self.tags)
        return replace(where, search=self.search, environment=environment, flows=flows, tags=tags)

    def runs(self, ws: Workspace, where: RunFilter) -> Rows[Run]:
        where = replace(where, search=self.search, environment=self._environment(ws))
        if self.tags:
            raise BadInput("Only schedules have tags.")
        if (flows := self._flows(ws)) is None:
            return stored_rows(select_runs(ws, where))
        return [run for run in select_runs(ws, where).each() if run.spec.flow in flows]

    def conditions(self) -> list[Condition]:
        return _completions("status", self.status, _STATUSES)

    def states(self) -> tuple[RunState, ...]:
        return tuple(_completions("status", self.status, get_args(RunState))) if self.status else ()

    def _environment(self, ws: Workspace) -> str | None:
        if not self.environment:
            return None
        names = tuple(each.name for each in all_environments(ws))
        return _completions("environment", self.environment, names)[0]

    def _flows(self, ws: Workspace) -> tuple[str, ...] | None:
        if not self.operation:
            return None
        wanted = _completions("operation", self.operation, tuple(operations(ws)))
        return tuple(flow for each in wanted for flow in flows_with_operation(ws, each))


def _is_whole_tag(ws: Workspace, tag: str) -> bool:
    return bool(select_schedules(ws, ScheduleFilter(tags=(tag,))).first(1))


def _completions(noun: str, typed: str, names: tuple[Name, ...]) -> list[Name]:
    found = [name for name in names if name == typed]
    found = found or [name for name in names if name.casefold().startswith(typed.casefold())]
    if not found:
        known = f" Use {listed(names, 'or')}." if names else ""
        raise BadInput(f"There is no {noun} {typed!r}.{known}")
    return found
