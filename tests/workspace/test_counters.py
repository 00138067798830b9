from scheduler_tui.workspace.upkeep.retention import prune
from tests.support.bench import GATED


def counted(cli):
    lines = cli("metrics").out.replace('environment="default"', "").splitlines()
    wanted = ("scheduler_runs_ended_total", "scheduler_run_duration_seconds")
    return dict(line.rsplit(" ", 1) for line in lines if line.startswith(wanted))


def test_counters_count_each_end_once_and_outlive_pruning(ws, bench, cli):
    bench.add(every="100d", command=GATED)
    path = bench.folder / "f.toml"
    path.write_text('name = "f"\n[[steps]]\nwait_for = "30s"\n')
    cli("flow deploy", path)
    bench.add("waits", every="100d", flow="f")
    bench.add("fails", every="100d", command="false")
    assert set(counted(cli).values()) == {"0"}
    for _ in range(13):
        cli("run job")
    cli("run fails")
    cli("run waits")
    bench.open_gate()
    bench.settle()
    bench.settle(seconds=30)
    cli("inbox dismiss --all --yes")
    before = counted(cli)
    ended = 'scheduler_runs_ended_total{{,state="{}"}}'.format
    assert [before[ended(state)] for state in ("succeeded", "failed", "skipped")] == [
        "2",
        "1",
        "12",
    ]
    within = 'scheduler_run_duration_seconds_bucket{{,le="{}"}}'.format
    assert [before[within(bound)] for bound in (15, 60, "+Inf")] == ["2", "3", "3"]
    assert 29 < float(before["scheduler_run_duration_seconds_sum{}"]) < 45
    bench.clock.advance(days=99)
    assert prune(ws, 1)["runs"] == 3
    assert counted(cli) == before
