"""Instants as text."""

from datetime import UTC, datetime

from scheduler_tui.timing.zone_data import zone_rules


def format_instant(instant: datetime) -> str:
    """As `2027-06-01T09:30:00Z`. Microseconds are written unless they are zero."""
    return instant.astimezone(UTC).isoformat().removesuffix("+00:00") + "Z"


def format_second(instant: datetime) -> str:
    """For sentences, where a fraction is only noise."""
    return format_instant(instant.replace(microsecond=0))


def format_local(instant: datetime, zone: str) -> str:
    """`2027-03-28T03:00:00+02:00`."""
    return instant.astimezone(zone_rules(zone)).isoformat()
