from datetime import timedelta

from screens.pages.schedules.schedule import SchedulePage
from tests.support.app.form import filling_in
from tests.support.app.pilot import using
from tests.support.app.seeded import add

JOB = {"name": "job", "command": "true"}


async def test_a_repeat_with_an_end_becomes_manual(ws):
    job = add(ws, "job", daily="09:00", count=5)
    async with filling_in(ws, "edit", job) as user:
        await user.fill(mode="t")
        await user.press("ctrl+s")
        assert (user.saved.spec.when.manual, user.saved.spec.when.count) == (True, None)


async def test_a_schedule_for_files(ws):
    async with filling_in(ws) as user:
        await user.fill(**JOB, mode="t", trigger="o", on_file="srv/*.csv", settle="1m")
        assert "For each file /srv/*.csv" in user.text
        await user.press("ctrl+s")
        when = user.saved.spec.when
    assert (when.on_file, when.settle) == ("/srv/*.csv", timedelta(minutes=1))


async def test_it_warns_of_files_that_are_there_already(ws, tmp_path):
    for name in ("a.csv", "b.csv"):
        (tmp_path / name).touch()
    async with filling_in(ws) as user:
        await user.fill(**JOB, mode="t", trigger="o", on_file=f"{tmp_path}/*.csv")
        await user.until("2 files there already will each get a run")
        await user.type("x")
        assert "there already" not in user.text


async def test_an_unknown_name_is_told_at_its_row(ws):
    add(ws, "extract", manual=True)
    async with filling_in(ws) as user:
        await user.fill(**JOB, mode="t", trigger="a", after_success="extrac")
        await user.press("ctrl+s")
        assert "did you mean extract" in " ".join(user.text.split())
        await user.press("end")
        await user.type("t")
        await user.press("ctrl+s")
        assert user.saved.spec.when.after_success == ("extract",)


async def test_the_list_and_the_page_show_what_it_waits_for_and_sets_off(ws):
    add(ws, "extract", daily="02:00")
    load = add(ws, "load", after_success="extract")
    add(ws, "mail", after_success="load")
    async with using(ws) as user:
        assert "0 of 1" in user.line_with("After extract")
        await user.open(SchedulePage(load.id))
        sets_off, _, waits_for = user.text.partition("Sets off")[2].partition("Waits for")
        assert ("mail" in sets_off, "○ extract" in waits_for) == (True, True)
        assert "s skip" not in user.text
