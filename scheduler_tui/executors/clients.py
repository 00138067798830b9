"""Running the user's own ssh, sbatch or kubectl, with their configuration."""

import os
import pwd
import subprocess
from collections.abc import Mapping, Sequence
from typing import Any

from scheduler_tui.executors.executor import Target, UnreachableError


class Clients:
    """They get the loop's variables, which name its agent and its clusters; jobs do not."""

    def __init__(self, target: Target) -> None:
        self._silence = target.silence
        self._user = target.user
        self._path = ":".join(filter(None, (target.path, os.environ.get("PATH", os.defpath))))

    def account(self) -> pwd.struct_passwd | None:
        """That of the job's user, if that is not the loop's own."""
        if self._user is None:
            return None
        try:
            account = pwd.getpwnam(self._user)
        except KeyError:
            raise _refusal(f"cannot run as {self._user}: there is no such user") from None
        if os.geteuid() not in (0, account.pw_uid):
            raise _refusal(f"cannot run as {self._user}: only a loop run by root can change user")
        return None if account.pw_uid == os.geteuid() else account

    def variables(self) -> dict[str, str]:
        if account := self.account():
            name = account.pw_name
            return {"HOME": account.pw_dir, "USER": name, "LOGNAME": name, "PATH": self._path}
        return {**os.environ, "PATH": self._path}

    def open(
        self, argv: Sequence[str], variables: Mapping[str, str] | None = None
    ) -> "subprocess.Popen[bytes]":
        """With three pipes, and no terminal on which it could ask for a password."""
        user: dict[str, Any] = {}
        if account := self.account():
            groups = os.getgrouplist(account.pw_name, account.pw_gid)
            user = {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": groups}
        try:
            return subprocess.Popen(
                argv,
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                cwd="/",
                env=self.variables() if variables is None else variables,
                start_new_session=True,
                **user,
            )
        except FileNotFoundError:
            raise _refusal(f"{argv[0]} is not installed here, or not on the PATH") from None
        except OSError as error:
            raise UnreachableError(f"cannot run {argv[0]}: {error.strerror}") from None

    def run(
        self, argv: Sequence[str], given: bytes = b"", variables: Mapping[str, str] | None = None
    ) -> "subprocess.CompletedProcess[str]":
        with self.open(argv, variables) as process:
            try:
                said = process.communicate(given, self._silence)
            except subprocess.TimeoutExpired:
                process.kill()
                why = f"{argv[0]} gave no answer in {self._silence:g} s"
                raise UnreachableError(why) from None
        out, errors = (each.decode(errors="replace") for each in said)
        return subprocess.CompletedProcess(argv, process.returncode, out, errors)


def last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2].strip()[:500]


def _refusal(why: str) -> UnreachableError:
    return UnreachableError(why, is_lasting=True)
