from datetime import datetime
from typing import Any

from scheduler_tui.model.alerts.mute import Mute
from scheduler_tui.model.alerts.rule import Delivery, DeliveryFilter, Rule
from storage.codecs import microseconds
from storage.table import ListedTable, Table
from storage.trip import Statement, Trip
from storage.where import Where, marks


class RuleTable(Table[Rule]):
    def all(self) -> list[Rule]:
        return self.select("ORDER BY id")

    def only_of(self, schedule_id: int | None) -> list[Rule]:
        if schedule_id is None:
            return self.select("WHERE schedule_id IS NULL")
        return self.select("WHERE schedule_id = ?", schedule_id)

    def hearing(self, schedule_id: int | None) -> list[Rule]:
        rules = self.select("WHERE schedule_id IS NULL OR schedule_id = ?", schedule_id)
        return sorted(rules, key=lambda rule: rule.id)


class MuteTable(Table[Mute]):
    def ending_after(self, instant: datetime) -> list[Mute]:
        return self.select("WHERE ends_at > ? ORDER BY ends_at, id", microseconds(instant))

    def only_of(self, schedule_id: int | None) -> Mute | None:
        if schedule_id is None:
            return self.first("WHERE schedule_id IS NULL")
        return self.first("WHERE schedule_id = ?", schedule_id)

    def remove_ended(self, now: datetime) -> None:
        self.database.query("DELETE FROM mutes WHERE ends_at <= ?", (microseconds(now),))


class DeliveryTable(ListedTable[Delivery, DeliveryFilter]):
    def next_due(self) -> datetime | None:
        return self.earliest("due_at")

    def first_due(self, now: datetime, but_rules: list[int]) -> Delivery | None:
        others = f"AND rule_id NOT IN ({marks(but_rules)})" if but_rules else ""
        return self.first(
            f"WHERE due_at <= ? {others} ORDER BY due_at, id", microseconds(now), *but_rules
        )

    def put_off(self, rule_id: int, now: datetime, until: datetime) -> None:
        self.database.query(
            "UPDATE deliveries SET due_at = ? WHERE rule_id = ? AND due_at <= ?",
            (microseconds(until), rule_id, microseconds(now)),
        )

    def update_all(self, ids: list[int], **changes: Any) -> None:
        assignments = ", ".join(f"{column} = ?" for column in changes)
        values, trip = self.stored(changes).values(), Trip()
        trip.write(
            Statement(f"UPDATE deliveries SET {assignments} WHERE id IN (?)", (*values, ids))
        )
        self.database.send(trip)

    def told_between(self, rule_id: int, start: datetime, end: datetime) -> list[Delivery]:
        return self.select(
            "WHERE rule_id = ? AND told_at > ? AND told_at <= ? ORDER BY told_at, id",
            *(rule_id, microseconds(start), microseconds(end)),
        )

    def latest_tried(self, rule_id: int) -> Delivery | None:
        return self.first(
            "WHERE rule_id = ? AND tries > 0 AND (sent_at IS NOT NULL OR error IS NOT NULL)"
            " ORDER BY id DESC",
            rule_id,
        )

    def _where(self, wanted: DeliveryFilter) -> Where:
        where = Where()
        where.holds("rule_id = ?", wanted.rule_id)
        where.is_set("due_at", wanted.pending)
        where.is_set("sent_at", wanted.sent)
        where.is_set("error", wanted.failed)
        where.holds("error = ?", wanted.error)
        where.holds("created_at >= ?", wanted.since)
        where.holds("due_at <= ?", wanted.due_by)
        where.holds("id > ?", wanted.after_id)
        return where
