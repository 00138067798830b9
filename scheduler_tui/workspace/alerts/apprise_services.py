"""Sends a message through Apprise, which is loaded only then."""

from functools import cache
from hashlib import sha256
from typing import Any

from scheduler_tui.errors import SchedulerError
from scheduler_tui.model.alerts.rule import FAILURE_KINDS


def service_for(url: str) -> Any:
    """None for a URL that Apprise has no service for."""
    from apprise import Apprise

    try:
        return Apprise.instantiate(url)
    except ValueError:
        return None


def notify(service: Any, event_kind: str, title: str, body: str, reached: set[str]) -> None:
    """Leaves out the URL's recipients that are in `reached`, and adds those that take it."""
    from apprise import Apprise, NotifyFormat, NotifyType

    kind = NotifyType.WARNING
    if event_kind in (*FAILURE_KINDS, "stopped"):
        kind = NotifyType.FAILURE
    elif event_kind in ("succeeded", "back_to_normal", "loop_started"):
        kind = NotifyType.SUCCESS
    earlier = frozenset(reached)
    # Services ask these about each recipient. Apprise's own remember for one call only.
    service.is_delivered = lambda key, per_message=False: _mark(key) in earlier
    service.mark_delivered = lambda key, per_message=False: reached.add(_mark(key))
    _refuse_lossy_redirects()
    with Apprise(service).notify(body, title, kind, NotifyFormat.TEXT) as result:
        if not result:
            said = [entry.message for entry in result.logs() if entry.level != "INFO"]
            raise SchedulerError(said[-1] if said else "it did not take the message")


def _mark(recipient: object) -> str:
    """A topic is as secret as a password."""
    return sha256(repr(recipient).encode()).hexdigest()[:16]


@cache
def _refuse_lossy_redirects() -> None:
    """The service then reports the redirect. Apprise's own switch would stop 307 and 308 too."""
    from requests import Response, Session

    usual = Session.get_redirect_target

    def target(session: Session, reply: Response) -> str | None:
        # An empty GET would follow. A 302 or 303 asks for that once it has taken the message.
        lossy = reply.status_code == 301 and reply.request.method != "GET"
        return None if lossy else usual(session, reply)

    Session.get_redirect_target = target  # type: ignore[method-assign, assignment]
