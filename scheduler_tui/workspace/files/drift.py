"""Where the store differs from a set of files. It only reads, so a viewer can ask."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from scheduler_tui.errors import SchedulerError
from scheduler_tui.frozen import frozen
from scheduler_tui.model.change import Change, ChangeFilter
from scheduler_tui.model.fields.file_entries import FILE_SOURCE, Entry, ScheduleFile, split_source
from scheduler_tui.model.fields.locations import at_place
from scheduler_tui.model.fields.spec_fields import Fields, differences, to_fields
from scheduler_tui.model.flow_records import Deployment
from scheduler_tui.model.flows.document_differences import document_differences
from scheduler_tui.model.schedule import Schedule, ScheduleFilter, why_over
from scheduler_tui.model.spec import DEFAULT_ENVIRONMENT, Spec
from scheduler_tui.timing.text.phrases import some_of
from scheduler_tui.workspace.access import rule_refusal
from scheduler_tui.workspace.alerts.rules import rule_fields
from scheduler_tui.workspace.files.declarations import Declarations
from scheduler_tui.workspace.files.file_set import FileSet
from scheduler_tui.workspace.files.scope import Scope
from scheduler_tui.workspace.files.wanted import Wanted
from scheduler_tui.workspace.flows.deploys import Deploy, FlowFile, check_flows
from scheduler_tui.workspace.flows.versions import find_version
from scheduler_tui.workspace.workspace import Workspace

# In the files only; in both, but not the same; no longer in the files; never in any file.
State = Literal["missing", "changed", "dropped", "by_hand"]


@frozen
class Drift:
    kind: Literal["schedule", "rule", "flow"]
    name: str
    environment: str | None
    state: State
    # The file that has it, or had it.
    file: str | None
    # Each field, with the store's value and the file's, masked.
    differences: list[tuple[str, Any, Any]]
    last_change: Change | None = None


@dataclass
class Checked:
    drift: list[Drift] = field(default_factory=list)
    # How many schedules, rules and flows are as the files say.
    unchanged: int = 0
    notes: list[str] = field(default_factory=list)


def check_files(ws: Workspace, files: FileSet, *, skip_past: bool = False) -> Checked:
    with ws.store.reading():
        return _Check(ws, files, skip_past).carry_out()


class _Check:
    def __init__(self, ws: Workspace, files: FileSet, skip_past: bool) -> None:
        self._ws = ws
        self._files = files
        self._skip_past = skip_past
        self._wanted = Wanted(ws, files)
        self._scope = Scope(ws, files)
        self._declarations = Declarations(ws, self._scope)
        self._environments = sorted(files.names) or [DEFAULT_ENVIRONMENT]
        self._skipped: set[str] = set()
        self._turned_off: list[str] = []
        self._checked = Checked()
        self._paused = {each.schedule_id for each in ws.store.pauses.ending_after(ws.now())}

    def carry_out(self) -> Checked:
        checked = self._checked
        for part in (self._flows, self._schedules, self._other_schedules, self._rules):
            for drift in part():
                if drift.state == "changed" and not drift.differences:
                    checked.unchanged += 1
                else:
                    checked.drift.append(drift)
        self._advise(checked.drift)
        return checked

    def _advise(self, drift: list[Drift]) -> None:
        """On the drift that a plain `apply` would not mend, or would mend wrongly."""
        notes = self._checked.notes
        changed = [each for each in drift if each.state == "changed"]
        if off := self._turned_off:
            notes.append(
                f"`apply` leaves off what a person turned off: for {some_of(off, 3)}, use"
                " `scheduler on`, or write off = true."
            )
        is_moved = any(key == "cwd" for each in changed for key, _, _ in each.differences)
        if is_moved and not self._files.is_placed:
            notes.append("If the hosts have this checkout elsewhere, say where with --checkout.")

    def _schedules(self) -> Iterator[Drift]:
        stored = self._wanted.stored()
        for file, entry in self._files.entries:
            try:
                yield from self._schedule(file, entry, stored[entry.env].get(entry.name))
            except SchedulerError as error:
                raise at_place(f"{file.label}: {entry.place}", error) from None

    def _schedule(
        self, file: ScheduleFile, entry: Entry, schedule: Schedule | None
    ) -> Iterator[Drift]:
        if schedule and (spec := self._wanted.spec_for(file, entry, schedule)):
            wanted = schedule.spec if schedule.has_had_its_one_run else spec
            yield self._changed(file.label, schedule, wanted, entry.off)
            return
        spec = self._wanted.new_spec(file, entry)
        if self._skip_past and why_over(spec, self._ws.now()):
            self._skipped.add(entry.name)
        else:
            yield self._missing(file.label, spec, entry.off)

    def _changed(self, file: str, schedule: Schedule, spec: Spec, off: bool) -> Drift:
        off = schedule.off if schedule.finished_at else off
        rows = []
        if (spec, off) != (schedule.spec, schedule.off):
            rows = differences(to_fields(schedule.spec), to_fields(spec))
            rows += [("off", schedule.off, off)] * (off != schedule.off)
        if schedule.off and not off:
            is_files_own = self._wanted.is_off_by_edit(schedule)
            if not is_files_own or not split_source(schedule.source)[0]:
                self._turned_off.append(schedule.ref)
        if schedule.id in self._paused:
            self._checked.notes.append(f"{schedule.ref} has a pause, which is not drift.")
        change = self._last_change(schedule) if rows else None
        return Drift("schedule", spec.name, spec.env, "changed", file, rows, change)

    def _missing(self, file: str, spec: Spec, off: bool) -> Drift:
        deleted = self._ws.store.schedules.named(spec.name, spec.env)
        change = self._last_change(deleted) if deleted else None
        rows = differences(None, _settings(spec, off))
        return Drift("schedule", spec.name, spec.env, "missing", file, rows, change)

    def _extra(self, schedule: Schedule, state: State, file: str | None) -> Drift:
        rows = differences(_settings(schedule.spec, schedule.off), None)
        change = self._last_change(schedule)
        return Drift("schedule", schedule.name, schedule.environment, state, file, rows, change)

    def _other_schedules(self) -> Iterator[Drift]:
        """What has finished is history, and what a job booked or another file holds is theirs."""
        table = self._ws.store.schedules
        for schedule in filter(None, map(table.get, self._scope.dropped_schedules())):
            if not (schedule.finished_at or self._declarations.others(schedule)):
                yield self._extra(schedule, "dropped", _file_of(schedule.source))
        for env in self._environments:
            declared = self._files.names.get(env, ())
            where = ScheduleFilter(kinds=("repeat", "once"), environment=env, finished=False)
            others = [
                id for id, name in table.sort_values(where, "name").items() if name not in declared
            ]
            for schedule in filter(None, map(table.get, others)):
                is_declared = (schedule.source or "").startswith((FILE_SOURCE, "flow:"))
                if not (is_declared or schedule.booked_by):
                    yield self._extra(schedule, "by_hand", None)

    def _rules(self) -> Iterator[Drift]:
        ws, scope = self._ws, self._scope
        drafts, _ = self._wanted.rules(self._skipped)
        stored = ws.store.rules.all()
        working = {rule.meaning: rule for rule in stored if not rule_refusal(ws, rule)}
        for draft in drafts.values():
            env, label = scope.environment_of(draft.rule) or draft.file.env, draft.file.label
            if same := working.get(draft.rule.meaning):
                rows = self._wanted.folder_change(same, draft)
                yield Drift("rule", draft.place, env, "changed", label, rows)
            else:
                rows = _rows(None, rule_fields(ws, draft.rule) | draft.not_made)
                yield Drift("rule", draft.place, env, "missing", label, rows)
        for rule in stored:
            env = scope.environment_of(rule)
            if rule.meaning in drafts or self._declarations.others(rule):
                continue
            is_near = env in self._environments if env else not scope.names_its_environments
            if scope.covers(rule.source, env) or (is_near and not _file_of(rule.source)):
                file, rows = _file_of(rule.source), _rows(rule_fields(ws, rule), None)
                state: State = "dropped" if file else "by_hand"
                yield Drift("rule", f"rule {rule.id}", env, state, file, rows)

    def _flows(self) -> Iterator[Drift]:
        ws, files = self._ws, self._files
        flows = [file for file, _ in files.flows]
        for file, deploy in zip(flows, check_flows(ws, flows, files.flow_env), strict=True):
            yield self._flow(file, deploy)
            yield from self._own_schedules(file, deploy)
        yield from map(_extra_flow, self._scope.dropped_flows())
        # Files of schedules alone say nothing of flows, which may be deployed apart from them.
        if flows or files.folders:
            declared = {file.document["name"] for file in flows}
            live = ws.store.deployments.live(environment=files.flow_env)
            yield from (_extra_flow(e) for e in live if not (e.source or e.flow in declared))

    def _flow(self, file: FlowFile, deploy: Deploy) -> Drift:
        rows: list[tuple[str, Any, Any]] = []
        if deploy.previous != deploy.version:
            rows.append(("version", deploy.previous, deploy.version))
        if rows and deploy.previous:
            live = find_version(self._ws, deploy.flow, deploy.previous)
            rows += document_differences(live.document, file.document)
        state: State = "changed" if deploy.previous else "missing"
        return Drift("flow", deploy.flow, deploy.environment, state, file.path, rows)

    def _own_schedules(self, file: FlowFile, deploy: Deploy) -> Iterator[Drift]:
        for each in deploy.schedules:
            if each.existing and each.outcome == "removed":
                yield self._extra(each.existing, "dropped", file.path)
            elif each.existing and not each.existing.deleted_at:
                spec = each.spec or each.existing.spec
                yield self._changed(file.path, each.existing, spec, each.off)
            elif each.spec:
                yield self._missing(file.path, each.spec, each.off)

    def _last_change(self, schedule: Schedule) -> Change | None:
        changes = self._ws.store.changes.find(ChangeFilter(schedule_id=schedule.id), 1)
        return next(iter(changes), None)


def _extra_flow(deployment: Deployment) -> Drift:
    file, rows = _file_of(deployment.source), _rows({"version": deployment.version}, None)
    state: State = "dropped" if file else "by_hand"
    return Drift("flow", deployment.flow, deployment.environment, state, file, rows)


def _settings(spec: Spec, off: bool) -> Fields:
    return to_fields(spec) | ({"off": True} if off else {})


def _rows(stored: Fields | None, wanted: Fields | None) -> list[tuple[str, Any, Any]]:
    old, new = stored or {}, wanted or {}
    return [(name, old.get(name), new.get(name)) for name in old | new]


def _file_of(source: str | None) -> str | None:
    return split_source(source)[0] or None
