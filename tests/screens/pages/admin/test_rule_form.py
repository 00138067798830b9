import pytest

from scheduler_tui.workspace.alerts.rules import list_rules
from tests.support.app.pilot import HOSTILE, using

TO_THE_WAY = ("A", "n", "enter", "enter")
FAILURES = ["failed", "timed_out", "lost"]


async def save(user, words="rule 1"):
    await user.press("ctrl+s")
    await user.until(lambda: words in user.toast)
    await user.settle()


async def test_a_url_is_all_that_a_rule_for_failures_needs(seeded):
    async with using(seeded) as user:
        await user.press(*TO_THE_WAY, "enter", *"json://u:secret@alerts.example.org/hook")
        await save(user, "Added rule 1")
        assert "alerts.example.org" in user.text
        assert "secret" not in user.text
    (rule,) = seeded.store.rules.all()
    assert (list(rule.kinds), rule.schedule_id) == (FAILURES, None)
    assert rule.target == "json://u:secret@alerts.example.org/hook"


async def test_one_schedule_runs_after_another(seeded):
    async with using(seeded) as user:
        await user.press("A", "n", "s", "enter", *"backup", "enter", "s", "enter", *"clean-t")
        await save(user)
    (listed,) = list_rules(seeded)
    assert listed.fields == {"on": ["succeeded"], "schedule": "backup", "run": "clean-tmp"}


async def test_only_the_chosen_way_is_saved(seeded):
    async with using(seeded) as user:
        await user.press(*TO_THE_WAY, "up", "up", "3", "enter", "enter", *"json://x")
        await user.press("up", "c", "enter", *"no-such-pager now")
        await save(user, "no-such-pager is not on the job's PATH")
    (listed,) = list_rules(seeded)
    assert (listed.fields["command"], listed.fields["after_failures"]) == ("no-such-pager now", 3)


async def test_the_same_rule_is_not_added_twice(seeded, clock):
    async with using(seeded) as user:
        for words in ("Added rule 1", "That is already rule 1"):
            await user.press(*TO_THE_WAY, "c", "enter", *"true")
            await save(user, words)
            await user.press("escape")
            clock.advance(seconds=1)
    assert len(seeded.store.rules.all()) == 1


@pytest.mark.parametrize(
    ("keys", "row", "words"),
    [
        (["enter"], "URL", "say where the events go"),
        (["enter", *"nonsense"], "URL", "✗"),
        (["m", "enter", *"a b"], "Address", "is not an address"),
        (["m", "enter", *"root", "pageup", "pageup", "down", *", oops"], "Events", "oops"),
        (["m", "enter", *"root", *["up"] * 3, "0"], "In a row", "✗"),
    ],
)
async def test_an_error_stands_by_its_row(seeded, keys, row, words):
    async with using(seeded) as user:
        await user.press(*TO_THE_WAY, *keys, "ctrl+s")
        await user.until(lambda: "Saving" not in user.text)
        lines = user.text.splitlines()
        under = lines[lines.index(user.line_with(f"›{row}")) + 1]
        assert "✗" in under
        assert words in under
    assert seeded.store.rules.all() == []


async def test_leaving_asks_only_if_something_was_typed(seeded):
    async with using(seeded) as user:
        await user.press("A", "n", "escape")
        assert "Press n to add one" in user.text
        await user.press("n", "enter", "enter", "enter", *HOSTILE[0], "escape", "n")
        assert HOSTILE[0] in user.text
        await user.press("escape", "y")
        assert "Press n to add one" in user.text


async def test_a_viewer_is_not_offered_the_form(seeded, as_viewer):
    as_viewer()
    async with using(seeded) as user:
        await user.press("A", "n")
        assert "No alert rules yet" in user.text
        assert "Press n" not in user.text
