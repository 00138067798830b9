"""Reviews a timer as the schedule that it would become."""

import os
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from scheduler_tui.errors import BadInput, NotAllowed, SchedulerError
from scheduler_tui.importers.place import BadLine
from scheduler_tui.importers.review import Names, Review, candidate_for
from scheduler_tui.importers.systemd.meaning import meaning_of
from scheduler_tui.importers.systemd.place import TimerPlace
from scheduler_tui.importers.systemd.timers import Timer
from scheduler_tui.model.fields.spec_fields import to_fields
from scheduler_tui.model.spec import Spec
from scheduler_tui.timing.intervals import parse_step
from scheduler_tui.timing.occurrences import check_when, next_occurrence
from scheduler_tui.timing.text.phrases import listed
from scheduler_tui.workspace.reports.selections import all_hosts
from scheduler_tui.workspace.schedules.unfinished_handovers import unfinished_at
from scheduler_tui.workspace.workspace import Workspace

_SHARED = (
    "If a timer's job is still running at its next time, that run is skipped. systemd would start"
    " it as soon as the other had ended; `scheduler edit --overlap queue` comes closest."
)


def review_timer(ws: Workspace, timer: Timer, zone: str, names: Names | None = None) -> Review:
    """Writes nothing."""
    place = TimerPlace(timer)
    root = str(timer.manager.root)
    again = ["timer", place.key, *(["--root", root] if root != "/" else []), "--zone", zone]
    review = Review(place, place.read(), again, refusal=_refusal(place))
    if review.content and not unfinished_at(ws, place.key):
        review.taken_over = 1
        return review
    try:
        spec, differences = meaning_of(timer, zone, ws.now())
        check_when(spec.when, ws.now())
    except BadInput as error:
        review.bad.append(BadLine(0, str(error)))
        return review
    parked = not (timer.enabled or timer.manager.loose)
    names = names or Names(ws)
    found = candidate_for(ws, names, place.source, spec, differences, parked=parked)
    review.candidates.append(replace(found, left_off=partial(_left_off, place, found.spec)))
    if changed := _changed(found.spec, spec):
        review.warnings.append(
            f"{found.spec.name} was imported before, and differs from {place.label} in"
            f" {listed(changed)}. To import it afresh, delete it first."
        )
    review.differences.append(_SHARED)
    if len(all_hosts(ws)) > 1:
        review.differences.append(
            "Any of this store's hosts may run them; `scheduler edit --host` names one."
        )
    return review


def _refusal(place: TimerPlace) -> SchedulerError | None:
    manager = place.timer.manager
    if manager.loose:
        cause = f"systemd does not read {manager.loose}; name the installed timer, or use --on"
        return BadInput(cause, field="take_over")
    is_own = os.geteuid() == 0 or (manager.owner and manager.owner.uid == os.geteuid())
    if not (is_own or os.access(manager.own_folder, os.W_OK)):
        return NotAllowed(f"only root can stop {place.label}", field="take_over")
    return None


def _left_off(place: TimerPlace, spec: Spec, now: datetime) -> dict[str, Any]:
    """The facts by which a schedule goes on from where systemd stands."""
    coming, when = place.next_elapse(), spec.when
    if coming is None:
        return {}
    coming = max(coming, now + timedelta(seconds=1))
    if when.every:
        return {"counted_from": coming - parse_step(when.every).average}
    # It is waiting out a random delay or its AccuracySec, or the time after boot.
    own = next_occurrence(when, now)
    return {"extra_run": coming} if own is None or coming < own else {}


def _changed(stored: Spec, fresh: Spec) -> list[str]:
    old, new = to_fields(stored), to_fields(fresh)
    return [key for key in new if key not in ("name", "anchor") and old.get(key) != new[key]]
