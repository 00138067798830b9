"""Adds to an error the place in a file where it arose."""

from collections.abc import Iterator
from contextlib import contextmanager

from scheduler_tui.errors import BadInput, SchedulerError


@contextmanager
def located(place: str) -> Iterator[None]:
    """Says where in a file an error arose."""
    try:
        yield
    except SchedulerError as error:
        raise at_place(place, error) from None


def at_place(place: str, error: SchedulerError) -> SchedulerError:
    """The same kind of error, whose field now reads as a key of the file and not as a flag."""
    kind = next(each for each in type(error).__mro__ if each.__module__ == BadInput.__module__)
    placed: SchedulerError = kind(f"{place}: {error}")
    return placed
