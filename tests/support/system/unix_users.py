"""Runs `scheduler` as other Unix users, which takes root. No account is made: ids are enough."""

import os
import shlex
import subprocess
import sys
from functools import cache

from tests.support.cli import Result

TEAM_GROUP = 61_000


@cache
def _public_python():
    """Ours may be installed where only root can reach it; the system's can load its packages."""
    version = "python{}.{}".format(*sys.version_info)
    for program in (sys.executable, f"/usr/bin/{version}", f"/usr/local/bin/{version}"):
        try:
            if _run([program, "-P", "-m", "scheduler_tui", "--version"], 61_999).returncode == 0:
                return program
        except OSError:
            continue
    return None


def require_other_users():
    # Not at the top: the benchmark uses this module, and has no pytest.
    import pytest

    if os.geteuid() != 0:
        pytest.skip("only root can act as other Unix users")
    if not _public_python():
        pytest.skip("other Unix users cannot reach this Python and this checkout")


class UnixUser:
    """Called like the `cli` fixture. Its umask is the strictest there is."""

    def __init__(self, uid, store, home, groups=(TEAM_GROUP,)):
        self.uid = uid
        self.name = str(uid)
        self._groups = groups
        self._variables = {"SCHEDULER_STORE": str(store), "SCHEDULER_HOME": str(home)}

    def __call__(self, line, *more, code=0):
        command = [_public_python(), "-P", "-m", "scheduler_tui", *shlex.split(line), *more]
        done = _run(command, self.uid, self._groups, self._variables)
        result = Result(done.returncode, done.stdout, done.stderr.decode())
        assert "Traceback" not in result.err, result.err
        return result.expect(code)


def homeless(uid):
    """The program as a user who has no account and no HOME, and the variables that it needs."""
    become = ["setpriv", f"--reuid={uid}", f"--regid={uid}", "--clear-groups"]
    return [*become, _public_python(), "-P", "-m", "scheduler_tui"], _variables()


def _variables():
    import scheduler_tui

    checkout = os.path.dirname(scheduler_tui.__path__[0])
    packages = [path for path in sys.path if path.endswith("-packages")]
    return {"PATH": os.defpath, "TZ": "UTC", "PYTHONPATH": os.pathsep.join([checkout, *packages])}


def _run(command, uid, groups=(), variables=None):
    return subprocess.run(
        command,
        user=uid,
        group=uid,
        extra_groups=list(groups),
        umask=0o077,
        cwd="/",
        env=_variables() | (variables or {}),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=120,
    )
