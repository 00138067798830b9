import pytest

from scheduler_tui.model.fields.spec_input import build_spec
from scheduler_tui.workspace.schedules.enable import delete_schedule, skip_occurrence
from scheduler_tui.workspace.schedules.impact import impact_of
from tests.support.clock import utc


def impact(bench, off=None, **typed):
    schedule = bench.schedule()
    spec = build_spec(typed, bench.ws.now(), bench.origin, schedule.spec)
    return impact_of(bench.ws, schedule, spec, off)


@pytest.mark.parametrize(
    ("old", "new", "added_dropped_moved"),
    [
        ({"daily": "9"}, {"command": "date"}, (0, 0, 0)),
        ({"daily": "9"}, {"daily": "10"}, (0, 0, 7)),
        ({"daily": "9"}, {"daily": "9,17"}, (7, 0, 0)),
        ({"daily": "9,17"}, {"daily": "9,18"}, (0, 0, 7)),
        ({"daily": "9"}, {"weekdays": True}, (0, 2, 0)),
        ({"daily": "9"}, {"zone": "Europe/Rome"}, (0, 0, 7)),
        ({"daily": "9"}, {"count": "2"}, (0, 5, 0)),
        ({"weekly": "tue"}, {"weekly": "thu"}, (0, 0, 2)),
        ({"monthly": "20"}, {"monthly": "25"}, (0, 0, 2)),
        ({"daily": "9"}, {"cron": "@reboot"}, (0, 7, 0)),
        ({"cron": "* * * * *"}, {"cron": "*/2 * * * *"}, (0, 30, 0)),
        ({"in": "30d"}, {"in": "90d"}, (0, 0, 1)),
    ],
    ids=str,
)
def test_counts(bench, old, new, added_dropped_moved):
    bench.add(**old)
    found = impact(bench, **new)
    assert (len(found.added), len(found.dropped), len(found.moved)) == added_dropped_moved


def test_a_move_names_both_times(bench):
    bench.add(daily="9")
    assert impact(bench, daily="10").moved[0] == (utc("2027-03-02 09:00"), utc("2027-03-02 10:00"))


def test_new_times_bring_a_skipped_run_back(bench):
    bench.add(daily="9")
    skip_occurrence(bench.ws, "job")
    assert impact(bench, until="2028-01-01").added == (utc("2027-03-02 09:00"),)


def test_a_restore_can_bring_runs_back_or_turn_them_off(bench):
    bench.add(daily="9")
    assert len(impact(bench, off=True).dropped) == 7
    delete_schedule(bench.ws, "job")
    assert len(impact(bench).added) == 7


def test_nothing_changes_while_it_is_off(bench):
    bench.add(daily="9", off=True)
    assert not impact(bench, daily="10")
