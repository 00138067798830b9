"""Which files declare a schedule or a rule. The last to be applied owns it.

A row names only its owner. Where several files declare it, the history holds their list.
"""

from functools import cached_property

from scheduler_tui.model.alerts.rule import Rule
from scheduler_tui.model.change import ChangeFilter
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.workspace.access import environments_of, refusal
from scheduler_tui.workspace.records import record_change
from scheduler_tui.workspace.workspace import Workspace

FILE_SOURCE = "apply:"
_ACTION = "declared_in"

Declared = Schedule | Rule


class Declarations:
    """What one file declares. Used inside the transaction that applies it."""

    def __init__(self, ws: Workspace, source: str) -> None:
        self._ws = ws
        self._source = source

    def declare(self, item: Declared) -> str | None:
        """Makes this file its owner, and returns the former one. What a person made is left."""
        owner = item.source or ""
        if owner == self._source or not owner.startswith(FILE_SOURCE) or not self._may_own(item):
            return None
        files = self._lists.get(_subject(item)) or [owner]
        if self._source not in files:
            self._record(item, files, [*files, self._source])
        self._give(item, self._source)
        return owner

    def shared_schedules(self) -> list[Schedule]:
        """Those that this file and another have declared."""
        subjects = [subject for subject, files in self._lists.items() if self._shares(files)]
        ids = [int(each.split()[1]) for each in subjects if each.startswith("schedule ")]
        found = filter(None, map(self._ws.store.schedules.get, ids))
        return [schedule for schedule in found if not schedule.deleted_at]

    def withdraw(self, item: Declared) -> str | None:
        """Returns the file that owns it from now on, if this file shared it with another."""
        files = self._lists.get(_subject(item), [])
        if not self._shares(files):
            return None
        others = [file for file in files if file != self._source]
        self._record(item, files, others)
        if item.source != self._source:
            return item.source
        self._give(item, others[-1])
        return others[-1]

    def _shares(self, files: list[str]) -> bool:
        return self._source in files and len(files) > 1

    def _may_own(self, item: Declared) -> bool:
        ws = self._ws
        places = environments_of(ws, item) if isinstance(item, Rule) else [item.environment]
        return not any(refusal(ws, ws.actor, "member", place) for place in places)

    def _give(self, item: Declared, source: str) -> None:
        if isinstance(item, Rule):
            self._ws.store.rules.update(item, source=source)
        else:
            self._ws.store.schedules.update(item, source=source)

    def _record(self, item: Declared, before: list[str], after: list[str]) -> None:
        record_change(self._ws, _ACTION, _subject(item), {"files": before}, {"files": after})
        self._lists[_subject(item)] = after

    @cached_property
    def _lists(self) -> dict[str, list[str]]:
        lists: dict[str, list[str]] = {}
        for change in self._ws.store.changes.each(ChangeFilter(search=_ACTION)):
            if change.action == _ACTION and change.after:
                lists.setdefault(change.subject, change.after["files"])
        return lists


def _subject(item: Declared) -> str:
    return f"{'rule' if isinstance(item, Rule) else 'schedule'} {item.id}"
