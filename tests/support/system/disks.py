"""A small disk of a test's own, to fill."""

import os
import subprocess
import sys
from contextlib import contextmanager


@contextmanager
def small_disk(folder, megabytes):
    """Whether the folder is now a small disk of its own, which takes root on Linux."""
    mount = ["mount", "-t", "tmpfs", "-o", f"size={megabytes}m,mode=700", "tmpfs", str(folder)]
    can = sys.platform == "linux" and os.geteuid() == 0
    mounted = can and subprocess.run(mount, capture_output=True).returncode == 0
    try:
        yield mounted
    finally:
        if mounted:
            subprocess.run(["umount", "--lazy", str(folder)], check=True)
