"""Moves a store to another database, so that at no moment both of them fire."""

from collections.abc import Callable
from dataclasses import replace

from scheduler_tui.errors import Conflict
from scheduler_tui.keeper.output import read_output
from scheduler_tui.model.limits import MIB
from scheduler_tui.timing.text.instants import format_second
from scheduler_tui.timing.text.phrases import counted
from scheduler_tui.workspace.access import is_enforced, is_team, is_unclaimed_backup, require_role
from scheduler_tui.workspace.records import record_change
from scheduler_tui.workspace.team.boundary import enforce
from scheduler_tui.workspace.team.people import make_admin
from scheduler_tui.workspace.upkeep.keep_days import days_kept, store_decides
from scheduler_tui.workspace.workspace import Workspace

NOT_ENFORCED_THERE = (
    "a SQLite store is not enforced: whoever can open it can read and change it all"
)


def require_movable(ws: Workspace) -> None:
    if not is_unclaimed_backup(ws):
        require_role(ws, "admin")
    info = ws.store.info()
    if info.moved:
        raise Conflict(info.sealed or "has moved", field="store")
    if executing := ws.store.attempts.open_runs():
        shown = ", ".join(map(str, executing[:5])) + ("…" if len(executing) > 5 else "")
        raise Conflict(
            f"{counted(len(executing), 'run')} still executing ({shown}); let them end under"
            " a loop, or stop them. `scheduler pause --all` keeps others from starting"
        )


def move_store(ws: Workspace, target: Workspace, copy_rows: Callable[[], None]) -> list[str]:
    """`copy_rows` fills the target from the source. Returns warnings about people's access."""
    here, there = ws.store.location, target.store.location
    _require_empty(ws, target)
    target = replace(target, change_ref=ws.change_ref, reason=ws.reason)
    # The source stays locked throughout, so nothing can start or change behind the copy.
    with ws.transaction() as now:
        require_movable(ws)
        sealed = ws.store.info().sealed
        record_change(ws, "copy_store", "store", {"store": here}, {"store": there})
        with target.transaction():
            _require_empty(ws, target)
            copy_rows()
            _copy_output(ws, target)
            if store_decides(ws) or store_decides(target):
                target.store.retention.set_days(days_kept(ws))
            for host in target.store.hosts.all():
                target.store.hosts.update(host, spool=None, stopped_at=host.stopped_at or now)
            # People have other names on another database, and somebody has to add those.
            if is_team(target):
                make_admin(target, "add_user")
            warnings = target.store.people.admit()
            if is_enforced(ws) and target.store.boundary:
                enforce(target)
            elif is_enforced(ws):
                warnings.append(NOT_ENFORCED_THERE)
            # If the next two commits do not both happen, at most the source fires.
            target.store.seal(
                f"this is a copy of {here} that was interrupted; if that one says it has moved,"
                " run `scheduler store review` here"
            )
        when = format_second(now)
        ws.store.seal(
            f"this store moved to {there} at {when}; use that with --store or SCHEDULER_STORE",
            moved=True,
        )
    with target.transaction():
        target.store.seal(sealed)
    return warnings


def _require_empty(ws: Workspace, target: Workspace) -> None:
    info = target.store.info()
    if info.uuid == ws.store.info().uuid and not info.sealed:
        raise Conflict("is the store that would be copied; name another", field="target")
    if not target.store.is_empty():
        holds = "still holds the store that moved away" if info.moved else "is not empty"
        raise Conflict(
            f"{target.store.location} {holds}; name a new file or an empty database",
            field="target",
        )


def _copy_output(ws: Workspace, target: Workspace) -> None:
    for attempt_id in ws.spool.output_ids():
        path, offset = ws.spool.output_path(attempt_id), target.store.output.end(attempt_id)
        while (chunk := read_output(path, offset, MIB // 4)).data:
            target.store.output.append(attempt_id, chunk.start, chunk.data)
            offset = chunk.end
