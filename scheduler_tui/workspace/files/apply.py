"""Makes the store agree with files of schedules, rules and flows, in one transaction."""

from collections.abc import Callable, Iterable

from scheduler_tui.errors import BadInput, NotFound, SchedulerError
from scheduler_tui.model.alerts.rule import Rule
from scheduler_tui.model.change import snapshot
from scheduler_tui.model.fields.file_entries import FILE_SOURCE, Entry, ScheduleFile, split_source
from scheduler_tui.model.fields.locations import at_place, located
from scheduler_tui.model.fields.spec_fields import differences
from scheduler_tui.model.schedule import Schedule, why_over
from scheduler_tui.model.spec import Spec
from scheduler_tui.timing.text.phrases import listed
from scheduler_tui.workspace.access import rule_refusal
from scheduler_tui.workspace.alerts.rules import (
    add_rule,
    authorize_rule,
    remove_rule,
    rule_fields,
    unheard_failures,
)
from scheduler_tui.workspace.files.applied import Applied
from scheduler_tui.workspace.files.declarations import Declarations, Shareable
from scheduler_tui.workspace.files.file_set import FileSet
from scheduler_tui.workspace.files.flows import changed_flows, prune_flows
from scheduler_tui.workspace.files.scope import Scope
from scheduler_tui.workspace.files.wanted import Draft, Wanted
from scheduler_tui.workspace.flows.deploys import deploying
from scheduler_tui.workspace.records import as_one_change, record_change
from scheduler_tui.workspace.runs.unfinished import notes_on_runs
from scheduler_tui.workspace.schedules.edits import ScheduleAdder, save_spec
from scheduler_tui.workspace.schedules.enable import delete_schedule, require_time_ahead, turn_off
from scheduler_tui.workspace.workspace import Workspace

Entries = list[tuple[ScheduleFile, Entry]]
Progress = Callable[[Entries], Iterable[tuple[ScheduleFile, Entry]]]


def apply_files(
    ws: Workspace,
    files: FileSet,
    *,
    prune: bool = False,
    skip_past: bool = False,
    progress: Progress = iter,
) -> Applied:
    if prune and not all(file.source for file in files.schedule_files):
        raise BadInput('standard input has no name; add source = "NAME" to it', field="prune")
    # Flows stay out of the batch, as `undo` cannot take a deploy back.
    with as_one_change(ws) as batched:
        applied, scope = Applied(), Scope(ws, files)
        application = _Application(batched, files, scope, applied, prune)
        with deploying(ws, changed_flows(ws, files, applied), files.flow_env) as deploys:
            application.apply_schedules(progress, skip_past)
            application.apply_rules()
        applied.flows_deployed = deploys
        prune_flows(ws, files, scope, applied, prune)
        return applied


class _Application:
    def __init__(
        self, ws: Workspace, files: FileSet, scope: Scope, applied: Applied, prune: bool
    ) -> None:
        self._ws = ws
        self._files = files
        self._scope = scope
        self._applied = applied
        self._prune = prune
        self._wanted = Wanted(ws, files)
        self._declarations = Declarations(ws, scope)
        self._skipped: set[str] = set()

    def apply_schedules(self, progress: Progress, skip_past: bool) -> None:
        stored, adder = self._wanted.stored(), ScheduleAdder(self._ws)
        for file, entry in progress(self._files.entries):
            try:
                schedule = stored[entry.env].get(entry.name)
                if schedule and (spec := self._wanted.spec_for(file, entry, schedule)):
                    self._update(file, entry, schedule, spec)
                else:
                    self._create(adder, file, entry, skip_past)
            except SchedulerError as error:
                raise at_place(f"{file.label}: {entry.place}", error) from None
        self._prune_schedules()
        self._note_other_environments()

    def _create(
        self, adder: ScheduleAdder, file: ScheduleFile, entry: Entry, skip_past: bool
    ) -> None:
        spec, label = self._wanted.new_spec(file, entry), self._files.label(entry.env, entry.name)
        try:
            adder.add(spec, off=entry.off, source=file.source.text if file.source else None)
        except BadInput as error:
            if not (cause := why_over(spec, self._ws.now())):
                raise
            if not skip_past:
                hint = f"{error.message} (--skip-past leaves out all that are over)"
                raise BadInput(hint, field=error.field) from None
            self._skipped.add(entry.name)
            self._applied.notes.append(f"{label} is left out: {cause}.")
        else:
            self._applied.created[label] = spec

    def _update(self, file: ScheduleFile, entry: Entry, schedule: Schedule, spec: Spec) -> None:
        applied, label = self._applied, self._files.label(entry.env, entry.name)
        if schedule.has_had_its_one_run and spec.when != schedule.spec.when:
            applied.notes.append(
                f"{label} has had its one run and is left alone."
                " To run it again, give it a new name or delete it first."
            )
        saved = schedule
        if not schedule.has_had_its_one_run:
            saved = self._save(file, entry, schedule, spec)
        self._take(label, saved, file)
        if saved.revision == schedule.revision:
            applied.unchanged.append(label)
            return
        applied.changed_to.append(saved.spec)
        rows = differences(snapshot(schedule), snapshot(saved))
        applied.changed[label] = [row for row in rows if row[0] != "owner"]
        applied.notes += notes_on_runs(self._ws, schedule, saved)
        if not file.source and (schedule.source or "").startswith(FILE_SOURCE):
            applied.notes.append(f"{label} comes from another file ({schedule.source}).")

    def _take(self, name: str, item: Shareable, file: ScheduleFile) -> None:
        if owner := self._declarations.declare(item, file.source):
            self._applied.notes.append(
                f"{name} comes from another file ({owner}) too, and now belongs to this one."
            )

    def _is_kept_by_another(self, name: str, item: Shareable) -> bool:
        if owner := self._declarations.withdraw(item):
            self._applied.notes.append(
                f"{name} is no longer in the file, but stays: it belongs to"
                f" {owner.removeprefix(FILE_SOURCE)}, which declares it too."
            )
        return bool(owner)

    def _save(self, file: ScheduleFile, entry: Entry, schedule: Schedule, spec: Spec) -> Schedule:
        ws = self._ws
        if spec != schedule.spec:
            schedule = save_spec(ws, schedule, spec)
        if schedule.finished_at or entry.off == schedule.off:
            return schedule
        # As an edit, which is how a later `apply` tells it from a person's `off`.
        if entry.off:
            return turn_off(ws, schedule.id, action="edit")
        if self._file_turned_off(file, schedule):
            require_time_ahead(ws, schedule)
            return save_spec(ws, schedule, spec, off=False)
        self._applied.notes.append(f"{entry.name} was turned off by a person, and stays off.")
        return schedule

    def _file_turned_off(self, file: ScheduleFile, schedule: Schedule) -> bool:
        if not (file.source and self._declarations.is_own(schedule, schedule.source, file.source)):
            return False
        return self._wanted.is_off_by_edit(schedule)

    def _prune_schedules(self) -> None:
        ws, files, applied = self._ws, self._files, self._applied
        kept = {
            shared.id
            for shared in self._declarations.shared_schedules()
            if shared.name not in files.names.get(shared.environment, ())
            if self._is_kept_by_another(shared.name, shared)
        }
        dropped = (id for id in self._scope.dropped_schedules() if id not in kept)
        for schedule in filter(None, map(ws.store.schedules.get, dropped)):
            label = files.label(schedule.environment, schedule.name)
            if self._prune:
                self._scope.require_dropped(schedule)
                with located(f"pruning {label}"):
                    deleted = delete_schedule(ws, schedule.id)
                applied.pruned.append(label)
                applied.notes += notes_on_runs(ws, schedule, deleted)
            elif not schedule.finished_at:
                applied.notes.append(f"{label} is no longer in the file; --prune deletes it.")

    def _note_other_environments(self) -> None:
        applied, left = self._applied, self._scope.left_behind()
        for spec in applied.created.values() if left else ():
            if env := left.get(spec.name):
                applied.notes.append(
                    f"{env}/{spec.name} stays as it is. If it was to move to {spec.env}, delete it."
                )
        saved = [*applied.created.values(), *applied.changed_to] if self._files.env else []
        if pools := {spec.policy.pool for spec in saved} - {None}:
            uses = self._ws.store.schedules.count_by_pool()
            for pool in sorted(filter(None, pools)):
                others = [env for name, env, _ in uses if name == pool and env != self._files.env]
                if others:
                    applied.notes.append(f"Pool {pool} shares its slots with {listed(others)}.")

    def apply_rules(self) -> None:
        ws, applied = self._ws, self._applied
        drafts, left_out = self._wanted.rules(self._skipped)
        applied.notes += [f"{place} is left out, as its schedule is." for place in left_out]
        stored = ws.store.rules.all()
        # The old go first: together with the new they might make a cycle.
        for rule in stored:
            name = f"Rule {rule.id}"
            if same := drafts.get(rule.meaning):
                self._move_rule(rule, same)
                self._take(name, rule, same.file)
            elif not self._is_kept_by_another(name, rule) and self._scope.holds(rule.source):
                self._drop_rule(rule)
        known = {rule.meaning for rule in stored if not rule_refusal(ws, rule)}
        for meaning, draft in drafts.items():
            if meaning in known:
                applied.rules_unchanged.append(rule_fields(ws, draft.rule))
                continue
            with located(draft.place):
                for key, name in draft.not_made.items():
                    raise NotFound(f"{name} is not scheduled; take the rule out", field=key)
                applied.rules_created.append(rule_fields(ws, add_rule(ws, draft.rule)))
        for meaning, draft in drafts.items():
            if meaning not in known:
                notes = unheard_failures(ws, draft.rule)
                applied.notes += [f"{draft.place}: {note}" for note in notes]

    def _move_rule(self, rule: Rule, draft: Draft) -> None:
        ws = self._ws
        for key, old, new in self._wanted.folder_change(rule, draft):
            with located(draft.place):
                authorize_rule(ws, draft.rule)
            record_change(ws, "edit_rule", f"rule {rule.id}", {key: old}, {key: new})
            ws.store.rules.update(rule, spec=draft.rule.spec, owner=ws.actor)
            self._applied.notes.append(f"Rule {rule.id} runs in {new} from now on, not in {old}.")

    def _drop_rule(self, rule: Rule) -> None:
        ws, applied, env = self._ws, self._applied, self._scope.environment_of(rule)
        if not self._scope.covers(rule.source, env):
            if env is None and not split_source(rule.source)[1]:
                applied.notes.append(
                    f"Rule {rule.id} is for every environment, and so stays;"
                    " `scheduler notify remove` takes it out."
                )
        elif self._prune:
            self._scope.require_dropped(rule)
            applied.rules_pruned.append(rule_fields(ws, remove_rule(ws, rule.id)))
        else:
            applied.notes.append(f"Rule {rule.id} is no longer in the file; --prune removes it.")
