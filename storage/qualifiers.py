"""SQL for a row's qualifier: its environment if another environment has that name too, else NULL.

It is worked out at each read, so nothing has to be kept true, and it tells only of rows that the
reader may see. A store with one environment pays nothing for it.
"""

_SEVERAL = "(SELECT MAX(id) FROM environments) > 1"


def is_shared(name: str, environment: str) -> str:
    """Two seeks, where `<>` would read all that have had the name in the same environment."""
    other = f"EXISTS (SELECT 1 FROM schedules other WHERE other.name = {name} AND other.environment"
    return f"({other} < {environment}) OR {other} > {environment}))"


def qualifier(table: str, condition: str = _SEVERAL) -> str:
    shared = is_shared(f"{table}.name", f"{table}.environment")
    return f"CASE WHEN {condition} AND {shared} THEN {table}.environment END"


def run_qualifier(table: str = "runs") -> str:
    return qualifier(table, f"{_SEVERAL} AND {table}.schedule_id IS NOT NULL")


def subject_qualifier(table: str) -> str:
    """For a row that keeps its schedule's id and its name at the time."""
    shared = is_shared(f"{table}.subject", "own.environment")
    own = f"SELECT own.environment FROM schedules own WHERE own.id = {table}.schedule_id"
    return f"CASE WHEN {_SEVERAL} THEN ({own} AND {shared}) END"


def ref(qualifier: str, name: str = "name") -> str:
    return f"COALESCE({qualifier} || '/', '') || {name}"
