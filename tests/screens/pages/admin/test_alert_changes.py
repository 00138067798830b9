from datetime import timedelta

from scheduler_tui.workspace.alerts.mutes import list_mutes
from scheduler_tui.workspace.alerts.rules import list_rules
from scheduler_tui.workspace.schedules.pauses import windows
from tests.support.app.page_scenes import add_url_rule
from tests.support.app.pilot import using


async def to_row(user, label):
    for _ in range(30):
        if f"›{label}" in user.text:
            return
        await user.press("tab")
    raise AssertionError(user.text)


async def test_an_edit_keeps_the_secret_that_it_does_not_show(seeded):
    rule = add_url_rule(seeded)
    async with using(seeded) as user:
        await user.press("A", "e")
        assert "alerts.example.org" in user.text
        assert "secret" not in user.text
        await to_row(user, "With a tag")
        await user.press(*"db", "ctrl+s")
        await user.until("all tagged db")
        assert seeded.store.rules.get(rule.id).target == rule.target
        await user.press("u")
    assert seeded.store.rules.all() == [rule]


async def test_a_mute_is_seen_and_ended_in_the_list_and_among_the_rules(seeded):
    async with using(seeded) as user:
        await user.press("escape", "m", *"2h", "enter")
        assert "muted 1" in user.text
        assert "muted until 16:02" in user.text
        await user.press("m")
        assert "muted" not in user.text
        await user.press("u", "A", "m", *"1h", "enter")
        assert "All alerts are muted until 15:02" in user.text
        await user.press("d", "d")
        assert list_mutes(seeded) == []
        await user.press("u")
        assert len(list_mutes(seeded)) == 1


async def test_alert_me_adds_moves_and_removes_the_schedules_own_rule(seeded):
    def alerts():
        return [(each.of, each.rule.target) for each in list_rules(seeded)]

    async def alert(*keys):
        await to_row(user, "Alert me")
        await user.press(*keys, "enter", "ctrl+s")

    async with using(seeded) as user:
        await user.press("n", *"fresh", "enter", *"true")
        await alert(*"not an address")
        assert "is not an address" in user.text
        assert seeded.store.schedules.named("fresh") is None
        await alert(*"ops@example.com")
        assert alerts() == [("fresh", "ops@example.com")]
        await user.press("e")
        await alert(*"json://me:secret@localhost/x")
        assert alerts() == [("fresh", "json://me:secret@localhost/x")]
        await user.press("e")
        await to_row(user, "Alert me")
        assert "secret" not in user.text
        await alert("space", "up")
        assert alerts() == []


async def test_enter_makes_a_quiet_time_a_maintenance_window(seeded):
    async with using(seeded) as user:
        await user.press("escape", "5", "W", "t", *"45m", "enter")
        await user.until(lambda: "45m" in user.text and "Weighing" not in user.text)
        chosen = user.app.screen.rows.current
        await user.press("enter")
        (window,) = windows(seeded)
        assert window.starts_at == chosen.starts_at
        assert window.ends_at - window.starts_at == timedelta(minutes=45)
        assert "Maintenance" in user.text
        await user.press("u")
        assert windows(seeded) == []
