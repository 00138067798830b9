"""Schedules under headings, read a page at a time however many there are."""

from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property

from rich.text import Text

from scheduler_tui.frozen import frozen
from scheduler_tui.model.run import Run
from scheduler_tui.model.schedule import Schedule, ScheduleFilter
from scheduler_tui.workspace.lookup import find_schedule
from scheduler_tui.workspace.reports.listings import Listed, Lister
from scheduler_tui.workspace.reports.selections import (
    kept_run,
    live_versions,
    schedules_by_id,
    select_schedules,
)
from scheduler_tui.workspace.workspace import Workspace
from screens.base.text import one_line
from screens.base.theme import QUIET
from screens.widgets.rows import Heading, PagedRows, place_of

RECENT_RUNS = 10


@frozen
class Group:
    title: str
    where: ScheduleFilter
    count: int
    # Its members, where `where` alone does not select them.
    ids: Sequence[int] | None = None


class Row:
    """What it is not given is read only if it comes into view."""

    def __init__(
        self, ws: Workspace, lister: Lister, id: int, schedule: Schedule | None = None
    ) -> None:
        self.id = id
        self._schedule = schedule
        self._ws = ws
        self._lister = lister

    @cached_property
    def schedule(self) -> Schedule:
        return self._schedule or find_schedule(self._ws, self.id)

    @cached_property
    def listed(self) -> Listed:
        return self._lister.listed(self.schedule, RECENT_RUNS)

    @cached_property
    def version(self) -> str:
        """Of its flow: the one that it would run now."""
        spec = self.schedule.spec
        if spec.pin:
            return f"v{spec.pin} pinned"
        live = live_versions(self._ws, spec.flow).get(spec.env) if spec.flow else None
        return f"v{live}" if live else ""

    @cached_property
    def booker(self) -> Run | None:
        return kept_run(self._ws, self.schedule.booked_by)


def grouped_rows(ws: Workspace, groups: Sequence[Group]) -> PagedRows[Row]:
    """A group with no title has no heading."""
    lister = Lister(ws)
    # Each group, with the place of its first member.
    placed: list[tuple[Group, int]] = []
    total = 0
    for group in groups:
        if group.count:
            placed.append((group, total + bool(group.title)))
            total += bool(group.title) + group.count

    def members(group: Group, start: int, end: int) -> list[Schedule]:
        if group.ids is None:
            return select_schedules(ws, group.where).page(end - start, start)
        return schedules_by_id(ws, group.ids[start:end])

    def page(limit: int, offset: int) -> Iterator[Row | Heading]:
        for group, first in placed:
            if group.title and offset <= first - 1 < offset + limit:
                title = Text(f"▾ {one_line(group.title)}", "bold")
                yield Heading(Text.assemble(title, (f" {group.count:,}", QUIET)))
            start, end = max(0, offset - first), min(group.count, offset + limit - first)
            if start < end:
                yield from (Row(ws, lister, each.id, each) for each in members(group, start, end))

    def ids_of(group: Group) -> Sequence[int]:
        return select_schedules(ws, group.where).ids() if group.ids is None else group.ids

    def every() -> Iterator[Row]:
        return (Row(ws, lister, id) for group, _ in placed for id in ids_of(group))

    def locate(key: Hashable) -> int | None:
        for group, first in placed:
            place = place_of(key, ids_of(group))
            if place is not None:
                return first + place
        return None

    return PagedRows(total, lambda limit, offset: list(page(limit, offset)), locate, every)
