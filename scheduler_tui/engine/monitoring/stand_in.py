"""All hosts of a SQLite store are one machine, so a loop sees to the runs of those that have none.

That is how a run ends when its machine was renamed, or its container replaced, meanwhile.
"""

import time

from scheduler_tui.engine.monitoring.monitor import Monitor
from scheduler_tui.engine.monitoring.orphans import Orphans
from scheduler_tui.engine.one_by_one import OneByOne, recover_all_stranded
from scheduler_tui.model.plans.passes import Scope
from scheduler_tui.model.run import UNDER_WAY, RunFilter
from scheduler_tui.planner.claims import Claimant
from scheduler_tui.planner.recovery import unpin
from scheduler_tui.workspace.planning import planning
from scheduler_tui.workspace.workspace import Workspace

_LOOK_EVERY = 0.25


class StandIn:
    def __init__(self, ws: Workspace, host: str, boot_id: str) -> None:
        self._ws = ws
        self._host = host
        self._boot_id = boot_id
        self._orphans = Orphans()
        # Of the hosts that have jobs going, and no loop.
        self._watches: dict[str, Monitor] = {}
        self._looked = 0.0

    @property
    def is_busy(self) -> bool:
        return bool(self._watches)

    def tend(self, *, all_hosts: bool) -> bool:
        """Returns whether it wrote to the store."""
        store = self._ws.store
        is_due = self._watches and time.monotonic() - self._looked > _LOOK_EVERY
        if store.is_server or not (all_hosts or is_due) or store.info().sealed:
            return False
        self._looked = time.monotonic()
        # Taken out, so that none outlasts a failed transaction.
        watches, self._watches = self._watches, {}
        names = set(watches)
        if all_hosts:
            runs = store.runs.each(RunFilter(states=("running", "retrying")))
            names |= {run.host for run in runs if run.host} - {self._host}
        wrote = False
        for name in sorted(names):
            folder = self._ws.spool.prepare(name)
            if not folder.daemon_lock.is_held() and folder.loop_lock.acquire():
                try:
                    wrote |= self._record_ends(name, watches.get(name))
                finally:
                    folder.loop_lock.release()
        return wrote

    def _record_ends(self, host: str, watch: Monitor | None) -> bool:
        ws, store = self._ws, self._ws.store
        is_new = watch is None
        # Another loop may have had the lock since the last look.
        if watch is None or watch.open != {each.id: each for each in store.attempts.open_on(host)}:
            watch = Monitor(ws, host, self._boot_id, ws.spool.host(host), self._orphans)
        stops = store.outlook(Scope(host=host, targets=(host,))).stops
        for attempt_id in stops:
            watch.request_stop(attempt_id)
        results = watch.look(stops)
        each = OneByOne(ws, Claimant(host, (), self._boot_id, ""), "")
        for result in results:
            each.record(result)
        watch.note_recorded(each.recorded)
        if results or is_new:
            with ws.transaction():
                recover_all_stranded(ws, host)
                # A flow stays on its host for the sake of its files, which are here too.
                with planning(ws) as plan:
                    for run in store.runs.find(UNDER_WAY):
                        unpin(plan, run, host)
        watch.remove_spent_journals()
        if watch.open:
            self._watches[host] = watch
        return bool(results or is_new)
