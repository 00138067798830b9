from tests.support.app.seeded import add, add_run


def test_a_run_is_compared_with_the_success_before_it(cli, ws, bench):
    job = add(ws, "job", cron="0 9 * * *", var=["TOKEN=old-secret"])
    add_run(ws, job, ws.now(), output="ancient\n")
    good = add_run(ws, job, ws.now(), output="start\n\x1b[32mdone\x1b[0m\n")
    add_run(ws, job, ws.now(), "failed", output="other\n")
    bench.edit(timeout="1h", var=["TOKEN=new-secret"])
    bad = add_run(ws, bench.schedule(), ws.now(), "failed", output="start\r\n1%\rdisk full")
    add_run(ws, bench.schedule(), ws.now(), output="later\n")
    diff = (
        f"--- run {good.id} (succeeded)\n+++ run {bad.id} (failed)\n"
        "@@ -1,2 +1,2 @@\n start\n-done\n+disk full\n"
    )
    out = cli(f"logs {bad.id} --diff").out
    assert out.endswith(diff)
    assert "timeout: none → 1h" in out
    assert "a hidden value changed" in out
    record = cli.json(f"logs {bad.id} --diff")
    assert (record["id"], record["against"]["id"], record["diff"]) == (bad.id, good.id, diff)
    assert {"field": "timeout", "before": None, "after": "1h"} in record["settings"]
    assert "secret" not in out + str(record)


def test_it_says_when_there_is_no_success_or_no_difference(cli, ws):
    job = add(ws, "job", cron="0 9 * * *")
    add_run(ws, job, ws.now(), output="09:00:01 ok\n")
    assert "no success of job" in cli("logs job --diff", code=3).err
    add_run(ws, job, ws.now(), output="09:00:02 ok\n")
    assert "+09:00:02 ok" in cli("logs job --diff").out
    same = cli("logs job --diff --ignore-times")
    assert (same.out, "Both printed the same" in same.err) == ("", True)
