"""What the person asked for, by their own notes, and what follows from it for the audit."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

# A loop's idea of the time lags the machine's, by the way from the database and its own waits.
SLACK = timedelta(seconds=0.25)
NEVER = datetime.max.replace(tzinfo=UTC) - SLACK


@dataclass(frozen=True)
class Change:
    verb: str
    # A schedule's or a pool's name, or a run's id.
    subject: str | int
    # It took effect at some instant between these.
    began: datetime
    ended: datetime
    # False if the store failed meanwhile, so that it may or may not have been done.
    confirmed: bool = True
    value: object = None


class Changes:
    def __init__(self, changes):
        self._about = defaultdict(list)
        for change in changes:
            self._about[change.subject].append(change)

    def asked(self, verb, subject):
        return [change for change in self._about[subject] if change.verb == verb]

    def count_range(self, verb, subject):
        """How often it can have been done."""
        asked = self.asked(verb, subject)
        return range(sum(change.confirmed for change in asked), len(asked) + 1)

    def may_be_idle(self, name, at):
        """Whether the schedule can have been off or paused."""
        offs = self._spans("off", name, until="on")
        pauses = [
            (each.began, each.ended + timedelta(seconds=each.value))
            for each in self.asked("pause", name)
        ]
        return any(a - SLACK <= at <= b + SLACK for a, b, *_ in offs + pauses)

    def must_be_idle(self, name, at):
        """Whether it was certainly off or paused. Turning on, or another pause, ends a pause."""
        earlier = [each for each in self._about[name] if each.began - SLACK <= at]

        def in_force(verb, *ended_by):
            last = [each for each in earlier if each.verb in (verb, *ended_by)][-1:]
            return [c for c in last if c.verb == verb and c.confirmed and c.ended + SLACK < at]

        return bool(in_force("off", "on")) or any(
            at < pause.began + timedelta(seconds=pause.value) - SLACK
            for pause in in_force("pause", "on")
        )

    def possible_values(self, verb, subject, at, first):
        """What a setting, which began as `first`, can have been at that time."""
        spans = self._spans(verb, subject, until=verb)
        values = [value for a, b, value in spans if a - SLACK <= at <= b + SLACK]
        replaced = any(c.confirmed and c.ended + SLACK < at for c in self.asked(verb, subject))
        return values if replaced else [first, *values]

    def _spans(self, verb, subject, until):
        """For each such change, from when and until when it can have held, and its value."""
        spans, end = [], NEVER
        for change in reversed(self._about[subject]):
            if change.verb == verb:
                spans.append((change.began, end, change.value))
            if change.verb == until and change.confirmed:
                end = change.ended
        return spans
