"""PostgreSQL's failures, in plain words."""

import re

import psycopg

from scheduler_tui.errors import (
    NotAllowed,
    SchedulerError,
    StoreBusy,
    StoreUnavailable,
    WriteRefused,
)
from storage.postgres.url import PostgresUrl

NO_OPTIONS = (
    "leads to a pooler, such as PgBouncer, that does not pass `options` on; take that out of the"
    " URL and of PGOPTIONS, and give the setting to the role: `ALTER ROLE NAME SET search_path = …`"
)
_REFUSALS = (
    psycopg.IntegrityError,
    psycopg.DataError,
    psycopg.errors.ProgramLimitExceeded,
    psycopg.errors.RaiseException,
)
# The SQLSTATE with which the boundary's triggers refuse, in words that are meant for people.
REFUSED = "SC001"


def failure(url: PostgresUrl, role: str, error: psycopg.Error, lost: bool) -> SchedulerError:
    cause = error.diag.message_primary or _first_line(error)
    if lost:
        return StoreUnavailable(f"the connection to {url.public} was lost: {cause}", field="store")
    if isinstance(error, psycopg.errors.LockNotAvailable):
        advice = "is locked by another process; try again when that has finished"
        return StoreBusy(f"{url.public} {advice}", field="store")
    if error.sqlstate == REFUSED:
        return NotAllowed(cause)
    if error.diag.source_function == "ExecWithCheckOptions":
        return NotAllowed(f"this lies outside the environments of {role}; ask an admin")
    if isinstance(error, psycopg.errors.InsufficientPrivilege):
        return NotAllowed(
            f"the database does not let {role} do this ({cause}): a viewer may only read,"
            " and somebody who is disabled or not on the team not even that; ask an admin"
        )
    if isinstance(error, psycopg.errors.ReadOnlySqlTransaction):
        advice = "is read-only just now; start the primary server, or add it to the URL's hosts"
        return StoreUnavailable(f"{url.public} {advice}", field="store")
    if isinstance(error, _REFUSALS):
        return WriteRefused(url.public, cause)
    return StoreUnavailable(f"{url.public} failed: {cause}", field="store")


def refused(url: PostgresUrl, error: Exception) -> StoreUnavailable:
    cause = _first_line(error).rpartition("failed: ")[2].removeprefix("FATAL:").strip()
    if re.search(r"unsupported startup parameter.*options", cause):
        words = NO_OPTIONS
    elif re.search(r"password|authentication|role |pg_hba|permission denied for", cause):
        words = f"refused the login ({cause}); check the user, and the password in ~/.pgpass"
    elif re.search(r"database .* does not exist", cause):
        words = f"cannot be opened: {cause}; make it with `createdb`"
    else:
        words = f"cannot be reached ({cause}); check the host and port, and that the server runs"
    return StoreUnavailable(f"{url.public} {words}", field="store")


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]
