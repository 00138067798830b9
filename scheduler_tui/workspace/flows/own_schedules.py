"""Keeps a flow's own schedules in step with its file. All is planned before anything is written."""

from dataclasses import replace
from typing import Literal

from scheduler_tui.errors import BadInput
from scheduler_tui.frozen import frozen
from scheduler_tui.model.data import Data
from scheduler_tui.model.fields.spec_input import Origin, as_whole, build_spec
from scheduler_tui.model.fields.values import read_words
from scheduler_tui.model.fields.via import means_shared_files
from scheduler_tui.model.fields.when_input import RULE_FIELDS, WHEN_FIELDS, is_blank
from scheduler_tui.model.flows.checks.document import place_of
from scheduler_tui.model.flows.document_reader import Problems
from scheduler_tui.model.flows.flow import Flow
from scheduler_tui.model.flows.inputs import typed_data
from scheduler_tui.model.flows.stored import flow_of
from scheduler_tui.model.schedule import Schedule, ScheduleFilter
from scheduler_tui.model.spec import Spec
from scheduler_tui.timing.text.typed_times import GRACE
from scheduler_tui.workspace.flows.versions import find_version
from scheduler_tui.workspace.runs.unfinished import notes_on_runs
from scheduler_tui.workspace.schedules.edits import add_schedule, check_spec, save_spec
from scheduler_tui.workspace.schedules.enable import remove_schedule
from scheduler_tui.workspace.workspace import Workspace

Outcome = Literal["created", "changed", "unchanged", "removed", "passed"]


@frozen
class Planned:
    name: str
    outcome: Outcome
    existing: Schedule | None = None
    spec: Spec | None = None
    off: bool = False

    @property
    def is_change(self) -> bool:
        return self.outcome not in ("unchanged", "passed")


def source_of(flow: str, environment: str) -> str:
    return f"flow:{flow}/{environment}"


def plan_schedules(
    ws: Workspace, flow: Flow, environment: str, folder: str, problems: Problems
) -> list[Planned]:
    source = source_of(flow.name, environment)
    owned = ws.store.schedules.find(ScheduleFilter(source=source, deleted=None, newest_first=True))
    live = ws.store.deployments.live(flow.name, environment)
    before = flow_of(find_version(ws, flow.name, live[0].version)).schedules if live else ()
    earlier = {table["name"]: _timing(table) for table in before}
    plan = []
    for index, table in enumerate(flow.schedules):
        name = f"{flow.name}/{environment}/{table['name']}"
        namesakes = [each for each in owned if each.name == name]
        latest = namesakes[0] if namesakes else None
        with problems.at(place_of("schedule", index, table["name"])):
            typed = {**table, "name": name, "flow": flow.name, "env": environment}
            if not is_blank(after := table.get("after_success")):
                typed["after_success"] = _in_full(flow, environment, after)
            spec = _spec(ws, flow, typed, folder, latest)
            # "tomorrow 9am" must not move with every deploy.
            if latest and not latest.deleted_at and earlier.get(table["name"]) == _timing(table):
                spec = replace(spec, when=latest.spec.when)
            planned = _planned(ws, spec, namesakes, _was_released(ws, flow, table, spec))
            plan.append(replace(planned, off=table.get("off", False)))
    kept = {each.existing.id for each in plan if each.existing}
    named = {each.name for each in plan}
    unwanted = [
        Planned(each.name, "removed", each)
        for each in owned
        if each.id not in kept and not each.deleted_at
        if not (each.finished_at and each.name in named)
    ]
    return unwanted + plan


def carry_out(ws: Workspace, plan: list[Planned]) -> list[str]:
    """Returns what there is to say of runs that go on as they were."""
    notes = []
    for each in plan:
        if each.existing and each.outcome == "removed":
            notes += notes_on_runs(ws, each.existing, remove_schedule(ws, each.existing))
        elif each.spec and each.existing:
            saved = save_spec(ws, each.existing, each.spec, "deploy", deleted_at=None)
            notes += notes_on_runs(ws, each.existing, saved)
        elif each.spec:
            source = source_of(each.spec.flow or "", each.spec.env)
            add_schedule(ws, each.spec, off=each.off, source=source)
    return notes


def _in_full(flow: Flow, environment: str, names: object) -> list[str]:
    """A flow's own schedules may name each other as its file does."""
    own = {each["name"]: f"{flow.name}/{environment}/{each['name']}" for each in flow.schedules}
    return [own.get(name.strip(), name) for name in read_words(names, "after_success")]


def _spec(ws: Workspace, flow: Flow, typed: Data, folder: str, latest: Schedule | None) -> Spec:
    typed = {key: value for key, value in typed.items() if key != "off"}
    has_rule = any(not is_blank(typed.get(rule)) for rule in RULE_FIELDS)
    if not has_rule and "cron" not in typed:
        raise BadInput('say when it runs, or hold it with cron = ""', field="when")
    # Any expression will do for reading the other fields of one whose cron is not set.
    usual = {"cwd": folder} if means_shared_files(typed.get("via")) else {}
    whole = as_whole(usual | typed | ({} if has_rule else {"cron": "@daily"}))
    spec = build_spec(whole, ws.now(), Origin(folder), latest.spec if latest else None)
    flow.first_step(spec.channel, spec.start_step)
    return replace(
        spec,
        when=spec.when if has_rule else replace(spec.when, cron=()),
        data=typed_data(flow.inputs, spec.data, spec.when.zone, ws.now()),
    )


def _planned(ws: Workspace, spec: Spec, namesakes: list[Schedule], released: bool) -> Planned:
    existing = namesakes[0] if namesakes else None
    if existing and (existing.kind == "once") != (spec.when.kind == "once"):
        existing = None
    if at := spec.when.at:
        for each in namesakes:
            if each.finished_at and each.spec.when.at == at:
                return Planned(spec.name, "unchanged", each)
        if existing and not existing.is_live:
            existing = None
        if released and not (existing and existing.spec.when.at == at):
            return Planned(spec.name, "passed")
    if existing and existing.spec == spec and not existing.deleted_at:
        return Planned(spec.name, "unchanged", existing)
    # The flow is not deployed yet, and an old schedule with this name may be replaced.
    in_the_way = existing is None and any(not each.deleted_at for each in namesakes)
    check_spec(ws, replace(spec, flow=None, name="" if in_the_way else spec.name), existing)
    outcome: Outcome = "changed" if existing and not existing.deleted_at else "created"
    return Planned(spec.name, outcome, existing, spec)


def _was_released(ws: Workspace, flow: Flow, table: Data, spec: Spec) -> bool:
    """Whether its time has passed, but is one that an earlier version already had."""
    if spec.when.at is None or spec.when.at >= ws.now() - GRACE:
        return False
    versions = [each for each in ws.store.versions.of_flow(flow.name) if each.number > 0]
    tables = [other for version in versions for other in flow_of(version).schedules]
    return any(each["name"] == table["name"] and _timing(each) == _timing(table) for each in tables)


def _timing(table: Data) -> Data:
    return {key: value for key, value in table.items() if key in WHEN_FIELDS}
