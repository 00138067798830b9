from scheduler_tui.model.starts.hook import Hook
from storage.table import Table


class HookTable(Table[Hook]):
    def all(self) -> list[Hook]:
        return self.select("ORDER BY id")

    def of_schedule(self, schedule_id: int) -> list[Hook]:
        return self.select("WHERE schedule_id = ? ORDER BY id", schedule_id)

    def with_digest(self, digest: str) -> Hook | None:
        return self.first("WHERE digest = ?", digest)

    def digests(self) -> set[str]:
        return {digest for (digest,) in self.database.query("SELECT digest FROM hooks")}
