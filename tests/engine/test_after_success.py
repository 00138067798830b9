from dataclasses import replace

import pytest

from scheduler_tui.engine.daemon.tick import tick
from scheduler_tui.errors import BadInput
from scheduler_tui.workspace.reports.stalls.search import find_stalls
from scheduler_tui.workspace.runs.actions import run_now
from tests.support.bench import GATED


@pytest.fixture
def succeed(bench):
    """`report` runs after `a` and `b`. This runs those that it is given, to their end."""
    for name in "ab":
        bench.add(name, manual=True)
    bench.add("report", after_success="a,b")

    def run(*names):
        for name in names:
            run_now(bench.ws, name)
            bench.settle(seconds=1)

    return run


def test_a_manual_schedule_stays_active_and_never_fires(bench, cli):
    bench.add(manual=True)
    bench.settle(days=400)
    assert (bench.status(), bench.runs(), cli.json("why job")["cause"]) == ("active", [], "manual")
    cli("edit job --every 1h")
    bench.settle(hours=1)
    assert bench.states() == ["succeeded"]


def test_it_runs_once_each_has_succeeded_since_it_last_fired(bench, cli, succeed):
    succeed("a", "a")
    assert bench.runs("report") == []
    why = cli.json("why report")
    assert (why["cause"], why["waits_for"]) == ("waiting", ["b"])
    assert "waits for b to succeed" in why["message"]
    succeed("b", "b")
    (run,) = bench.runs("report")
    assert (run.state, run.parent_run) == ("succeeded", bench.runs("b")[0].id)
    assert cli.json("show report")["waits_for"] == ["a"]
    assert cli.json("show a")["sets_off"] == ["report"]
    succeed("a")
    assert len(bench.runs("report")) == 2


def test_a_failure_does_not_count(bench, succeed):
    bench.edit("b", command="false")
    succeed("a", "b")
    assert bench.runs("report") == []


def test_successes_with_no_loop_count_and_a_tick_follows_a_chain(bench, cli, succeed):
    bench.add("mail", after_success="report")
    cli("run a --wait")
    cli("run b --wait")
    assert bench.runs("report") == []
    bench.clock.advance(seconds=1)
    # A clock that moves, so that what follows is due after the tick began.
    ran = tick(
        replace(bench.ws, clock=lambda: bench.clock.advance(microseconds=1) or bench.clock()),
        "here",
    )
    assert [(run.name, run.state) for run in ran] == [
        ("mail", "succeeded"),
        ("report", "succeeded"),
    ]
    assert cli.json("tick") == []


def test_it_waits_for_its_own_last_run_and_is_not_skipped(bench):
    bench.add("a", manual=True)
    bench.add(after_success="a", command=GATED)
    for count in (1, 2, 3):
        run_now(bench.ws, "a")
        bench.step_until(lambda n=count: bench.states("a") == ["succeeded"] * n and bench.runs())
    bench.open_gate()
    bench.settle()
    assert bench.states() == ["succeeded"] * 2


def test_a_pause_puts_it_off_and_being_off_forgets(bench, cli, succeed):
    cli("pause report --for 1h")
    succeed("a", "b")
    assert (bench.runs("report"), cli.json("why report")["cause"]) == ([], "paused")
    bench.settle(hours=1)
    assert len(bench.runs("report")) == 1
    succeed("a")
    cli("off report")
    succeed("a", "b")
    cli("on report")
    succeed("b")
    assert len(bench.runs("report")) == 1


def test_a_rename_is_followed_and_a_deletion_is_a_stall(bench, cli, succeed):
    cli("run a --wait")
    cli("edit a --name first")
    assert bench.schedule("report").spec.when.after_success == ("first", "b")
    assert "report cannot run without b" in cli("delete b --yes").err
    assert [each.cause for each in find_stalls(bench.ws).found] == ["trigger"]
    assert "b (deleted)" in cli("why report").out
    bench.add("b", manual=True)
    succeed("b")
    assert (bench.states("report"), find_stalls(bench.ws).found) == (["succeeded"], [])


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ({"after_success": "a"}, "a after a"),
        ({"after_success": "report"}, "a after report after a"),
        ({"after_success": "reprot"}, "did you mean report"),
        ({"after_success": "b", "daily": "09:00"}, "give only one"),
        ({"after_success": "b", "count": 3}, "has no times"),
        ({"settle": "5s"}, "goes with on_file"),
        ({"on_file": "*", "overlap": "replace"}, "use queue"),
    ],
)
@pytest.mark.databases("sqlite")
def test_refusals(bench, succeed, typed, words):
    with pytest.raises(BadInput, match=words):
        bench.edit("a", **typed)
    assert bench.schedule("a").revision == 1


def test_a_file_may_name_ahead_and_turn_a_chain_round_but_not_close_it(cli, tmp_path):
    def apply(x, y, flags="", code=0):
        entry = '[[schedules]]\nname = "%s"\ncommand = "true"\n%s\n'
        (tmp_path / "s.toml").write_text(entry % ("x", x) + entry % ("y", y))
        return cli(f"apply {tmp_path}/s.toml {flags}", code=code)

    after_x, after_y, manual = 'after_success = ["x"]', 'after_success = "y"', "manual = true"
    for flags in ("--dry-run", ""):
        assert "cycle" in apply(after_y, after_x, flags, code=2).err
    assert cli.json("list") == []
    apply(manual, after_x)
    apply(after_y, manual)
    (tmp_path / "out.toml").write_text(cli("export").out)
    assert cli.json(f"apply {tmp_path}/out.toml")["unchanged"] == ["x", "y"]
    assert "does not run by the clock" in cli("export --format crontab").out


def test_a_flows_own_schedules_name_each_other_and_get_the_file(bench, cli):
    (bench.folder / "f.toml").write_text(
        'name = "f"\n[inputs.file]\ntype = "text"\nrequired = true\n[[steps]]\nrun = "true"\n'
        '[[schedules]]\nname = "then"\nafter_success = "load"\ndata = {file = "-"}\n'
        '[[schedules]]\nname = "load"\non_file = "*.csv"\n'
    )
    cli(f"flow deploy {bench.folder}/f.toml")
    (bench.folder / "a.csv").touch()
    assert bench.status("f/default/load") == "active"
    cli("run f/default/load --set file=a.csv --wait")
    bench.settle()
    assert bench.states("f/default/then") == ["succeeded"]


def test_why_tells_of_the_run_for_which_another_was_skipped(bench, cli):
    cli("add job --manual -- false")
    cli("run job")
    cli("run job")
    bench.settle()
    skipped, _, before = cli("why job").out.partition("Before that")
    assert ("skipped" in skipped, "failed" in before) == (True, True)
