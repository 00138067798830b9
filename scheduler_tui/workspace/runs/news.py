"""What has gone wrong since a person last had the app open."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from scheduler_tui.model.alerts.event import EventFilter, EventKind
from scheduler_tui.model.run import FAILURES, RunFilter
from scheduler_tui.workspace.workspace import Workspace

_MOST_READ = 500
_WORDS: dict[EventKind, str] = {
    "failed": "failed",
    "timed_out": "timed out",
    "lost": "was lost",
    "missed": "was missed",
    "overdue": "was overdue",
    "stopped": "was stopped",
    "held": "was held",
    "host_silent": "a host fell silent",
}


@dataclass(frozen=True)
class News:
    # As "backup failed ×2, sync was missed"; the latest first.
    words: str
    # Whether the inbox tells all of it. The log of events always does.
    all_in_inbox: bool


def read_news(ws: Workspace) -> News | None:
    where = EventFilter(kinds=tuple(_WORDS), after_id=_last_seen(ws))
    events = ws.store.events.find(where, _MOST_READ)
    if not events:
        return None
    more = "+" if len(events) == _MOST_READ else ""
    tally = Counter(f"{event.subject or ''} {_WORDS[event.kind]}".strip() for event in events)
    words = [what if times == 1 else f"{what} ×{times}{more}" for what, times in tally.items()]
    if len(words) > 3:
        words[2:] = [f"and {len(words) - 2}{more} more"]
    only_failures = all(event.kind in FAILURES for event in events)
    return News(
        ", ".join(words), only_failures and bool(ws.store.runs.find(RunFilter(in_inbox=True), 1))
    )


def note_looked(ws: Workspace) -> None:
    """Kept with the person's settings: a viewer cannot write to the store."""
    latest, path = ws.store.events.find(EventFilter(), 1), _mark(ws)
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.write_text(str(latest[0].id if latest else 0), encoding="ascii")


def _last_seen(ws: Workspace) -> int:
    try:
        return int(_mark(ws).read_text(encoding="ascii")[:18])
    except (OSError, ValueError):
        return 0


def _mark(ws: Workspace) -> Path:
    return ws.settings_path.with_name(f"seen-{ws.store.info().uuid}")
