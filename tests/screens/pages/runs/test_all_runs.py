from tests.support.app.pilot import using


async def test_rules_own_runs_are_hidden_until_asked_for(bench, ws, cli):
    cli("notify add --on failed --command 'echo told'")
    bench.add("good", now=True, command="echo fine")
    bench.add("bad", now=True, command="exit 1")
    bench.settle()
    async with using(ws) as user:
        await user.press("R")
        assert "Runs · 2 runs" in user.text
        await user.press("a")
        assert "Runs · 3 runs" in user.text
        await user.until("told")
        await user.press("/", *"status:fail", "enter")
        assert "Runs · 1 run" in user.text
        await user.press("enter")
        assert "exit 1" in user.line_with("command")
