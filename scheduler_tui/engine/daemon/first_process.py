"""What a container's first process owes the others: to reap their orphans."""

import os
import signal

_PASSED_ON = {signal.SIGTERM, signal.SIGINT, signal.SIGHUP}


def leave_a_reaper_behind() -> None:
    """Returns in a child. A daemon that reaped by itself would take its own children's results."""
    awaited = {signal.SIGCHLD, *_PASSED_ON}
    earlier = signal.pthread_sigmask(signal.SIG_BLOCK, awaited)
    if not (daemon := os.fork()):
        signal.pthread_sigmask(signal.SIG_SETMASK, earlier)
        return
    while True:
        got = signal.sigwaitinfo(awaited)
        # A positive code is the kernel's, as for Ctrl-C, which the daemon gets by itself.
        if got.si_signo in _PASSED_ON and got.si_code <= 0:
            os.kill(daemon, got.si_signo)
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            if ended[0] == daemon:
                code = os.waitstatus_to_exitcode(ended[1])
                os._exit(code if code >= 0 else 128 - code)
