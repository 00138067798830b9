"""The program's entry point."""

import gc
import io
import os
import sys


def main() -> int:
    # Imports make many objects and no garbage. Collecting during them makes `show` a third slower,
    # which misses its target in the benchmark. `open_workspace` turns the collector on again.
    gc.disable()
    from scheduler_tui.cli.dispatch import run

    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name that the locale cannot spell must not end a listing.
        sys.stdout.reconfigure(errors="backslashreplace")
    code = run(sys.argv[1:])
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            # Python would try the same write again as it exits, and change the exit code.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    # Python would otherwise run the collector over every object once more as it exits.
    gc.freeze()
    return code
