"""Short ways to write instants and schedules' times."""

from datetime import UTC, datetime

from scheduler_tui.timing.when import When


def utc(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


def cron(*texts, zone="UTC", **settings):
    return When("cron", zone, cron=texts, **settings)


def every(step, zone="UTC", **settings):
    return When("every", zone, every=step, **settings)


# A Friday, 14:02 in Rome, where the clocks go forward on the Sunday.
NOW = utc("2027-03-26 13:02")
ROME = "Europe/Rome"
