"""The few moves that tests make with a remote job."""

from scheduler_tui.workspace.runs.actions import stop_run

# It notes each start, prints, and goes on until the test calls `open_gate`.
WAITING = (
    "echo $SCHEDULER_ATTEMPT >> starts; echo before; while [ ! -e gate ]; do sleep 0.05; done;"
    " echo after; exit 7"
)
# It has a child, and a grandchild in a group of its own.
FAMILY = "sleep 600 & echo $! >> pids; timeout 600 sh -c 'echo $$ >> pids; exec sleep 600' & wait"


def add(bench, far, command, name="job", options=None, **typed):
    typed = {"now": True, "cwd": str(bench.folder), **far.fields(**options or {}), **typed}
    return bench.add(name, command=command, **typed)


def run(bench, far, command, **typed):
    add(bench, far, command, **typed)
    bench.settle()
    return bench.runs()[-1]


def attempts(bench, ref="job"):
    return [each for run in bench.runs(ref) for each in bench.ws.store.attempts.of_run(run.id)]


def lines(bench, name):
    path = bench.folder / name
    return path.read_text().split() if path.exists() else []


def until_printed(bench, words="before"):
    bench.step_until(lambda: bench.runs() and words in bench.output(bench.runs()[-1]))


def until_waiting(bench, words):
    bench.step_until(lambda: any(words in (each.waits or "") for each in attempts(bench)))


def until_forgotten(bench, far, *, of=None):
    handles = [each.via["handle"] for each in of or attempts(bench)]
    assert handles
    desk = bench.loop.folder.relay
    bench.step_until(lambda: not any(desk.glob("*.*")))
    assert [trace for trace in far.traces() if any(each in trace for each in handles)] == []


def stop(bench):
    stop_run(bench.ws, bench.runs()[-1].id)
