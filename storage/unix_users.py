"""Who can reach a store that is a file."""

import os
import pwd
from pathlib import Path


def account_of(name: str) -> pwd.struct_passwd | None:
    try:
        return pwd.getpwnam(name)
    except KeyError:
        return None


def shut_out(path: Path, name: str) -> str | None:
    """What keeps a Unix user from opening the file, where that can be told."""
    account, status = account_of(name), path.stat()
    if account is None:
        return None if name.isdecimal() else f"{name} is not a Unix user on this machine"
    if account.pw_uid in (0, status.st_uid):
        return None
    if status.st_gid not in os.getgrouplist(name, account.pw_gid):
        return f"{name} cannot open {path} yet; add them to its group ({status.st_gid})"
    return None
