import pytest

from scheduler_tui.cli.command import declared_under
from scheduler_tui.cli.command_list import CATALOG

FORMULAS = ["=1+1", "+1+1", "-1+1", "@SUM(A1)", "\t=1", ' =A1,"x"\n=B1']


def test_every_listing_takes_csv():
    flags = {
        declared.path: {flag.name for flag in declared.flags}
        for name in CATALOG
        for declared in declared_under(name)
    }
    named = ("list", "runs", "history", "events", "preview", "upcoming", "flow versions")
    listings = [path for path in flags if path in named or path.endswith(" list")]
    assert len(listings) > len(named)
    assert [path for path in listings if not flags[path] >= {"csv", "json", "limit"}] == []


@pytest.mark.parametrize("formula", FORMULAS)
def test_no_cell_is_a_formula(cli, bench, formula):
    bench.add("=name", cron="@daily", description=formula)
    (row,) = cli("list --csv").rows
    assert (row["name"], row["description"]) == ("'=name", f"'{formula}")
    assert cli("history --csv").rows[0]["schedule"] == "'=name"
