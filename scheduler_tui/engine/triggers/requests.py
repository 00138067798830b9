"""Makes the runs that runners have asked for."""

from functools import partial

from scheduler_tui.engine.isolation import failure_of, unforeseen
from scheduler_tui.engine.peers import require_may_work
from scheduler_tui.errors import SchedulerError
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
                why = str(error) if isinstance(error, SchedulerError) else unforeseen(error)
                if failure_of(ws, partial(refuse_request, ws, request, why)):
                    # The store takes no run of that schedule, and this would always come first.
                    ws.store.requests.remove(request)
