"""Deploying, rolling back and removing flows. Runs and reminders in flight are left alone."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime

from scheduler_tui.errors import BadInput, Conflict
from scheduler_tui.frozen import frozen
from scheduler_tui.model.data import Data
from scheduler_tui.model.fields.values import read_text
from scheduler_tui.model.flow_records import Deployment, FlowVersion
from scheduler_tui.model.flows.document_reader import Problems
from scheduler_tui.model.flows.flow import Flow, flow_from
from scheduler_tui.model.schedule import Schedule, ScheduleFilter
from scheduler_tui.model.spec import DEFAULT_ENVIRONMENT
from scheduler_tui.timing.text.advice import advise
from scheduler_tui.workspace.access import authorize_in, find_environment
from scheduler_tui.workspace.flows.calls import destroys
from scheduler_tui.workspace.flows.catalog import versions_of
from scheduler_tui.workspace.flows.holds import holds_of, review_holds
from scheduler_tui.workspace.flows.own_schedules import (
    Planned,
    carry_out,
    plan_schedules,
    source_of,
)
from scheduler_tui.workspace.flows.review import review_steps
from scheduler_tui.workspace.flows.versions import find_deployments, find_version
from scheduler_tui.workspace.records import record_change
from scheduler_tui.workspace.schedules.enable import remove_schedule
from scheduler_tui.workspace.workspace import Workspace


@frozen(kw_only=True)
class FlowFile:
    """A file whose document has passed `clean_document`."""

    path: str
    folder: str
    document: Data
    source: str
    # For the version that it may make; by default the deployer and the time of the deploy.
    message: str = ""
    author: str | None = None
    at: datetime | None = None
    # Its source, if `apply` deploys it.
    declared_in: str | None = None

    @property
    def flow(self) -> Flow:
        return flow_from(self.document)


@frozen(kw_only=True)
class Deploy:
    """What a deploy did, or would do."""

    flow: str
    environment: str
    version: int
    previous: int | None
    is_new_version: bool
    schedules: list[Planned]
    warnings: list[str]
    held: Sequence[Schedule] = ()

    @property
    def changes_anything(self) -> bool:
        return self.previous != self.version or any(each.is_change for each in self.schedules)


def check_flow(
    ws: Workspace,
    file: FlowFile,
    environment: str = DEFAULT_ENVIRONMENT,
    beside: Sequence[FlowFile] = (),
) -> Deploy:
    """Refuses what a deploy would refuse, apart from permissions. Writes nothing."""
    flow, problems = file.flow, Problems(file.path)
    arriving = {each.document["name"]: each.flow for each in (*beside, file)}
    warnings = review_steps(ws, flow, environment, arriving, problems)
    plan = plan_schedules(ws, flow, environment, file.folder, problems)
    problems.raise_any()
    warnings += [
        f"the time of {each.name} has passed, so it is not scheduled"
        for each in plan
        if each.outcome == "passed"
    ]
    warnings += [
        f"{each.name}: {advice}"
        for each in plan
        if each.spec and each.outcome in ("created", "changed")
        for advice in advise(each.spec.when, ws.now())
    ]
    versions = [each for each in ws.store.versions.of_flow(flow.name) if each.number > 0]
    alike = [each.number for each in versions if _same_content(each, file)]
    if alike[1:]:
        # People who cannot see each other's versions have numbered one file twice.
        been_here = (each.version for each in ws.store.deployments.history(flow.name, environment))
        alike = [number for number in been_here if number in alike] or alike
    live = ws.store.deployments.live(flow.name, environment)
    return Deploy(
        flow=flow.name,
        environment=environment,
        version=alike[0] if alike else ws.store.versions.next_number(flow.name),
        previous=live[0].version if live else None,
        is_new_version=not alike,
        schedules=plan,
        warnings=warnings,
    )


def deploy_flows(
    ws: Workspace, files: Sequence[FlowFile], environment: str = DEFAULT_ENVIRONMENT
) -> list[Deploy]:
    """All of them or none, so flows that remind each other can arrive together."""
    require_distinct(files)
    with deploying(ws, files, environment) as deploys:
        pass
    return deploys


def check_flows(ws: Workspace, files: Sequence[FlowFile], environment: str) -> list[Deploy]:
    return [check_flow(ws, file, environment, files) for file in files]


def require_distinct(files: Sequence[FlowFile]) -> None:
    paths: dict[str, str] = {}
    for file in files:
        if (first := paths.setdefault(file.document["name"], file.path)) != file.path:
            raise BadInput(f"{first} and {file.path} are the same flow; deploy one", field="file")


@contextmanager
def deploying(
    ws: Workspace, files: Sequence[FlowFile], environment: str, action: str = "deploy"
) -> Iterator[list[Deploy]]:
    """Schedules are held only at its end, so those that are made to fit meanwhile never are."""
    with ws.transaction():
        known = [holds_of(ws, environment, file.document["name"]) for file in files]
        deploys = [_deploy(ws, file, environment, files, action) for file in files]
        yield deploys
        deploys[:] = (
            replace(each, held=review_holds(ws, environment, each.flow, holds, rearm=True))
            for each, holds in zip(deploys, known, strict=True)
        )


def roll_back(
    ws: Workspace, name: str, environment: str = DEFAULT_ENVIRONMENT, to: int | None = None
) -> Deploy:
    """To a given version, or else to the one that was there before the present one first came."""
    with ws.transaction():
        find_environment(ws, environment)
        versions_of(ws, name)
        history = ws.store.deployments.history(name, environment)
        present = history[0] if history and to else find_deployments(ws, name, environment)[0]
        if to is None:
            arrival = max(i for i, each in enumerate(history) if each.version == present.version)
            if arrival + 1 == len(history):
                raise Conflict(
                    f"{name} had no version in {environment} before {present.version};"
                    " name one with --to"
                )
            to = history[arrival + 1].version
        version = find_version(ws, name, to)
        file = FlowFile(
            path=f"{name} version {to}",
            folder=present.folder,
            document=json.loads(version.document),
            source=version.source,
        )
        with deploying(ws, [file], environment, "rollback") as deploys:
            pass
        return deploys[0]


def remove_flow(ws: Workspace, name: str, environment: str | None = None) -> list[Deployment]:
    """Deletes its own schedules. Its versions stay, for the runs that have begun."""
    with ws.transaction():
        live = find_deployments(ws, name, environment)
        for each in live:
            destructive = find_version(ws, name, each.version).destructive
            authorize_in(ws, each.environment, destructive=destructive)
            own = ScheduleFilter(source=source_of(name, each.environment))
            for schedule in ws.store.schedules.find(own):
                remove_schedule(ws, schedule)
            ws.store.deployments.update(each, live=False)
            record_change(
                ws, "remove", f"flow {name}", _facts(each.environment, each.version), None
            )
        return live


def dependents(ws: Workspace, name: str, environment: str | None = None) -> list[Schedule]:
    """The schedules and reminders that could no longer start if the flow were removed."""
    users = ScheduleFilter(flows=(name,), environment=environment, finished=False)
    found = ws.store.schedules.each(users)
    return [each for each in found if each.source != source_of(name, each.environment)]


def version_from(ws: Workspace, file: FlowFile, number: int, environment: str) -> FlowVersion:
    flow = file.flow
    return FlowVersion(
        flow=flow.name,
        number=number,
        document=json.dumps(file.document),
        source=file.source,
        description=flow.description,
        operation=flow.operation,
        destructive=flow.destructive,
        message=read_text(file.message, "message"),
        author=file.author or ws.actor,
        at=file.at or ws.now(),
        environment=environment,
    )


def _deploy(
    ws: Workspace, file: FlowFile, environment: str, beside: Sequence[FlowFile], action: str
) -> Deploy:
    authorize_in(ws, environment, destructive=destroys(ws, file.flow, environment))
    deploy = check_flow(ws, file, environment, beside)
    for step in file.flow.steps:
        if step.kind == "remind":
            authorize_in(ws, step.action.get("env", environment))
    name, store = deploy.flow, ws.store
    if deploy.is_new_version:
        store.versions.add(version_from(ws, file, deploy.version, environment))
    live = store.deployments.live(name, environment)
    source = file.declared_in or (live[0].source if live else None)
    wanted = deploy.version, file.folder, source
    if not live or (live[0].version, live[0].folder, live[0].source) != wanted:
        for each in live:
            store.deployments.update(each, live=False)
        store.deployments.add(
            Deployment(
                flow=name,
                environment=environment,
                version=deploy.version,
                folder=file.folder,
                actor=ws.actor,
                at=ws.now(),
                source=source,
            )
        )
        before = _facts(environment, deploy.previous) if deploy.previous else None
        record_change(ws, action, f"flow {name}", before, _facts(environment, deploy.version))
    return replace(deploy, warnings=deploy.warnings + carry_out(ws, deploy.schedules))


def _same_content(version: FlowVersion, file: FlowFile) -> bool:
    """Compared as text, because to Python `true` equals 1."""
    stored, given = json.loads(version.document), file.document
    return json.dumps(stored, sort_keys=True) == json.dumps(given, sort_keys=True)


def _facts(environment: str, version: int) -> Data:
    return {"env": environment, "version": version}
