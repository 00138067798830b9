from scheduler_tui.model.plans.passes import StoreInfo
from storage.database import Database
from storage.migrations.upgrade import check_version
from storage.trip import Row


def info_query(database: Database) -> str:
    return f"SELECT uuid, version, sealed, moved, {database.enforced} FROM scheduler_store"


def read_info(database: Database, row: Row) -> StoreInfo:
    """Also notices that a later program has migrated the store meanwhile."""
    check_version(database, row[1])
    return StoreInfo(row[0], row[1], row[2], bool(row[3]), bool(row[4]))
