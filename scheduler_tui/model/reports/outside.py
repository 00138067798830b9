"""A job that another program runs on this machine, as reports count it beside our own."""

from typing import NamedTuple

from scheduler_tui.timing.when import When


class OutsideJob(NamedTuple):
    # As the scan names it: "cron", "timer" and so on.
    kind: str
    name: str
    when: When
