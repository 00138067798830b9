"""Makes the runs that runners have asked for."""

from functools import partial

from scheduler_tui.engine.isolation import failure_of, unforeseen
from scheduler_tui.engine.peers import require_may_work
from scheduler_tui.errors import SchedulerError
from scheduler_tui.model.starts.request import Request
from scheduler_tui.workspace.lookup import find_schedule
from scheduler_tui.workspace.records import record_event
from scheduler_tui.workspace.runs.requests import grant_request, refuse_request
from scheduler_tui.workspace.workspace import Workspace

# People's changes and other hosts wait meanwhile.
_AT_ONCE = 64


def answer_requests(ws: Workspace) -> None:
    """A request is answered in the commit that makes its run, so no crash loses or repeats it."""
    with ws.transaction():
        require_may_work(ws, ws.store.info(), None)
        for request in ws.store.requests.unanswered(_AT_ONCE):
            if error := failure_of(ws, partial(grant_request, ws, request)):
                _refuse(ws, request, _words(error))


def _refuse(ws: Workspace, request: Request, why: str) -> None:
    if error := failure_of(ws, partial(refuse_request, ws, request, why)):
        # The store takes no run of that schedule, and this would always come first.
        ws.store.requests.remove(request)
        failure_of(ws, partial(_tell_of_loss, ws, request, _words(error)))


def _tell_of_loss(ws: Workspace, request: Request, why: str) -> None:
    schedule = find_schedule(ws, request.schedule_id)
    message = f"the run of {schedule.ref} that {request.actor} asked for could not be made: {why}"
    record_event(ws, "missed", message, schedule)


def _words(error: Exception) -> str:
    return str(error) if isinstance(error, SchedulerError) else unforeseen(error)
