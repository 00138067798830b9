"""The page of health findings."""

from tests.support.app.pilot import using
from tests.support.app.seeded import add, add_run


async def test_a_finding_shows_its_evidence_and_leads_to_the_run(ws, clock):
    add(ws, "broken", cron="0 9 * * *")
    for _ in range(2):
        add_run(ws, ws.store.schedules.named("broken"), clock.now, "failed", output="no token\n")
    async with using(ws) as user:
        await user.press("C")
        await user.until("1 finding")
        assert "all 2 of its runs failed" in user.line_with("› broken")
        await user.press("l")
        assert "no token" in user.text
        await user.press("escape", "/", *"flaky")
        assert "0 findings" in user.text
