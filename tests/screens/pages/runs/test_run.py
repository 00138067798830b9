from dataclasses import replace

import pytest

from screens.pages.runs.run import RunPage
from screens.pages.runs.run_facts import run_facts
from tests.support.app.page_scenes import latest_run
from tests.support.app.pilot import using
from tests.support.app.seeded import add, add_run
from tests.support.bench import GATED
from tests.support.flows import run_steps

NUMBERED = "".join(f"line {number}\n" for number in range(1, 1001))


def printed(ws, output, **facts):
    return add_run(ws, add(ws, "job", cron="0 9 * * *"), ws.now(), output=output, **facts)


async def test_output_is_followed_as_a_real_job_prints_it(bench, ws):
    bench.add(now=True, command=f"printf 'first\\n10%%'; {GATED}; printf '\\r100%%\\n'; exit 3")
    bench.step_until(lambda: bench.states() == ["running"])
    async with using(ws) as user:
        await user.open(RunPage(bench.runs()[0].id))
        await user.until(lambda: user.text.count("10%") == 2)
        assert "following" in user.text
        bench.open_gate()
        bench.settle()
        await user.refresh()
        assert "Failed, exit 3" in user.text
        assert "\n first" in user.text
        assert "\n 100%" in user.text
        assert "\n 10%" not in user.text


async def test_keys_move_through_the_output(ws):
    async with using(ws) as user:
        await user.open(RunPage(printed(ws, NUMBERED).id))
        assert "line 1000" in user.text
        await user.press("k")
        assert "line 1000" not in user.text
        await user.press("g", "j")
        assert "line 2 " in user.text.replace("\n", " ")
        assert "line 1 " not in user.text.replace("\n", " ")
        await user.press("pagedown")
        assert "line 2 " not in user.text.replace("\n", " ")
        await user.resize((40, 12))
        await user.press("G")
        assert "line 1000" in user.text


async def test_search_goes_from_match_to_match_and_comes_round(ws):
    output = f"an Error first\n{NUMBERED}error second\n{NUMBERED}"
    async with using(ws) as user:
        await user.open(RunPage(printed(ws, output).id))
        await user.press("/", *"error", "enter")
        assert "an Error first" in user.text
        await user.press("n")
        assert "error second" in user.text
        await user.press("n")
        assert "an Error first" in user.text
        await user.press("N")
        assert "error second" in user.text
        await user.press("/", *"[zz")
        assert "no “[zz”" in user.text
        await user.press("escape")
        assert "zz" not in user.text
        assert isinstance(user.app.screen, RunPage)


@pytest.mark.parametrize("filler", ["x", "a line of the log\n"])
async def test_ten_mebibytes_are_shown_to_their_end(ws, filler):
    output = "head" + filler * (((10 << 20) - 100) // len(filler)) + "tail"
    async with using(ws) as user:
        await user.open(RunPage(printed(ws, output).id))
        await user.until(lambda: "tail" in user.text.replace("\n", "").replace(" ", ""))
        await user.press("/", *"head", "enter")
        assert f"head{filler.strip()}" in user.text


async def test_stopping_asks_first(bench, ws):
    bench.add(now=True, command=GATED)
    bench.step_until(lambda: bench.states() == ["running"])
    async with using(ws) as user:
        await user.open(RunPage(bench.runs()[0].id))
        await user.press("x", "n")
        assert bench.runs()[0].stop_reason is None
        await user.press("x", "y")
        bench.settle()
        await user.refresh()
        assert "Cancelled" in user.text


async def test_a_retry_opens_and_leads_back_to_its_parent(seeded):
    failed = latest_run(seeded, "disk-check")
    async with using(seeded) as user:
        await user.open(RunPage(failed.id))
        await user.press("R")
        retry = latest_run(seeded, "disk-check")
        assert retry.parent_run == failed.id
        assert f"disk-check · run {retry.id}" in user.text
        await user.press("p")
        assert f"disk-check · run {failed.id}" in user.text
        await user.press("c")
        assert f"disk-check · run {retry.id}" in user.text


async def test_the_reminders_that_a_run_booked_are_a_key_away(seeded):
    async with using(seeded) as user:
        await user.open(RunPage(latest_run(seeded, "invoices").id))
        await user.press("c", "j", "enter")
        assert "billing remind" in user.line_with("command")
        await user.press("b")
        assert "invoices · run" in user.text


async def test_attempts_and_counts_are_shown(bench, ws):
    counts = """echo '{"counts": {"matched": 12, "failed": 1}}' > "$SCHEDULER_OUTPUT\""""
    bench.add(now=True, retries=1, command=f"test $SCHEDULER_ATTEMPT = 2 || exit 7; {counts}")
    bench.settle()
    bench.settle(minutes=1)
    async with using(ws) as user:
        await user.open(RunPage(bench.runs()[0].id))
        assert "exit code 7" in user.line_with(" attempt 1 ")
        assert "12 matched, 1 failed" in user.text


async def test_a_flow_shows_its_steps_and_is_resumed(bench, ws):
    run = run_steps(bench, 'run = "echo one"', 'wait_for = "1d"', 'run = "echo two"')
    async with using(ws) as user:
        await user.open(RunPage(run.id))
        assert "echo one" in user.line_with("● step 1")
        assert "wait for 1d" in user.line_with("◔ step 2")
        assert "echo two" in user.line_with("· step 3")
        await user.press("r")
        bench.settle()
        await user.refresh()
        assert "echo two" in user.line_with("● step 3")
        assert "\n two" in user.text


async def test_a_run_that_is_no_longer_kept_says_so(ws):
    async with using(ws) as user:
        await user.open(RunPage(99))
        await user.press("R", "v", "s")
        assert "no longer kept" in user.text


def test_a_remote_run_does_not_seem_to_run_on_its_loops_host(ws):
    run = add_run(ws, add(ws, "job", every="1h", via="ssh://db-1"), ws.now())
    facts = dict(run_facts(replace(run, pid=None), ws.now(), "UTC"))
    assert "host" not in facts
    assert run.host in facts["sent from"].plain
