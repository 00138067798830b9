"""A remote job in the form and on its run's page."""

import pytest

from scheduler_tui.model.run import RunFilter
from scheduler_tui.workspace.flows.progress import steps_of
from screens.pages.runs.run import RunPage
from screens.pages.runs.step import ItemsPage
from screens.widgets.detail import last_words
from tests.support.app.form import filling_in
from tests.support.app.pilot import using
from tests.support.far import jobs
from tests.support.flows import deploy, flow_of_steps

pytestmark = pytest.mark.databases("sqlite")


async def test_the_form_sends_a_job_elsewhere_without_this_machines_folder(bench):
    async with filling_in(bench.ws, "edit", bench.add(every="1h")) as user:
        await user.unfold("job")
        assert "via_option.0" not in user.form.sheet.rows
        await user.fill(via="ssh://me@web1")
        await user.go_to("via_option.0")
        await user.type("partition=gpu")
        await user.press("ctrl+s")
        assert "ssh has no option partition" in user.text
        await user.press("ctrl+u")
        await user.type("jump=gate")
        await user.press("ctrl+s")
    job = bench.schedule().spec.job
    assert (job.via, job.via_option, job.cwd) == ("ssh://me@web1", {"jump": "gate"}, None)


async def test_the_form_brings_it_back_without_its_options(bench):
    schedule = bench.add(every="1h", via="ssh://web1", via_option="jump=gate", cwd="/srv/there")
    async with filling_in(bench.ws, "edit", schedule) as user:
        await user.unfold("job")
        await user.go_to("via")
        await user.press("ctrl+u", "ctrl+s")
    job = bench.schedule().spec.job
    assert (job.via, job.via_option) == (None, {})
    assert job.cwd != "/srv/there"


async def test_a_runs_page_says_why_it_waits_and_then_where_it_ran(bench, sshd):
    jobs.add(bench, sshd, "echo hello")
    async with using(bench.ws) as user:
        with sshd.wire.down():
            jobs.until_waiting(bench, "cannot reach")
            await user.open(RunPage(bench.runs()[0].id))
            assert "where      cannot reach ssh://far" in user.text
        bench.settle()
        await user.refresh()
        await user.until(lambda: "hello" in user.text and "where      far" in user.text)


async def test_the_list_and_a_trial_say_why_the_far_side_could_not_start_it(bench, sshd):
    schedule = jobs.add(bench, sshd, "true", cwd="/nowhere", now=None, every="1h")
    async with filling_in(bench.ws, "edit", schedule) as user:
        await user.press("ctrl+t")
        await user.until("back to the form")
        assert "cannot enter the folder /nowhere" in user.text
    assert "/nowhere" in last_words(bench.ws, bench.ws.store.runs.find(RunFilter())[0])[-1].plain


async def test_an_item_that_could_not_start_says_why_in_full(bench, sshd):
    step = 'for_each = ["web1"]\nvia = "ssh://{item}"\nrun = ["no-such-program"]\n'
    deploy(bench.ws, flow_of_steps(f'{step}via_option.config = "{sshd.config}"'))
    bench.add(flow="f", command=None, now=True)
    bench.settle()
    run = bench.runs()[0]
    async with using(bench.ws) as user:
        await user.open(ItemsPage(run, steps_of(bench.ws, run)[0]))
        assert "cannot run no-such-program: it is not there" in user.text
