from datetime import date
from zoneinfo import ZoneInfo

import pytest
import tzlocal

from scheduler_tui.errors import BadInput
from scheduler_tui.timing.days import find_country, is_business_day, next_business_day
from scheduler_tui.timing.zones import find_zone, machine_zone, zone_names


def test_zones_in_any_spelling():
    assert find_zone(" america/new york ") == "America/New_York"
    assert find_zone("utc") == "UTC"


def test_every_listed_zone_loads():
    assert len({ZoneInfo(name).key for name in zone_names()}) > 400


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("Europe/Rom", "Did you mean Europe/Rome"),
        ("tokyo", "Did you mean Asia/Tokyo"),
        ("GMT+2", "Use a name"),
        ("../zones", "not an IANA"),
        ("", "not an IANA"),
    ],
)
def test_unknown_zones(name, words):
    with pytest.raises(BadInput, match=words) as caught:
        find_zone(name)
    assert caught.value.field == "zone"


@pytest.mark.parametrize(("tz", "zone"), [("Asia/Tokyo", "Asia/Tokyo"), ("Etc/UTC", "UTC")])
def test_the_machines_zone(host_zone, tz, zone):
    host_zone(tz)
    assert machine_zone() == zone


def test_a_machine_without_a_named_zone(monkeypatch):
    monkeypatch.delenv("TZ", raising=False)
    monkeypatch.setattr(tzlocal, "get_localzone_name", lambda: None)
    with pytest.raises(BadInput, match="--zone"):
        machine_zone()


def test_a_tz_variable_that_names_no_zone(host_zone):
    host_zone("CET-1CEST,M3.5.0,M10.5.0/3")
    with pytest.raises(BadInput, match="--zone"):
        machine_zone()


@pytest.mark.parametrize(
    ("text", "code"),
    [("it", "IT"), ("ITA", "IT"), ("United States", "US"), ("uk", "GB"), ("de-by", "DE-BY")],
)
def test_countries(text, code):
    assert find_country(text) == code


@pytest.mark.parametrize("text", ["", "XX", "DE-ZZ"])
def test_unknown_countries(text):
    with pytest.raises(BadInput) as caught:
        find_country(text)
    assert caught.value.field == "holidays"


def test_business_days():
    epiphany = date(2027, 1, 6)
    assert is_business_day(epiphany, "DE")
    assert not is_business_day(epiphany, "DE-BY")
    assert next_business_day(epiphany, None) == epiphany
    assert next_business_day(date(2027, 3, 27), "IT") == date(2027, 3, 30)
