"""Which coming runs an edit or a restore adds, drops or moves."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime, timedelta
from itertools import islice, pairwise, takewhile

from scheduler_tui.frozen import frozen
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.model.spec import Spec
from scheduler_tui.timing.wall_clock import wall_time
from scheduler_tui.workspace.reports.forecast import Coming, preview
from scheduler_tui.workspace.workspace import Workspace

_SPAN = timedelta(days=7)
# Of each side: rare schedules are followed past the span, and frequent ones not to its end.
_FEWEST, _MOST = 2, 60

Move = tuple[datetime, datetime]


@frozen
class Impact:
    added: tuple[datetime, ...] = ()
    dropped: tuple[datetime, ...] = ()
    moved: tuple[Move, ...] = ()
    # The last instant that was compared; None if nothing was to run, before or after.
    through: datetime | None = None

    def __bool__(self) -> bool:
        return bool(self.added or self.dropped or self.moved)


def revived(schedule: Schedule, off: bool | None = None) -> Schedule:
    """The schedule as saving leaves it, apart from its settings. A restore may set `off`."""
    return replace(schedule, deleted_at=None, held=None, off=schedule.off if off is None else off)


def impact_of(ws: Workspace, schedule: Schedule, spec: Spec, off: bool | None = None) -> Impact:
    """What giving `spec` to the schedule does to the runs of the next week or so."""
    old = iter(()) if schedule.spec.fault else preview(ws, schedule.spec, schedule=schedule)
    new = preview(ws, spec, schedule=revived(schedule, off))
    sides = [(list(islice(coming, _FEWEST)), coming) for coming in (old, new)]
    through = max([ws.now() + _SPAN, *(seen[-1].at for seen, _ in sides if seen)])
    for seen, coming in sides:
        seen += _through(coming, through, _MOST - _FEWEST)
        if len(seen) == _MOST:
            through = seen[-1].at
    before, after = (
        {each.at for each in seen if each.at <= through and not each.withheld} for seen, _ in sides
    )
    dropped, added = sorted(before - after), sorted(after - before)
    moved = _moves(dropped, added, spec.when.zone, alone=not before & after)
    paired = {instant for move in moved for instant in move}
    return Impact(
        added=tuple(at for at in added if at not in paired),
        dropped=tuple(at for at in dropped if at not in paired),
        moved=tuple(moved),
        through=through if before or after else None,
    )


def _through(coming: Iterator[Coming], end: datetime, most: int) -> Iterator[Coming]:
    return takewhile(lambda each: each.at <= end, islice(coming, most))


def _moves(dropped: list[datetime], added: list[datetime], zone: str, alone: bool) -> list[Move]:
    """Runs have moved if old and new take turns throughout, or are as many on one day."""
    turns = sorted([*((at, False) for at in dropped), *((at, True) for at in added)])
    if alone and all(first[1] != second[1] for first, second in pairwise(turns)):
        return list(zip(dropped, added, strict=False))
    new_by_day = _by_day(added, zone)
    return [
        move
        for day, old in _by_day(dropped, zone).items()
        if len(old) == len(new_by_day.get(day, ()))
        for move in zip(old, new_by_day[day], strict=True)
    ]


def _by_day(instants: list[datetime], zone: str) -> dict[date, list[datetime]]:
    days: dict[date, list[datetime]] = {}
    for instant in instants:
        days.setdefault(wall_time(instant, zone).date(), []).append(instant)
    return days
