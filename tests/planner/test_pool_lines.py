"""A pass reads only the front of a pool's line, and still serves it in order."""

from scheduler_tui.workspace.runs.actions import run_now
from tests.support.passes import DryHost


def test_a_newcomer_does_not_pass_the_line_when_its_first_drops_out(
    bench, store_location, tmp_path, clock
):
    host = DryHost(store_location, tmp_path, clock, "here")
    for name, typed in {"holder": {}, "too late": {"max_late": "1m"}, "second": {}}.items():
        bench.add(name, now=True, pool="p", **typed)
        host.work()
        clock.advance(seconds=1)
    bench.add("newcomer", every="1d", pool="p")
    clock.advance(minutes=5)
    host.end()
    host.make_pass()
    run_now(bench.ws, "newcomer")
    host.work()
    host.ws.close()
    assert bench.states(None) == ["succeeded", "missed", "running", "queued"]
