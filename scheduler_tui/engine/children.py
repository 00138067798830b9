"""Starts this program's own processes, and waits for what they do."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from typing import BinaryIO

# With -P, a folder named `storage` where it starts cannot stand in for ours.
PYTHON = (sys.executable, "-P")
SCHEDULER = (*PYTHON, "-m", "scheduler_tui")


def start_apart(
    argv: Sequence[str],
    variables: dict[str, str],
    *,
    stdout: BinaryIO | int = subprocess.DEVNULL,
    stderr: BinaryIO | int | None = subprocess.DEVNULL,
) -> "subprocess.Popen[bytes]":
    """In a session of its own, so that it outlives this process and its terminal."""
    return subprocess.Popen(
        argv,
        stdin=subprocess.DEVNULL,
        stdout=stdout,
        stderr=stderr,
        cwd="/",
        env=os.environ | variables,
        start_new_session=True,
    )


def eventually(condition: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True
