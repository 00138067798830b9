"""Which files declare a schedule or a rule. The last to be applied owns it.

A row names only its owner. Where several files declare it, the history holds their list.
"""

from functools import cached_property

from scheduler_tui.model.alerts.rule import Rule
from scheduler_tui.model.change import ChangeFilter
from scheduler_tui.model.fields.file_entries import FILE_SOURCE, Source
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.workspace.access import environments_of, refusal
from scheduler_tui.workspace.files.scope import Scope
from scheduler_tui.workspace.records import record_change
from scheduler_tui.workspace.workspace import Workspace

_ACTION = "declared_in"

Shareable = Schedule | Rule


class Declarations:
    """What one set of files declares. Used inside the transaction that applies it."""

    def __init__(self, ws: Workspace, scope: Scope) -> None:
        self._ws = ws
        self._scope = scope

    def declare(self, item: Shareable, source: Source | None) -> str | None:
        """Makes this file its owner, and returns another that was. What a person made is left."""
        owner = item.source or ""
        if source is None or not owner.startswith(FILE_SOURCE) or source.is_recorded_as(owner):
            return None
        if not self._may_own(item):
            return None
        files = self._lists.get(_subject(item)) or [owner]
        others = [file for file in files if not self.is_own(item, file, source)]
        after = [*others, source.text]
        if set(after) != set(files) and (others or files[1:]):
            self._record(item, files, after)
        self._give(item, source.text)
        return owner if owner in others else None

    def is_own(self, item: Shareable, file: str | None, source: Source) -> bool:
        """Whether `file` is this one, or another of the set, which the item has moved from."""
        scope = self._scope
        return source.is_same_file(file) or scope.covers(file, scope.environment_of(item))

    def shared_schedules(self) -> list[Schedule]:
        """Those that one of these files and another have declared."""
        ids = [
            int(subject.split()[1])
            for subject, files in self._lists.items()
            if subject.startswith("schedule ") and files[1:] and any(map(self._scope.holds, files))
        ]
        return [each for each in self._ws.store.schedules.several(ids) if not each.deleted_at]

    def others(self, item: Shareable) -> list[str]:
        """The files outside this set that declare it, if one inside did too."""
        if not (files := self._lists.get(_subject(item))):
            return []
        env = self._scope.environment_of(item)
        others = [file for file in files if not self._scope.covers(file, env)]
        return others if others != files else []

    def withdraw(self, item: Shareable) -> str | None:
        """Returns the file that owns it from now on, if these files shared it with another."""
        if not (others := self.others(item)):
            return None
        self._record(item, self._lists[_subject(item)], others)
        if item.source in others:
            return item.source
        self._give(item, others[-1])
        return others[-1]

    def _may_own(self, item: Shareable) -> bool:
        ws = self._ws
        places = environments_of(ws, item) if isinstance(item, Rule) else [item.environment]
        return not any(refusal(ws, ws.actor, "member", place) for place in places)

    def _give(self, item: Shareable, source: str) -> None:
        if isinstance(item, Rule):
            self._ws.store.rules.update(item, source=source)
        else:
            self._ws.store.schedules.update(item, source=source)

    def _record(self, item: Shareable, before: list[str], after: list[str]) -> None:
        record_change(self._ws, _ACTION, _subject(item), {"files": before}, {"files": after})
        self._lists[_subject(item)] = after

    @cached_property
    def _lists(self) -> dict[str, list[str]]:
        lists: dict[str, list[str]] = {}
        for change in self._ws.store.changes.each(ChangeFilter(search=_ACTION)):
            if change.action == _ACTION and change.after:
                lists.setdefault(change.subject, change.after["files"])
        return lists


def _subject(item: Shareable) -> str:
    return f"{'rule' if isinstance(item, Rule) else 'schedule'} {item.id}"
