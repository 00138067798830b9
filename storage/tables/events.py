from typing import ClassVar

from scheduler_tui.model.alerts.event import Event, EventFilter
from storage.qualifiers import subject_qualifier
from storage.table import ListedTable
from storage.where import Where


class EventTable(ListedTable[Event, EventFilter]):
    derived: ClassVar = {"qualifier": subject_qualifier("events")}

    def _where(self, wanted: EventFilter) -> Where:
        where = Where()
        where.holds("schedule_id = ?", wanted.schedule_id)
        where.among("kind", wanted.kinds or None)
        where.holds("id > ?", wanted.after_id)
        where.contains("LOWER(kind || ' ' || message)", wanted.search)
        return where
