from scheduler_tui.workspace.team.environments import add_environment
from tests.support.app.pilot import using
from tests.support.app.seeded import add, add_run

REFS = ("staging/etl", "production/etl")


async def test_two_of_one_name_are_told_apart(ws):
    for env in ("staging", "production"):
        add_environment(ws, env)
        add_run(ws, add(ws, "etl", env=env, cron="0 9 * * *"), ws.now(), "failed")
    async with using(ws) as user:
        assert all(ref in user.text for ref in REFS)
        for page in ("inbox", "runs", "history"):
            user.app.open(page)
            await user.settle()
            assert all(ref in user.text for ref in REFS), user.text
            await user.press("escape")
        await user.press("/")
        await user.type("production/e")
        rows = user.app.home.tab.rows.rows
        assert [rows[n].schedule.ref for n in range(len(rows))] == ["production/etl"]
