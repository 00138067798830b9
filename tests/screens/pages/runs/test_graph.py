from threading import current_thread

from scheduler_tui.model.change import ChangeFilter
from scheduler_tui.workspace.runs import output
from scheduler_tui.workspace.runs.approvals import approve_run
from scheduler_tui.workspace.schedules.history import last_own_change
from screens.pages.runs.run import RunPage
from screens.pages.schedules.history import HistoryPage
from tests.support.app.form import filling_in
from tests.support.app.pilot import HOSTILE, using
from tests.support.app.seeded import add
from tests.support.bench import GATED
from tests.support.flows import deploy, flow_of_steps, run_steps
from tests.support.samples.graphs import asking_etl


async def test_a_question_with_fields_is_answered_from_waiting(bench, ws):
    run = asking_etl(bench)
    async with using(ws) as user:
        assert "1 to approve" in user.text
        await user.press("4")
        assert "Load tonight's figures?" in user.line_with("on approval")
        await user.press("a", "ctrl+s")
        assert "is empty" in user.text
        await user.press(*"a, b", "ctrl+s")
        assert "Approved run 1" in user.toast
        assert "to approve" not in user.text
    bench.settle()
    assert ws.store.runs.get(run.id).variables["tables"] == ["a", "b"]


async def test_one_key_approves_while_another_branch_runs(bench, ws):
    deploy(ws, flow_of_steps(f"run = '''{GATED}'''", 'needs = []\napprove = "Go on?"'))
    bench.add(flow="f", now=True)
    bench.step_until(lambda: bench.loop.running and bench.events("approval"))
    async with using(ws) as user:
        await user.press("4")
        assert "Waiting 1" in user.text
        await user.press("a")
        assert "Approved run 1" in user.toast
    bench.open_gate()
    bench.settle()
    assert bench.states() == ["succeeded"]


async def test_a_rejection_keeps_its_reason(bench, ws):
    run = run_steps(bench, 'approve = "[red]Go[/red] on?"')
    async with using(ws) as user:
        await user.open(RunPage(run.id))
        assert "resume" not in user.text
        await user.press("X", *"no", "enter")
        assert "rejected by" in user.line_with("✗ step 1")
        await user.press("escape", "H")
        assert "[red]Go[/red] on?" in user.text
    assert ws.store.changes.find(ChangeFilter(), 1)[0].reason == "no"


async def test_an_answer_is_in_its_schedules_history_but_is_not_undone(bench, ws):
    run = run_steps(bench, 'approve = "Go on?"')
    approve_run(ws, run.id)
    assert last_own_change(ws).action == "create"
    async with using(ws) as user:
        await user.open(HistoryPage(run.schedule_id))
        assert "run 1" in user.line_with("›")
        assert "Go on?" in user.text
        assert "r restore" not in user.text
        await user.press("j")
        assert "r restore" in user.text


async def test_the_output_of_many_items_is_read_on_another_thread(bench, ws, monkeypatch):
    run = run_steps(bench, f'for_each = {list(range(101))}\nrun = "echo said $DATA_item."')
    threads, read = set(), output.read_output

    def noted(*arguments):
        threads.add(current_thread())
        return read(*arguments)

    monkeypatch.setattr(output, "read_output", noted)
    async with using(ws) as user:
        threads.clear()
        await user.open(RunPage(run.id, "said 7."))
        await user.until("\n said 7.")
        assert len(threads - {current_thread()}) == len(threads) == 1
        await user.press("G")
        assert user.text.count("said 100.") == 1


async def test_enter_leads_to_a_steps_output_its_items_or_its_run(bench, ws):
    run = asking_etl(bench)
    approve_run(ws, run.id, ["tables=a"])
    bench.settle()
    async with using(ws) as user:
        await user.open(RunPage(run.id))
        assert "approved by" in user.line_with("●───╯ sign-off")
        await user.press("g", "enter")
        assert "\n 120 orders" in user.text
        assert "pulled" not in user.text
        await user.press("escape", "j", "enter")
        assert "us" in user.line_with("›")
        await user.press("enter")
        assert "\n pulled us" in user.text
        assert "pulled eu" not in user.text
        await user.press("escape", "escape", "G", "k", "enter")
        assert "notify · run 2" in user.text
        await user.press("escape", "F", "y")
        assert "job · run 3" in user.text
        assert "kept from run 1" in user.line_with(" load ")


async def test_the_longest_path_is_marked(bench, ws):
    steps = [("short", "[]", "1m"), ("long", "[]", "5m"), ("last", '["short", "long"]', "2m")]
    run = run_steps(bench, *(f'name = "{a}"\nneeds = {b}\nwait_for = "{c}"' for a, b, c in steps))
    for minutes in (1, 4, 1):
        bench.settle(minutes=minutes)
    async with using(ws) as user:
        await user.open(RunPage(run.id))
        assert "*" not in user.line_with("short")
        assert "5m *" in user.line_with("┤ long")
        assert "1m *" in user.line_with("last")
        assert "* longest path 6m" in user.text


async def test_a_large_graph_keeps_its_failure_and_its_sum_in_view(bench, ws):
    wide = [f'name = "{"part-" * 9}{n}"\nneeds = []\ndate = {{}}' for n in range(28)]
    item = HOSTILE[0]
    run = run_steps(
        bench, *wide, f'name = "bad"\nfor_each = ["{item}"]\nrun = "exit 3"', "run = 'true'"
    )
    async with using(ws) as user:
        await user.open(RunPage(run.id))
        assert "1 failed, 28 succeeded, 1 not reached" in user.text
        assert "1 item: 1 failed" in user.line_with("›")
        await user.press("enter")
        assert item[:20] in user.line_with("›")


async def test_a_list_input_is_typed_with_commas(ws):
    deploy(ws, flow_of_steps('run = "true"', head='inputs.regions = { type = "list" }'))
    job = add(ws, "job", flow="f", every="1d")
    async with filling_in(ws, "edit", job) as user:
        await user.go_to("input.regions")
        assert "list, with commas" in user.line_with("regions")
        await user.press(*"eu, us", "ctrl+s")
    assert ws.store.schedules.named("job").spec.data == {"regions": ["eu", "us"]}
