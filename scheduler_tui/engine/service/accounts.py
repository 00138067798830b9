"""The user of a system service. Root opens that user's files only as that user."""

import os
import pwd
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

from scheduler_tui.engine.children import SCHEDULER
from scheduler_tui.errors import BadInput, NotAllowed, SchedulerError
from scheduler_tui.workspace.places import SYSTEM, is_chosen, personal_places

Account = pwd.struct_passwd


def find_account(name: str | None = None) -> Account:
    try:
        return pwd.getpwuid(os.geteuid()) if name is None else pwd.getpwnam(name)
    except (KeyError, ValueError):
        raise BadInput(f"there is no user {name or os.geteuid()}", field="user") from None


@contextmanager
def acting_as(account: Account | None) -> Iterator[None]:
    """Root stays the saved user, so this can be undone. Programs that it starts cannot undo it."""
    if account is None or account.pw_uid == os.geteuid():
        yield
        return
    if os.getresuid()[2] != 0:
        raise NotAllowed(f"only root can act for {account.pw_name}; run this with sudo")
    ids, variables = (os.geteuid(), os.getegid(), os.getgroups()), dict(os.environ)
    _become(account.pw_uid, account.pw_gid, os.getgrouplist(account.pw_name, account.pw_gid))
    for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME"):
        os.environ.pop(name, None)
    os.environ["HOME"] = account.pw_dir
    try:
        yield
    finally:
        _become(*ids)
        os.environ.update(variables)


def _become(user: int, group: int, groups: list[int]) -> None:
    os.setresuid(0, 0, 0)
    os.setgroups(groups)
    os.setresgid(group, group, group)
    os.setresuid(user, user, 0)


def require_can_run_program(account: Account) -> None:
    """It may be installed in root's home."""
    with acting_as(account):
        try:
            subprocess.run([*SCHEDULER, "--version"], capture_output=True, check=True, cwd="/")
        except (OSError, subprocess.CalledProcessError):
            raise SchedulerError(
                f"{account.pw_name} cannot run {SCHEDULER[0]}; install the scheduler where every"
                " user can read it, such as under /opt"
            ) from None


def give_system_places(account: Account) -> None:
    """Unless the user has folders of their own already, or another user has these."""
    with acting_as(account):
        personal = personal_places()
        if (personal and is_chosen(personal)) or SYSTEM.data.exists():
            return
    for folder in SYSTEM:
        folder.mkdir(0o700, exist_ok=True)
        os.chown(folder, account.pw_uid, account.pw_gid)
