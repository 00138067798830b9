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


def test_a_name_is_in_no_more_pieces_than_it_takes_to_tell_it_from_the_others():
    views = [f"analytics-refresh-materialized-views-{each}" for each in ("revenue", "stock")]
    names = [*views, "analytics-rebuild-segments", "backup"]
    assert shown(names, 20)[:2] == ["analytics-…s-revenue", "analytics-…ews-stock"]


@pytest.mark.parametrize("room", [1, 5, 18, 24, 34, 50])
def test_names_fit_and_stay_distinct(room):
    short = shown(NAMES, room)
    assert max(map(cell_len, short)) <= room
    assert room < 18 or len(set(short)) == len(NAMES), short
