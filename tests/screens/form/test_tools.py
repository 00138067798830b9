"""Trying a command, the editor and the clipboard."""

import pytest

from scheduler_tui.model.run import RunFilter
from tests.support.app.form import filling_in
from tests.support.app.seeded import add


def states(ws):
    return [run.state for run in ws.store.runs.find(RunFilter())]


@pytest.mark.parametrize("run_loop", [False, True], ids=["no loop", "the app's loop"])
async def test_trying_shows_the_output_and_saves_nothing(ws, run_loop):
    async with filling_in(ws, run_loop=run_loop) as user:
        await user.fill(data_0="who=[/]", time="x")
        await user.go_to("command")
        await user.paste("""echo "it's $DATA_who" 'in' $PWD; exit 3""")
        await user.press("ctrl+t")
        await user.until("back to the form")
        assert "it's [/] in /" in user.text
        assert "Failed, exit 3" in user.text
        await user.press("escape")
        assert user.app.screen is user.form
    assert (ws.store.schedules.names(), states(ws)) == ([], ["failed"])


async def test_leaving_a_trial_stops_it(ws):
    async with filling_in(ws) as user:
        await user.fill(command="echo $((6*7)); sleep 600")
        await user.press("ctrl+t")
        await user.until(lambda: "│ 42" in user.text)
        await user.press("escape")
        await user.until(lambda: states(ws) == ["cancelled"])


async def test_there_is_nothing_to_try_without_a_command(ws):
    async with filling_in(ws) as user:
        await user.press("ctrl+t")
        assert (user.focused, states(ws)) == ("command", [])


async def test_trying_destructive_work_asks_first(ws):
    async with filling_in(ws, "edit", add(ws, "job", daily="9", destructive=True)) as user:
        await user.press("ctrl+t")
        assert "really runs it" in user.text
        await user.press("n")
    assert states(ws) == []


async def test_the_editor(ws, monkeypatch):
    async with filling_in(ws, "edit", add(ws, "job", daily="9", command="cd /srv")) as user:
        await user.go_to("command")
        monkeypatch.setenv("EDITOR", 'echo lost >"$1"; false')
        await user.press("ctrl+o")
        assert "status 1" in user.toast
        monkeypatch.setenv("EDITOR", "printf 'make\\r\\n' >>")
        await user.press("ctrl+o", "ctrl+s")
        assert user.saved.spec.command == "cd /srv\nmake"


async def test_the_add_line_is_copied_and_shown(ws):
    async with filling_in(ws) as user:
        await user.fill(name="job", command="date -u", repeat="w")
        await user.press("ctrl+y")
        assert user.app.clipboard == (
            "scheduler add job --command 'date -u' --weekly MON,TUE,WED,THU,FRI --time 09:00"
            " --zone Europe/Rome --cwd /"
        )
        assert "scheduler add job --command 'date -u'" in user.text


async def test_a_script_of_several_lines_is_edited_as_one(ws):
    async with filling_in(ws) as user:
        await user.press(*"job", "enter", *"cd /", "ctrl+n", *"make", "enter", *"x", "escape")
        assert user.form.draft["command"] == "cd /\nmake\nx"
        await user.burst("y", "z")
        await user.paste("\x1b[2J\r\nend")
        assert "4  end" in user.text
        await user.press("ctrl+s", "enter")
        assert user.focused == "mode"
        await user.press(*"2:30", "ctrl+s")
        assert user.saved.spec.command == "cd /\nmake\nxyz[2J\nend"
        assert user.saved.spec.when.cron == ("30 2 * * *",)
