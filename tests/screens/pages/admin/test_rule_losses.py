"""What a rule does not tell of is shown in the app."""

from scheduler_tui.engine.daemon.delivery import send_pending
from scheduler_tui.model import limits
from scheduler_tui.model.fields.spec_input import Origin
from scheduler_tui.workspace.alerts.rules import add_rule, draft_rule
from scheduler_tui.workspace.records import record_event
from tests.support.app.pilot import using
from tests.support.web import web_server


async def test_messages_that_went_into_a_summary_are_counted(ws, monkeypatch):
    monkeypatch.setattr(limits, "PENDING_MESSAGES", 2)
    with web_server() as web:
        typed = {"on": "overdue", "url": web.url, "one_by_one": True}
        add_rule(ws, draft_rule(ws, typed, Origin.here()))
        with ws.transaction():
            for _ in range(7):
                record_event(ws, "overdue", "late")
        send_pending(ws)
    async with using(ws) as user:
        await user.press("E", "r")
        assert "5 dropped" in user.text
        assert "5 messages went into a summary" in user.text


async def test_the_form_says_what_failed_leaves_out(seeded):
    async with using(seeded) as user:
        await user.press("A", "n", "o", "enter", *"failed", "enter", "enter", "enter", *"json://x")
        await user.press("ctrl+s")
        await user.until(lambda: "`failures` stands for all three" in user.toast)
