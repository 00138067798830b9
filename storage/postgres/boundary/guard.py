"""How one table is held: where its rows lie, who may write them, and what is checked then.

Policies decide whose rows a statement reaches. Triggers run as the tables' owner, so they see
every row, and go by `session_user`, which no `SET ROLE` changes.
"""

from collections.abc import Mapping
from dataclasses import field
from typing import NamedTuple

from scheduler_tui.frozen import frozen
from storage.postgres.failures import REFUSED

# The column that names a row's environment, in a table that has none of its own for that.
LIES_IN = "lies_in"
# Columns that only an enforced store has, and that only the database fills.
OWN_COLUMNS = (LIES_IN, "made_by")
ME = "session_user::text"


class Check(NamedTuple):
    """A trigger for each row. On a busy table, `when` spares most rows the call."""

    on: str
    body: str
    when: str = "true"
    at_commit: bool = False


@frozen(kw_only=True)
class Guard:
    """The conditions are SQL. One that is None refuses every such statement."""

    # The column with the row's environment or, for `LIES_IN`, how to work that out from NEW.
    place: str | None = LIES_IN
    found_by: str | None = None
    # These take the place of the tests on `place`.
    readable: str | None = None
    writable: str | None = None
    # Whether a row that lies in no environment is for all to read.
    shared: bool = False
    # What a runner may read.
    watched: str | None = None
    add: str | None = "true"
    change: str | None = "true"
    remove: str | None = None
    # Columns that name rows of other tables, which must lie in the same environment.
    refers: Mapping[str, str] = field(default_factory=dict)
    # Besides the id, the place and those references, these never change.
    fixed: tuple[str, ...] = ()
    # The column into which the database writes who added the row.
    signed: str | None = None
    # Whether a loop takes ids from the sequence before it writes their rows.
    reserves_ids: bool = False
    # Statements for a new row. They run again if one of the columns in `again` is changed.
    on_save: str = ""
    again: tuple[str, ...] = ()
    checks: tuple[Check, ...] = ()


def holds(role: str, place: str) -> str:
    """For a policy. The subquery is run once a statement.

    The planner takes this form to pass nearly every row, so it chooses the usual indexes.
    """
    return f"array_position((SELECT boundary_environments('{role}')), {place}) IS NOT NULL"


def require(condition: str, words: str, *values: str) -> str:
    """For a trigger. Each % in `words` stands for one of the `values`."""
    message = ", ".join(("'" + words.replace("'", "''") + "'", *values))
    return f"IF ({condition}) IS NOT TRUE THEN RAISE {message} USING ERRCODE = '{REFUSED}'; END IF;"
