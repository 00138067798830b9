"""The flows among a set of files."""

from dataclasses import replace

from scheduler_tui.errors import Conflict
from scheduler_tui.model.fields.locations import located
from scheduler_tui.timing.text.phrases import some_of
from scheduler_tui.workspace.access import refusal
from scheduler_tui.workspace.files.applied import Applied
from scheduler_tui.workspace.files.file_set import FileSet
from scheduler_tui.workspace.files.scope import Scope
from scheduler_tui.workspace.flows.deploys import (
    FlowFile,
    check_flows,
    dependents,
    remove_flow,
)
from scheduler_tui.workspace.workspace import Workspace


def changed_flows(ws: Workspace, files: FileSet, applied: Applied) -> list[FlowFile]:
    """Those that need a deploy. The others only come to belong to their files."""
    env, changed = files.flow_env, []
    checked = check_flows(ws, [file for file, _ in files.flows], env)
    for (file, source), deploy in zip(files.flows, checked, strict=True):
        if deploy.changes_anything:
            changed.append(replace(file, declared_in=source.text))
            continue
        applied.flows_unchanged.append(deploy.flow)
        (live,) = ws.store.deployments.live(deploy.flow, env)
        if not (source.is_recorded_as(live.source) or refusal(ws, ws.actor, "member", env)):
            ws.store.deployments.update(live, source=source.text)
    return changed


def prune_flows(ws: Workspace, files: FileSet, scope: Scope, applied: Applied, prune: bool) -> None:
    """Comes last, so that only what is to stay can keep a flow from going."""
    dropped, env = scope.dropped_flows(), files.flow_env
    if not prune:
        words = "Flow {} is no longer in the files; --prune removes it."
        applied.notes += [words.format(each.flow) for each in dropped]
        return
    for each in dropped:
        scope.require_dropped(each)
        with located(f"pruning flow {each.flow}"):
            remove_flow(ws, each.flow, env)
            if users := _users(ws, each.flow, env):
                raise Conflict(
                    f"{some_of(users, 3)} could not start without it; keep its file,"
                    " or use `scheduler flow remove`"
                )
        applied.flows_pruned.append(each.flow)
    if dropped:
        # One that stays may call or remind one that has gone.
        check_flows(ws, [file for file, _ in files.flows], env)


def _users(ws: Workspace, flow: str, env: str) -> list[str]:
    rules = (each for each in ws.store.rules.all() if each.spec and each.spec.env == env)
    return [
        *(schedule.name for schedule in dependents(ws, flow, env)),
        *(f"rule {rule.id}" for rule in rules if rule.spec and rule.spec.flow == flow),
    ]
