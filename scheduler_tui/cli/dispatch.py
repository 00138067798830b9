"""Runs a command line. Here failures become messages and exit codes."""

import os
import signal
import sys
from collections.abc import Sequence

from scheduler_tui.cli.app import open_app
from scheduler_tui.cli.output import text
from scheduler_tui.errors import SchedulerError
from scheduler_tui.workspace.workspace import Clock, system_clock

# As a shell reports a program that a signal ended.
_INTERRUPTED = 128 + signal.SIGINT
_READER_GONE = 128 + signal.SIGPIPE


def run(arguments: Sequence[str], clock: Clock = system_clock) -> int:
    try:
        code = _dispatch(list(arguments), clock)
        sys.stdout.flush()
        return code
    except SchedulerError as error:
        text.fail(f"{error.field}: {error.message}" if error.field else error.message)
        return error.exit_code
    except BrokenPipeError:
        return _READER_GONE
    except OSError as error:
        text.fail(
            ": ".join(str(part) for part in (error.filename, error.strerror or error) if part)
        )
        return 1
    except KeyboardInterrupt:
        return _INTERRUPTED


def _dispatch(arguments: list[str], clock: Clock) -> int:
    if not (arguments or "_SCHEDULER_COMPLETE" in os.environ):
        return open_app(None, clock)
    # Not at the top: the app starts sooner without Typer.
    from scheduler_tui.cli.parsing.root import parse_and_run

    return parse_and_run(arguments, clock)
