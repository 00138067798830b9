"""The server's clock, which all hosts go by."""

import time
from datetime import UTC, datetime

from storage.trip import Row

NOW = "EXTRACT(EPOCH FROM clock_timestamp())::float8"
_TRUSTED_FOR = 60.0


class ServerClock:
    def __init__(self) -> None:
        self._server_time = self._steady_time = self._wall_time = 0.0

    def set(self, answer: list[Row]) -> None:
        """From the answer to `NOW`."""
        self._server_time = answer[0][0]
        self._steady_time, self._wall_time = time.monotonic(), time.time()

    def now(self) -> datetime:
        """Counted on from the server's last answer, so it is never ahead."""
        elapsed = time.monotonic() - self._steady_time
        return datetime.fromtimestamp(self._server_time + elapsed, UTC)

    def skew(self) -> float:
        """Seconds to add to this machine's clock to get the server's."""
        return self.now().timestamp() - time.time()

    @property
    def is_stale(self) -> bool:
        elapsed = time.monotonic() - self._steady_time
        slept = abs(time.time() - self._wall_time - elapsed) > 1
        return slept or elapsed > _TRUSTED_FOR
