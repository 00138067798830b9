from itertools import product

import pytest
from rich.cells import cell_len

from scheduler_tui.formats.short_names import joined, shorten_names

_PARTS = ("acme-production-", ("eu", "us"), "-warehouse-load-", ("orders", "users", "注文"))
NAMES = [
    f"{_PARTS[0]}{region}{_PARTS[2]}{table}-from-the-primary-replica"
    for region, table in product(_PARTS[1], _PARTS[3])
]


def shown(names, room):
    kept = shorten_names(names, room, cell_len)
    return [joined(name, kept[name]) if name in kept else name for name in names]


def test_a_name_loses_its_middle():
    assert shown(["backup-postgres-orders", "web"], 15) == ["backup-…-orders", "web"]


@pytest.mark.parametrize("room", [1, 5, 18, 24, 34, 50])
def test_names_fit_and_stay_distinct(room):
    short = shown(NAMES, room)
    assert max(map(cell_len, short)) <= room
    assert room < 18 or len(set(short)) == len(NAMES), short
