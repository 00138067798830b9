"""Has another process bring the search index up to date, with the time that nothing else wants."""

import os
import subprocess
from contextlib import suppress

from scheduler_tui.engine.children import SCHEDULER, start_apart
from scheduler_tui.workspace.workspace import Workspace


def start_indexer(ws: Workspace) -> "subprocess.Popen[bytes]":
    child = start_apart([*SCHEDULER, "search", "--index"], ws.reach)
    with suppress(OSError):
        os.setpriority(os.PRIO_PROCESS, child.pid, 19)
        # Linux weighs sessions against each other first, and the child has one of its own.
        with open(f"/proc/{child.pid}/autogroup", "w", encoding="ascii") as group:
            group.write("19")
    return child
