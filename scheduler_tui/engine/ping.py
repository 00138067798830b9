"""Run as a program, asks once for the URL in `SCHEDULER_PING`, to show that a loop is alive."""

import os
import signal
import sys

from scheduler_tui.errors import BadInput

# Not an argument, which every user of the machine could read.
PING_VARIABLE = "SCHEDULER_PING"
_DEADLINE = 30


def read_ping(url: str | None) -> str | None:
    """The URL that was given, or else the one in the environment."""
    url = os.environ.get(PING_VARIABLE) or None if url is None else url.strip()
    if url is None:
        return None
    from scheduler_tui.workspace.alerts.senders import is_web_url

    if not is_web_url(url):
        raise BadInput("is not a web address; start it with https:// or http://", field="ping")
    return url


def _ping(url: str) -> None:
    from scheduler_tui.model.fields.masks import mask_url
    from scheduler_tui.workspace.alerts.senders import failure_words, request

    signal.alarm(_DEADLINE)
    try:
        request("GET", url)
    except Exception as error:  # Whatever it is, it belongs in the daemon's log.
        sys.exit(f"the ping to {mask_url(url)} failed: {failure_words(error, url)}")


if __name__ == "__main__":
    _ping(os.environ[PING_VARIABLE])
