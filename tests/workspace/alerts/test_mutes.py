from datetime import timedelta

import pytest

from scheduler_tui.errors import NotFound
from scheduler_tui.workspace.alerts.mutes import list_mutes, mute_schedules, unmute_schedules
from scheduler_tui.workspace.schedules.history import last_own_change, undo

YEARLY = "0 0 1 1 *"
HOUR = timedelta(hours=1)


def ends(ws):
    return {each.subject: each.mute.ends_at - ws.now() for each in list_mutes(ws)}


def test_several_are_muted_all_or_none_and_each_change_can_be_undone(bench):
    ws = bench.ws
    for name in "ab":
        bench.add(name, cron=YEARLY)
    with pytest.raises(NotFound):
        mute_schedules(ws, ["a", "nothing"], ws.now() + HOUR)
    assert ends(ws) == {}
    mute_schedules(ws, ["a", "b"], ws.now() + HOUR)
    mute_schedules(ws, ["a"], ws.now() + 2 * HOUR)
    assert ends(ws) == {"a": 2 * HOUR, "b": HOUR}
    undo(ws, last_own_change(ws))
    unmute_schedules(ws, ["b"])
    assert ends(ws) == {"a": HOUR}
    undo(ws, last_own_change(ws))
    assert ends(ws) == {"a": HOUR, "b": HOUR}
