"""Hands a login on to jobs and services, which start with none of our environment."""

import os
import re
from pathlib import Path
from urllib.parse import quote

from psycopg.conninfo import conninfo_to_dict

from scheduler_tui.errors import StoreUnavailable
from scheduler_tui.files import replacing
from storage.postgres.link import Link
from storage.postgres.url import PostgresUrl


def from_environment(link: Link, url: PostgresUrl) -> dict[str, str]:
    """The parameters that `PGHOST` and its like gave, and the URL does not."""
    given = conninfo_to_dict(url.public)
    return {
        name: option.val.decode()
        for option in link.pgconn.info
        if option.val and option.envvar and option.envvar.decode() in os.environ
        if (name := option.keyword.decode()) not in given and option.dispchar != b"*"
    }


def keep_password(url: PostgresUrl, role: str, folder: Path) -> dict[str, str]:
    """Returns the parameter that names the file, if there is a password to keep."""
    password = url.secrets.get("password") or os.environ.get("PGPASSWORD")
    if not password:
        return {}
    path = folder / f"pgpass-{quote(role, safe='')}"
    escaped = re.sub(r"[\\:]", r"\\\g<0>", password)
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with replacing(path) as draft:
            draft.write_text(f"*:*:*:*:{escaped}\n", encoding="utf-8")
    except OSError as error:
        raise StoreUnavailable(f"{path}: {error.strerror}", field="store") from None
    return {"passfile": str(path)}
