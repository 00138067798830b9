"""Signals, without the megabyte that `signal` spends on making enums of their numbers."""

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    import signal
else:
    import _signal as signal

TERM, KILL, CONT = signal.SIGTERM, signal.SIGKILL, signal.SIGCONT
CATCHABLE = tuple(signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP})


def watch_children() -> int:
    """Return a descriptor that is readable after a child has exited."""
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    signal.set_wakeup_fd(writer, warn_on_full_buffer=False)
    signal.signal(signal.SIGCHLD, lambda number, frame: None)
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    return reader


def ignore_requests_to_end() -> None:
    """At a shutdown or a logout everything is told to end, and the jobs' exits need a witness."""
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)


def restore_defaults() -> None:
    """In a forked child: a program inherits the signals that its parent ignores."""
    for number in CATCHABLE:
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, signal.SIG_DFL)
