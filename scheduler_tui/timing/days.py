"""The calendar: months, weekdays, public holidays and business days (Monday to Friday)."""

import warnings
from collections import Counter
from datetime import date, timedelta
from functools import lru_cache

from scheduler_tui.errors import BadInput
from scheduler_tui.timing.text.phrases import listed, quoted

ONE_DAY = timedelta(days=1)
# Typed times end well before this year and schedules in it, so no arithmetic overflows.
LAST_YEAR = 9500
# Every date comes back on the same weekday within 40 years, 29 February included.
LONGEST_WAIT_YEARS = 41
_REGIONS_NAMED = 30


def find_country(code: str) -> str:
    """`IT` for `it`, `ITA` or `Italy`; a region follows a dash, as in `DE-BY`."""
    from holidays import country_holidays
    from holidays.registry import COUNTRIES

    codes = {name.upper(): names[1] for names in COUNTRIES.values() for name in names}
    typed, _, region = "".join(code.upper().replace("_", "-").split()).partition("-")
    if typed not in codes:
        raise BadInput(
            f"no public holidays are known for {quoted(code)}. "
            "Use a country code such as US, GB or IT, or a region such as DE-BY.",
            field="holidays",
        )
    country = codes[typed]
    if not region:
        return country
    regions = {
        "".join(name.upper().split()): name for name in country_holidays(country).subdivisions
    }
    if region not in regions:
        choices = listed([country, *(f"{country}-{name}" for name in regions.values())], "or")
        raise BadInput(f"{quoted(code)} is not a known region. Use {choices}.", field="holidays")
    return f"{country}-{regions[region]}"


@lru_cache(maxsize=32)
def region_advice(code: str, year: int) -> str | None:
    """For a country whose regions have holidays that the country as a whole lacks."""
    from holidays import country_holidays

    if "-" in code:
        return None
    with warnings.catch_warnings(action="ignore"):
        national = country_holidays(code, years=year)
        regions = [f"{code}-{name}" for name in national.subdivisions]
        missed = Counter(
            name
            for region in national.subdivisions
            for day, name in country_holidays(code, region, year, language="en_US").items()
            if day not in national
        )
    if not missed:
        return None
    examples = listed(name for name, _ in missed.most_common(2))
    if len(regions) > _REGIONS_NAMED:
        regions = [*regions[:5], f"another of its {len(regions)}"]
    return (
        f"{code} alone lacks its regions' own holidays, such as {examples}. "
        f"To have those too, name the region: {listed(regions, 'or')}."
    )


def is_holiday(day: date, holidays: str | None) -> bool:
    return holidays is not None and day in _holidays_in(day.year, holidays)


def is_business_day(day: date, holidays: str | None = None) -> bool:
    return day.weekday() < 5 and not is_holiday(day, holidays)


def next_business_day(day: date, holidays: str | None = None) -> date:
    """The same day if it is one."""
    while not is_business_day(day, holidays):
        day += ONE_DAY
    return day


def last_day_of(year: int, month: int) -> date:
    return date(year + month // 12, month % 12 + 1, 1) - ONE_DAY


def add_months(day: date, months: int) -> date:
    """The same day of the month, or the last of a month that is too short."""
    from dateutil.relativedelta import relativedelta

    return day + relativedelta(months=months)


def placed_in_month(day: date, place: int, weekday: int | None) -> date:
    """Of that month's days, or of those on `weekday`: 1 is the first, and -1 the last."""
    from dateutil.relativedelta import relativedelta
    from dateutil.relativedelta import weekday as nth

    if weekday is None:
        return day + relativedelta(day=31 if place == -1 else place)
    return day + relativedelta(day=31 if place == -1 else 1, weekday=nth(weekday, place))


def add_weekdays(day: date, count: int) -> date:
    """Counts Monday to Friday only; from a weekend, Monday is the first."""
    weeks, weekday = divmod(min(day.weekday(), 4) + count, 5)
    return day + timedelta(days=7 * weeks + weekday - day.weekday())


def next_weekday(day: date, weekday: int) -> date:
    """The first such weekday after `day`."""
    return day + timedelta(days=(weekday - day.weekday() - 1) % 7 + 1)


@lru_cache(maxsize=256)
def _holidays_in(year: int, code: str) -> frozenset[date]:
    from holidays import country_holidays

    country, _, region = code.partition("-")
    # Some countries warn of years for which their lunar holidays are not yet announced.
    with warnings.catch_warnings(action="ignore"):
        return frozenset(country_holidays(country, subdiv=region or None, years=year))
