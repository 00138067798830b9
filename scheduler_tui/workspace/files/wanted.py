"""What the files' entries come to, beside what is stored. It writes nothing."""

import os
import pwd
from collections.abc import Collection
from dataclasses import replace
from datetime import datetime
from functools import cached_property, partial
from typing import Any, NamedTuple

from scheduler_tui.errors import BadInput
from scheduler_tui.model.alerts.rule import LOOP_KINDS, Rule
from scheduler_tui.model.alerts.rule_input import read_kinds, read_rule
from scheduler_tui.model.change import Change, ChangeFilter
from scheduler_tui.model.fields.file_entries import Entry, ScheduleFile
from scheduler_tui.model.fields.kinds import FILE, FOLDER, PROGRAM
from scheduler_tui.model.fields.locations import located
from scheduler_tui.model.fields.spec_fields import INSTANT_FIELDS, Fields, to_fields
from scheduler_tui.model.fields.spec_input import Origin, as_whole, build_spec
from scheduler_tui.model.fields.table import names_of
from scheduler_tui.model.fields.values import read_text, read_words
from scheduler_tui.model.fields.via import means_shared_files
from scheduler_tui.model.fields.when_input import build_when, is_blank
from scheduler_tui.model.names import FullName
from scheduler_tui.model.schedule import Schedule, listed_as
from scheduler_tui.model.spec import Spec
from scheduler_tui.timing.when import When
from scheduler_tui.timing.zones import system_zone
from scheduler_tui.workspace.access import find_environment
from scheduler_tui.workspace.files.file_set import FileSet
from scheduler_tui.workspace.lookup import find_schedule
from scheduler_tui.workspace.schedules.edits import (
    as_saved,
    environment_in,
    require_not_deleted,
    require_own_settings,
)
from scheduler_tui.workspace.workspace import Workspace

_PATHS = (*names_of(FOLDER, FILE, PROGRAM), "on_file")
# In a rule's draft, the id of a schedule that the files have and the store does not.
_NOT_MADE = -1


class Draft(NamedTuple):
    rule: Rule
    file: ScheduleFile
    place: str
    # The fields that name a schedule which is not in the store.
    not_made: Fields


class Wanted:
    def __init__(self, ws: Workspace, files: FileSet) -> None:
        self._ws = ws
        self._files = files
        self._now = ws.now()
        if files.env:
            find_environment(ws, files.env)
        # A flow's own schedule has the environment in its name, which a file for several cannot.
        self._own = {
            f"{flow}/{table['name']}": f"{flow}/{files.flow_env}/{table['name']}"
            for file, _ in files.flows
            for flow in [file.document["name"]]
            for table in file.flow.schedules
        }

    def stored(self) -> dict[str, dict[str, Schedule]]:
        """The entries' schedules, by environment and name."""
        table = self._ws.store.schedules
        return {env: table.undeleted_named(names, env) for env, names in self._files.names.items()}

    def new_spec(self, file: ScheduleFile, entry: Entry) -> Spec:
        return self._spec(file, entry, self._now)

    def spec_for(self, file: ScheduleFile, entry: Entry, schedule: Schedule) -> Spec | None:
        """None if it has finished, and the entry needs a new schedule of the other kind."""
        require_own_settings(schedule)
        spec = self._spec_in_place_of(file, entry, schedule)
        if schedule.finished_at and (schedule.kind == "repeat") == (spec.when.kind == "once"):
            return None
        return as_saved(self._ws, spec)

    def rules(self, skipped: Collection[str]) -> tuple[dict[object, Draft], list[str]]:
        """By their meanings; and the places of those that are left out with their schedules."""
        drafts: dict[object, Draft] = {}
        left_out = []
        for file in self._files.schedule_files:
            for number, typed in enumerate(file.rules, 1):
                with located(place := f"{file.label}: rule {number}"):
                    rule = self._rule(file, typed)
                ids = {"schedule": rule.schedule_id, "run": rule.runs_id}
                not_made = {key: str(typed[key]).strip() for key in ids if ids[key] == _NOT_MADE}
                if any(name in skipped for name in not_made.values()):
                    left_out.append(place)
                else:
                    drafts[place if not_made else rule.meaning] = Draft(rule, file, place, not_made)
        return drafts, left_out

    def folder_change(self, rule: Rule, draft: Draft) -> list[tuple[str, Any, Any]]:
        """A rule's folder is no part of its meaning, and follows only a file that says where."""
        old, new = (each.spec.job.cwd if each.spec else None for each in (rule, draft.rule))
        is_said = self._files.is_placed or draft.file.cwd is not None
        is_files_own = draft.file.source and draft.file.source.is_same_file(rule.source)
        return [("cwd", old, new)] if old != new and is_said and is_files_own else []

    def _rule(self, file: ScheduleFile, typed: Fields) -> Rule:
        ws, source = self._ws, file.source.text if file.source else None
        env = environment_in(typed) or file.env
        typed = _confined(typed, file.env) if file.env else typed
        origin = Origin(_folder(file, None) or _home(None))
        find = partial(self._find, file, str(typed.get("of_env", "")).strip() or env)
        return read_rule(typed, origin, find, self._now, ws.actor, source)

    def is_off_by_edit(self, schedule: Schedule) -> bool:
        """As a file turns it off, and not by a person's `off`."""
        change = self._last_change(schedule, "off")
        return change is not None and change.action in ("create", "edit")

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

    def _find(self, file: ScheduleFile, preferred: str | None, ref: object) -> Schedule:
        """A name means the files' own schedule first, and then the one in their environment."""
        name = read_text(ref, "schedule").strip()
        if meant := self._declared(file, preferred, self._own.get(name, name)):
            found = self._ws.store.schedules.undeleted_named([meant.name], meant.environment)
            return found.get(meant.name) or self._stand_in(meant)
        schedule = find_schedule(self._ws, name, preferred)
        require_not_deleted(schedule)
        is_named_in_full = schedule.name != name and not self._files.env
        if file.env not in (None, schedule.environment) and not is_named_in_full:
            raise BadInput(f"{name} is in {schedule.environment}, not in {file.env}; add it there")
        return schedule

    def _declared(self, file: ScheduleFile, preferred: str | None, name: str) -> FullName | None:
        names = self._files.names
        if name in self._own.values():
            return FullName(self._files.flow_env, name)
        places = {env for env in names if name in names[env]}
        if len(places) > 1:
            places = {entry.env for entry in file.entries if entry.name == name} or places
        if len(places) > 1 or file.env:
            places &= {preferred}
        if places:
            return FullName(places.pop(), name)
        env, _, rest = name.partition("/")
        return FullName(env, rest) if rest in names.get(env, ()) else None

    def _stand_in(self, name: FullName) -> Schedule:
        spec = Spec(name.name, When("cron", "UTC"), env=name.environment)
        facts = {"id": _NOT_MADE, "uuid": "", "kind": "repeat", "owner": "", **listed_as(spec)}
        return Schedule(created_at=self._now, qualifier=name.environment, **facts)

    def _sender(self, file: ScheduleFile, entry: Entry, name: str) -> str:
        """In a file for one environment, a bare name never reaches into another."""
        if file.env and "/" not in name and name not in self._files.names[entry.env]:
            found = [each.environment for each in self._ws.store.schedules.live_named(name)]
            if found and entry.env not in found:
                raise BadInput(
                    f"{name} is not in {entry.env}; add it there, or write {found[0]}/{name}",
                    field="after_success",
                )
        return self._own.get(name, name)

    def _spec(
        self, file: ScheduleFile, entry: Entry, now: datetime, base: Spec | None = None
    ) -> Spec:
        typed = dict(entry.typed)
        if is_blank(typed.get("zone")):
            typed["zone"] = base.when.zone if base else self._zone
        for key in _PATHS:
            is_here = key != "cwd" or means_shared_files(typed.get("via"))
            if is_here and isinstance(path := typed.get(key), str):
                typed[key] = _with_home(path, typed.get("user"))
        if not is_blank(after := typed.get("after_success")):
            names = read_words(after, "after_success")
            typed["after_success"] = [self._sender(file, entry, name.strip()) for name in names]
        folder = _folder(file, typed.get("user"))
        if file.cwd and os.path.isabs(file.cwd):
            # Said outright, so that it holds for a remote job too.
            typed.setdefault("cwd", folder)
        spec = build_spec(typed, now, Origin(folder or _home(None)))
        if base and spec.when.anchor and is_blank(typed.get("anchor")):
            # An interval keeps counting from its stored anchor, unless the interval changed.
            spec = replace(spec, when=build_when(as_whole(typed), now, base.when))
        if is_blank(typed.get("cwd", folder)):
            spec = replace(spec, job=replace(spec.job, cwd=None))
        return spec

    def _spec_in_place_of(self, file: ScheduleFile, entry: Entry, schedule: Schedule) -> Spec:
        """A time such as `in 2h` stays what it came to when it was first applied."""
        base = None if schedule.spec.fault else schedule.spec
        spec = self._spec(file, entry, self._now, base)
        if spec == schedule.spec:
            return spec
        old, new = to_fields(schedule.spec), to_fields(spec)
        kept = {}
        for name in INSTANT_FIELDS & old.keys() & new.keys():
            change = self._last_change(schedule, name) if old[name] != new[name] else None
            then = change and to_fields(self._spec(file, entry, change.at, base))
            if then and then.get(name) == old[name]:
                kept[name] = old[name]
        if "at" in kept:
            kept |= {"now": None, "in": None}
        settled = replace(entry, typed=entry.typed | kept)
        return self._spec(file, settled, self._now, base) if kept else spec

    @cached_property
    def _zone(self) -> str:
        return system_zone()


def _confined(typed: Fields, env: str) -> Fields:
    """A rule hears only of its file's environment and runs there, unless it is about the loops."""
    given = {key for key, value in typed.items() if not is_blank(value)}
    has_work = not given.isdisjoint(("command", "flow"))
    own = {"env": env} if has_work and "env" not in given else {}
    chooses = ("schedule", "of_env") if has_work else ("schedule", "of_env", "env")
    if given.isdisjoint(chooses) and set(read_kinds(typed.get("on", ()), "on")) - set(LOOP_KINDS):
        own["of_env"] = env
    return typed | own


def _folder(file: ScheduleFile, user: object) -> str | None:
    """Where its jobs run, and its relative paths start."""
    if file.cwd is None:
        return file.folder
    return os.path.normpath(os.path.join(file.folder or _home(None), _with_home(file.cwd, user)))


def _with_home(path: str, user: object) -> str:
    return _home(user) + path[1:] if path.partition("/")[0] == "~" else path


def _home(user: object) -> str:
    """From the system's accounts, where `expanduser` would ask the caller's HOME."""
    try:
        return (pwd.getpwnam(str(user)) if user else pwd.getpwuid(os.geteuid())).pw_dir
    except (KeyError, ValueError):
        raise BadInput("`~` names no home on this machine; write the path", field="user") from None
