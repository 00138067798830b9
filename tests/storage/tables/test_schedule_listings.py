from scheduler_tui.model.schedule import ScheduleFilter
from tests.support.flows import deploy, flow_of_steps


def test_counts_by_flow_follow_the_filter_and_the_listings_order(ws, bench):
    deploy(ws, flow_of_steps('run = "true"'))
    bench.add("a", flow="f", every="1h")
    for name in ("b", "c"):
        bench.add(name, every="1h")
    bench.add("d", at="in 1 hour")
    counts = ws.store.schedules.count_by_flow(ScheduleFilter(kinds=("repeat",)))
    assert list(counts.items()) == [("", 2), ("f", 1)]


def test_soonest_first_puts_those_that_will_not_fire_last(ws, bench):
    bench.add("off", at="in 1 hour", off=True)
    bench.add("later", at="in 3 hours")
    bench.add("sooner", at="in 2 hours")
    found = ws.store.schedules.find(ScheduleFilter(soonest_first=True))
    assert [each.name for each in found] == ["sooner", "later", "off"]
