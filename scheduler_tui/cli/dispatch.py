"""Runs a command line. This is the one place where failures become messages and exit codes."""

import os
import signal
import sys
from collections.abc import Sequence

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
        _fail(f"{error.field}: {error.message}" if error.field else error.message)
        return error.exit_code
    except BrokenPipeError:
        return _READER_GONE
    except OSError as error:
        _fail(": ".join(str(part) for part in (error.filename, error.strerror or error) if part))
        return 1
    except KeyboardInterrupt:
        return _INTERRUPTED


def _dispatch(arguments: list[str], clock: Clock) -> int:
    if not (arguments or "_SCHEDULER_COMPLETE" in os.environ):
        from scheduler_tui.cli.app import open_app

        return open_app(None, clock)
    return _parse_and_run(arguments, clock)


def _parse_and_run(arguments: list[str], clock: Clock) -> int:
    import typer

    from scheduler_tui.cli.root import build_root

    root = build_root()
    root._main_shell_completion({}, "scheduler")
    try:
        with root.make_context("scheduler", list(arguments), obj=clock) as context:
            return int(root.invoke(context) or 0)
    except typer.Exit as exit:
        return exit.exit_code
    except typer.TyperException as error:
        from scheduler_tui.cli.hints import usage_hint
        from scheduler_tui.model.fields.spec_fields import mask_credentials

        context = getattr(error, "ctx", None)
        # It repeats what was typed, which may be a misplaced URL.
        message = mask_credentials(error.format_message())
        _fail(message, usage_hint(getattr(context, "command_path", "scheduler"), arguments))
        return error.exit_code
    except typer.Abort:
        return _INTERRUPTED


def _fail(message: str, hint: str | None = None) -> None:
    text.note(f"Error: {message}", "red")
    if hint:
        text.note(hint)
