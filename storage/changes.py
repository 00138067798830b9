from scheduler_tui.model.change import Change, ChangeFilter
from storage.table import ListedTable, Where

_SEARCHED = (
    "LOWER(subject || ' ' || action || ' ' || actor"
    " || ' ' || COALESCE(change_ref, '') || ' ' || COALESCE(reason, ''))"
)


class ChangeTable(ListedTable[Change, ChangeFilter]):
    def _where(self, wanted: ChangeFilter) -> Where:
        where = Where()
        where.holds("schedule_id = ?", wanted.schedule_id)
        where.holds("actor = ?", wanted.actor)
        where.contains(_SEARCHED, wanted.search)
        return where
