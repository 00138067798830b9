from datetime import UTC, datetime, timedelta

# A Monday.
START = datetime(2027, 3, 1, 12, 0, tzinfo=UTC)


def utc(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


class FakeClock:
    def __init__(self, now=START):
        self.now = now

    def __call__(self):
        return self.now

    def advance(self, **span):
        self.now += timedelta(**span)

    def set(self, text):
        self.now = utc(text)
