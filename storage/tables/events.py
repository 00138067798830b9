from scheduler_tui.model.alerts.event import Event, EventFilter
from storage.table import ListedTable
from storage.where import Where


class EventTable(ListedTable[Event, EventFilter]):
    def _where(self, wanted: EventFilter) -> Where:
        where = Where()
        where.holds("schedule_id = ?", wanted.schedule_id)
        where.among("kind", wanted.kinds or None)
        where.holds("id > ?", wanted.after_id)
        where.contains("LOWER(kind || ' ' || message)", wanted.search)
        return where
