"""Makes the store agree with a file of schedules, in one transaction."""

import os
import pwd
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import Any

from scheduler_tui.errors import BadInput, SchedulerError
from scheduler_tui.model.alerts.rule import Rule
from scheduler_tui.model.change import Change, ChangeFilter, snapshot
from scheduler_tui.model.fields.file_entries import Entry, ScheduleFile
from scheduler_tui.model.fields.kinds import FILE, FOLDER, PROGRAM
from scheduler_tui.model.fields.locations import at_place, located
from scheduler_tui.model.fields.spec_fields import INSTANT_FIELDS, Fields, differences, to_fields
from scheduler_tui.model.fields.spec_input import Origin, as_whole, build_spec
from scheduler_tui.model.fields.table import names_of
from scheduler_tui.model.fields.when_input import build_when, is_blank
from scheduler_tui.model.schedule import Schedule, why_over
from scheduler_tui.model.spec import Spec
from scheduler_tui.timing.zones import system_zone
from scheduler_tui.workspace.access import rule_refusal
from scheduler_tui.workspace.alerts.rules import (
    add_rule,
    draft_rule,
    remove_rule,
    rule_fields,
    unheard_failures,
)
from scheduler_tui.workspace.runs.unfinished import notes_on_runs
from scheduler_tui.workspace.schedules.declarations import FILE_SOURCE, Declarations
from scheduler_tui.workspace.schedules.edits import (
    ScheduleAdder,
    as_saved,
    require_own_settings,
    save_spec,
)
from scheduler_tui.workspace.schedules.enable import delete_schedule, require_time_ahead, turn_off
from scheduler_tui.workspace.workspace import Workspace

Progress = Callable[[list[Entry]], Iterable[Entry]]

_PATHS = (*names_of(FOLDER, FILE, PROGRAM), "on_file")


@dataclass
class Applied:
    created: list[Spec] = field(default_factory=list)
    # Each changed schedule's name, with its fields' old and new values, masked.
    changed: dict[str, list[tuple[str, Any, Any]]] = field(default_factory=dict)
    changed_to: list[Spec] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    pruned: list[str] = field(default_factory=list)
    rules_created: list[Fields] = field(default_factory=list)
    rules_unchanged: list[Fields] = field(default_factory=list)
    rules_pruned: list[Fields] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def apply_file(
    ws: Workspace,
    file: ScheduleFile,
    *,
    prune: bool = False,
    skip_past: bool = False,
    progress: Progress = iter,
) -> Applied:
    if prune and file.source is None:
        raise BadInput('standard input has no name; add source = "NAME" to it', field="prune")
    with ws.transaction() as now, located(file.label):
        return _Application(ws, file, now, prune).carry_out(progress, skip_past)


class _Application:
    def __init__(self, ws: Workspace, file: ScheduleFile, now: datetime, prune: bool) -> None:
        self._ws = ws
        self._file = file
        self._now = now
        self._prune = prune
        self._source = FILE_SOURCE + file.source if file.source else None
        self._declarations = Declarations(ws, self._source) if self._source else None
        self._origin = Origin(file.folder or _home(None))
        self._applied = Applied()
        self._skipped: set[str] = set()

    def carry_out(self, progress: Progress, skip_past: bool) -> Applied:
        entries = self._file.entries
        names = [entry.name for entry in entries]
        stored = self._ws.store.schedules.undeleted_named(names)
        adder = ScheduleAdder(self._ws)
        for entry in progress(entries):
            try:
                schedule = stored.get(entry.name)
                if schedule is None or not self._match(entry, schedule):
                    spec = self._spec(entry, self._now)
                    self._create(adder, entry, spec, skip_past)
            except SchedulerError as error:
                raise at_place(entry.place, error) from None
        self._prune_schedules(set(names))
        self._apply_rules()
        return self._applied

    def _create(self, adder: ScheduleAdder, entry: Entry, spec: Spec, skip_past: bool) -> None:
        try:
            adder.add(spec, off=entry.off, source=self._source)
        except BadInput as error:
            if not (cause := why_over(spec, self._now)):
                raise
            if not skip_past:
                hint = f"{error.message} (--skip-past leaves out all that are over)"
                raise BadInput(hint, field=error.field) from None
            self._skipped.add(entry.name)
            self._applied.notes.append(f"{entry.name} is left out: {cause}.")
        else:
            self._applied.created.append(spec)

    def _match(self, entry: Entry, schedule: Schedule) -> bool:
        """Updates the schedule from its entry. False if the entry needs a new schedule."""
        require_own_settings(schedule)
        applied = self._applied
        spec = self._spec_in_place_of(entry, schedule)
        if not schedule.finished_at:
            spec = as_saved(self._ws, spec)
        if schedule.finished_at and (schedule.kind == "repeat") == (spec.when.kind == "once"):
            return False
        if schedule.finished_at and schedule.kind != "repeat":
            applied.unchanged.append(entry.name)
            self._take(entry.name, schedule)
            if spec.when != schedule.spec.when:
                applied.notes.append(
                    f"{entry.name} has had its one run and is left alone."
                    " To run it again, give it a new name or delete it first."
                )
            return True
        saved = self._save(entry, schedule, spec)
        self._take(entry.name, saved)
        if saved.revision == schedule.revision:
            applied.unchanged.append(entry.name)
            return True
        applied.changed_to.append(saved.spec)
        rows = differences(snapshot(schedule), snapshot(saved))
        applied.changed[entry.name] = [row for row in rows if row[0] != "owner"]
        applied.notes += notes_on_runs(self._ws, schedule, saved)
        if not self._source and (schedule.source or "").startswith(FILE_SOURCE):
            applied.notes.append(f"{entry.name} comes from another file ({schedule.source}).")
        return True

    def _take(self, name: str, item: Schedule | Rule) -> None:
        if self._declarations and (owner := self._declarations.declare(item)):
            self._applied.notes.append(
                f"{name} comes from another file ({owner}) too, and now belongs to this one."
            )

    def _is_kept_by_another(self, name: str, item: Schedule | Rule) -> bool:
        owner = self._declarations and self._declarations.withdraw(item)
        if owner:
            self._applied.notes.append(
                f"{name} is no longer in the file, but stays: it belongs to"
                f" {owner.removeprefix(FILE_SOURCE)}, which declares it too."
            )
        return bool(owner)

    def _save(self, entry: Entry, schedule: Schedule, spec: Spec) -> Schedule:
        ws = self._ws
        if spec != schedule.spec:
            schedule = save_spec(ws, schedule, spec)
        if schedule.finished_at or entry.off == schedule.off:
            return schedule
        # As an edit, which is how a later `apply` tells it from a person's `off`.
        if entry.off:
            return turn_off(ws, schedule.id, action="edit")
        if self._file_turned_off(schedule):
            require_time_ahead(ws, schedule)
            return save_spec(ws, schedule, spec, off=False)
        self._applied.notes.append(f"{entry.name} was turned off by a person, and stays off.")
        return schedule

    def _file_turned_off(self, schedule: Schedule) -> bool:
        change = self._last_change(schedule, "off")
        is_ours = self._source is not None and schedule.source == self._source
        return is_ours and change is not None and change.action in ("create", "edit")

    def _spec(self, entry: Entry, now: datetime, base: Spec | None = None) -> Spec:
        typed = dict(entry.typed)
        if is_blank(typed.get("zone")):
            typed["zone"] = base.when.zone if base else self._zone
        for key in _PATHS:
            if isinstance(path := typed.get(key), str) and path.partition("/")[0] == "~":
                typed[key] = _home(typed.get("user")) + path[1:]
        spec = build_spec(typed, now, self._origin)
        if base and spec.when.anchor and is_blank(typed.get("anchor")):
            # An interval keeps counting from its stored anchor, unless the interval changed.
            spec = replace(spec, when=build_when(as_whole(typed), now, base.when))
        if is_blank(typed.get("cwd", self._file.folder)):
            spec = replace(spec, job=replace(spec.job, cwd=None))
        return spec

    def _spec_in_place_of(self, entry: Entry, schedule: Schedule) -> Spec:
        """A time such as `in 2h` stays what it came to when it was first applied."""
        base = None if schedule.spec.fault else schedule.spec
        spec = self._spec(entry, self._now, base)
        if spec == schedule.spec:
            return spec
        old, new = to_fields(schedule.spec), to_fields(spec)
        kept = {}
        for name in INSTANT_FIELDS & old.keys() & new.keys():
            change = self._last_change(schedule, name) if old[name] != new[name] else None
            if change and to_fields(self._spec(entry, change.at, base)).get(name) == old[name]:
                kept[name] = old[name]
        if "at" in kept:
            kept |= {"now": None, "in": None}
        settled = replace(entry, typed=entry.typed | kept)
        return self._spec(settled, self._now, base) if kept else spec

    def _last_change(self, schedule: Schedule, name: str) -> Change | None:
        changes = self._ws.store.changes.each(ChangeFilter(schedule_id=schedule.id))
        return next(
            (
                each
                for each in changes
                if (each.before or {}).get(name) != (each.after or {}).get(name)
            ),
            None,
        )

    @cached_property
    def _zone(self) -> str:
        return system_zone()

    def _prune_schedules(self, names: set[str]) -> None:
        schedules = self._ws.store.schedules
        for shared in self._declarations.shared_schedules() if self._declarations else []:
            if shared.name not in names:
                self._is_kept_by_another(shared.name, shared)
        made = schedules.names_from(self._source) if self._source else {}
        for schedule in filter(None, (schedules.get(id) for id in made if made[id] not in names)):
            if self._prune:
                with located(f"pruning {schedule.name}"):
                    deleted = delete_schedule(self._ws, schedule.id)
                self._applied.pruned.append(deleted.name)
                self._applied.notes += notes_on_runs(self._ws, schedule, deleted)
            elif not schedule.finished_at:
                self._applied.notes.append(
                    f"{schedule.name} is no longer in the file; --prune deletes it."
                )

    def _apply_rules(self) -> None:
        ws, applied = self._ws, self._applied
        drafts = {}
        for number, typed in enumerate(self._file.rules, 1):
            if self._skipped.intersection(str(typed.get(key)) for key in ("schedule", "run")):
                applied.notes.append(f"The file's rule {number} is left out, as its schedule is.")
                continue
            with located(f"rule {number}"):
                draft = draft_rule(ws, typed, self._origin, self._source)
            drafts[draft.meaning] = number, draft
        stored = ws.store.rules.all()
        # The old go first: together with the new they might make a cycle.
        for rule in stored:
            if rule.meaning in drafts:
                self._take(f"Rule {rule.id}", rule)
            elif self._is_kept_by_another(f"Rule {rule.id}", rule):
                continue
            elif self._source and rule.source == self._source:
                if self._prune:
                    applied.rules_pruned.append(rule_fields(ws, remove_rule(ws, rule.id)))
                else:
                    applied.notes.append(
                        f"Rule {rule.id} is no longer in the file; --prune removes it."
                    )
        known = {rule.meaning for rule in stored if not rule_refusal(ws, rule)}
        for meaning, (number, draft) in drafts.items():
            if meaning in known:
                applied.rules_unchanged.append(rule_fields(ws, draft))
                continue
            with located(f"rule {number}"):
                applied.rules_created.append(rule_fields(ws, add_rule(ws, draft)))
        for meaning, (number, draft) in drafts.items():
            if meaning not in known:
                applied.notes += [f"rule {number}: {each}" for each in unheard_failures(ws, draft)]


def _home(user: object) -> str:
    """From the system's accounts, where `expanduser` would ask the caller's HOME."""
    try:
        return (pwd.getpwnam(str(user)) if user else pwd.getpwuid(os.geteuid())).pw_dir
    except (KeyError, ValueError):
        raise BadInput("`~` names no home on this machine; write the path", field="user") from None
