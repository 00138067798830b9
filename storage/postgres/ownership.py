"""Only the tables' owner can change them, and the tables that a migration adds must be theirs."""

from scheduler_tui.errors import StoreTooOld
from storage.database import Database

_OWNER = """
SELECT relowner::regrole::text, pg_has_role(relowner, 'MEMBER') FROM pg_class
WHERE oid = to_regclass('scheduler_store')
"""


def require_owner(database: Database) -> str | None:
    """Returns the owner's name as SQL spells it, or None while there are no tables."""
    for owner, may_act_as in database.query(_OWNER.strip()):
        if not may_act_as:
            raise StoreTooOld(
                f"{database.location} has an older format, and only its owner can migrate it;"
                f" have {owner} run any command of this version, such as `scheduler doctor`",
                field="store",
            )
        return str(owner)
    return None
