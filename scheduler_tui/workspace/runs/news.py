"""What has gone wrong since a person last had the app open."""

from collections import Counter
from contextlib import suppress
from pathlib import Path

from scheduler_tui.frozen import frozen
from scheduler_tui.model.alerts.event import Event, EventFilter, EventKind
from scheduler_tui.model.failures.group import FailureGroup
from scheduler_tui.model.run import FAILURES, RunFilter
from scheduler_tui.workspace.workspace import Workspace

_MOST_READ = 500
# Hosts commit side by side, so an event can appear after others that have higher ids. It is
# looked for this many ids back, which is several passes' worth.
_OUT_OF_ORDER = 2000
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


@frozen
class News:
    # As "backup failed ×2, sync was missed", or "203 runs failed in 5 ways".
    words: str
    # The largest group that the new failures make.
    leading: FailureGroup | None
    # Whether the inbox tells most of it. The log of events tells all.
    mostly_in_inbox: bool


def read_news(ws: Workspace) -> News | None:
    seen_through, *also_seen = _seen(ws)
    found = _trouble_after(ws, seen_through, _MOST_READ + len(also_seen))
    events = [event for event in found if event.id not in also_seen][:_MOST_READ]
    if not events:
        return None
    more = "+" if len(events) == _MOST_READ else ""
    failures = [event for event in events if event.kind in FAILURES]
    groups = _groups_of(ws, failures)
    mostly_in_inbox = bool(groups) and 2 * len(failures) >= len(events)
    words = []
    if groups and len({event.ref for event in failures}) > 2:
        ways = "in the same way" if len(groups) == 1 else f"in {len(groups):,} ways"
        words = [f"{sum(group.runs for group in groups):,}{more} runs failed {ways}"]
        events = [event for event in events if event.kind not in FAILURES]
    tally = Counter(f"{event.ref or ''} {_WORDS[event.kind]}".strip() for event in events)
    words += [what if times == 1 else f"{what} ×{times}{more}" for what, times in tally.items()]
    if len(words) > 3:
        words[2:] = [f"and {len(words) - 2}{more} more"]
    return News(", ".join(words), next(iter(groups), None), mostly_in_inbox)


def note_looked(ws: Workspace) -> None:
    """Kept with the person's settings: a viewer cannot write to the store."""
    latest, path = ws.store.events.find(EventFilter(), 1), _mark(ws)
    seen_through = max(0, latest[0].id - _OUT_OF_ORDER) if latest else 0
    ids = [seen_through, *(each.id for each in _trouble_after(ws, seen_through, _OUT_OF_ORDER))]
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.write_text(" ".join(map(str, ids)), encoding="ascii")


def _groups_of(ws: Workspace, failures: list[Event]) -> list[FailureGroup]:
    """Of those that nobody has dealt with."""
    ids = tuple(event.run_id for event in failures if event.run_id)
    return ws.store.runs.failure_groups(RunFilter(in_inbox=True, ids=ids)) if ids else []


def _trouble_after(ws: Workspace, after_id: int, most: int) -> list[Event]:
    return ws.store.events.find(EventFilter(kinds=tuple(_WORDS), after_id=after_id), most)


def _seen(ws: Workspace) -> list[int]:
    """The id up to which all events were seen, and then the ids of later ones that were."""
    try:
        return [int(id[:18]) for id in _mark(ws).read_text(encoding="ascii").split()] or [0]
    except (OSError, ValueError):
        return [0]


def _mark(ws: Workspace) -> Path:
    return ws.settings_path.with_name(f"seen-{ws.store.info().uuid}")
