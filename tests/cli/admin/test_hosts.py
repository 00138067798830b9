import pytest

from tests.support.bench import GATED
from tests.support.system.crontab import as_daemon


def test_a_host_is_listed_and_retired(cli, bench):
    assert cli("host list --csv").out.startswith("name,state,labels,running")
    bench.add(now=True, command=GATED)
    bench.step_until(lambda: bench.states() == ["running"])
    assert [(host["name"], host["running"]) for host in cli.json("host list")] == [("here", 1)]
    assert "did you mean" in cli("host retire hera", code=3).err
    cli("host retire here", terminal=True, stdin="n\n", code=1)
    retired = cli.json("host retire here --reason 'disk died'")
    assert (retired["state"], retired["running"], retired["lost_runs"]) == ("retired", 0, [1])
    assert [run["state"] for run in cli.json("inbox")] == ["lost"]
    assert cli.json("history")[0]["reason"] == "disk died"
    assert cli.json("host retire here")["lost_runs"] == []


def test_a_host_that_is_not_known_is_warned_of(cli, bench):
    bench.step()
    warning = "No host is named or labelled hera"
    assert "No host" not in cli("add good --every 1d --host here -- true").err
    assert warning in cli("add typo --every 1d --host hera -- true").err
    assert warning in " ".join(cli("doctor", code=1).out.split())


def test_retiring_says_that_it_stops_no_loop(cli, bench):
    with as_daemon(bench):
        assert "`scheduler daemon --stop`" in cli("host retire here").out
    assert cli("host retire here").out == "Retired here.\n"


@pytest.mark.databases("postgres")
def test_a_daemon_lives_through_a_restart_and_its_namesake_is_refused(cli, postgres, tmp_path):
    elsewhere = {"SCHEDULER_HOME": str(tmp_path / "elsewhere")}
    cli.process("daemon --detach --host a")
    try:
        refused = cli.process("daemon --host a", env=elsewhere, code=4)
        assert "in use by a loop on another machine" in refused.err
        detached = cli.process("daemon --detach --host a", env=elsewhere, code=4)
        assert detached.err.count("Error") == 1
        postgres.stop()
        try:
            assert "cannot be reached" in cli.process("daemon --host b", code=5).err
        finally:
            postgres.start()
        cli.process("add job --every 1d --command 'echo hello'", env=elsewhere)
        assert cli.process("run job --wait --json", env=elsewhere).json["host"] == "a"
        assert cli.process("logs job", env=elsewhere).out == "hello\n"
    finally:
        cli.process("daemon --stop --host a")
