from scheduler_tui.model.flow_records import Deployment, FlowVersion
from storage.table import Table
from storage.where import Where


class VersionTable(Table[FlowVersion]):
    def numbered(self, flow: str, number: int) -> FlowVersion | None:
        return self.first("WHERE flow = ? AND number = ?", flow, number)

    def next_number(self, flow: str, *, tested: bool = False) -> int:
        lowest, highest = (int(each or 0) for each in self.database.version_numbers(flow))
        return min(lowest, 0) - 1 if tested else max(highest, 0) + 1

    def of_flow(self, flow: str) -> list[FlowVersion]:
        return self.select("WHERE flow = ? ORDER BY number DESC", flow)


class DeploymentTable(Table[Deployment]):
    def live(self, flow: str | None = None, environment: str | None = None) -> list[Deployment]:
        where = Where()
        where.holds("live = 1")
        where.holds("flow = ?", flow)
        where.holds("environment = ?", environment)
        return self.select(f"{where} ORDER BY flow, environment", *where.parameters)

    def history(self, flow: str, environment: str) -> list[Deployment]:
        return self.select("WHERE flow = ? AND environment = ? ORDER BY id DESC", flow, environment)
