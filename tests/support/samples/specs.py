"""Typed fields for every kind of schedule that the command line can make."""

from hypothesis import strategies as st

_TEXT = st.text(st.characters(codec="utf-8", exclude_characters="\0\r"), max_size=12)
_WORDS = _TEXT.filter(str.strip)
_SOME = st.sampled_from
_JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-9, 9) | _SOME([0.5, 1e30]) | _TEXT,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(_TEXT, inner, max_size=2),
    max_leaves=4,
)
_CRONS = [
    *("@reboot", "@daily", "0 9 * * MON-FRI", "*/7 * * * *", "0 6 * * 1#1", "5/10 22-2 LW * *"),
    *("0 9 * * *", "30 17 * * *", "* * * * *", "15 * * * *", "0 0 L feb 5L"),
]
_TIMES = _SOME(["02:30", "09:00,17:30", "6,18"])
# The second and third are both 02:30 in Rome.
_INSTANTS = _SOME(["2027-04-01 09:00:07", "2027-10-31T00:30Z", "2027-10-31T01:30Z"])
_BOUNDS = {
    "start": _INSTANTS,
    "until": _SOME(["2031-01-01", "2030-06-01 12:00"]),
    "count": st.integers(1, 5),
    "holidays": _SOME(["IT", "DE-BY"]),
    "jitter": _SOME(["5m", "90s"]),
}
_REPEATS = [
    {"cron": st.lists(_SOME(_CRONS), min_size=1, max_size=3)},
    {"every": _SOME(["30s", "1h30m", "+1 month", "next monday 09:00"])},
    {"daily": _TIMES, "weekdays": st.booleans()},
    {"weekly": _SOME(["mon,wed", "weekends"]), "time": _TIMES},
    {"monthly": _SOME(["1", "15,L"]), "time": _TIMES},
]
_RULES = st.one_of(
    *(st.fixed_dictionaries(rule, optional=_BOUNDS) for rule in _REPEATS),
    st.fixed_dictionaries({"at": _INSTANTS | _SOME(["in 90 minutes", "now"])}),
)
_OTHERS = st.fixed_dictionaries(
    {
        "name": _SOME(["job", "-x", "two words", "[/] it's"]),
        "command": _WORDS | _SOME(["""echo "it's" """, "set -e\n\tcd /srv\nmake\n", "-v"]),
        "zone": _SOME(["UTC", "Europe/Rome", "Australia/Lord_Howe"]),
    },
    optional={
        "description": _WORDS,
        "data": st.dictionaries(_TEXT | _SOME("ab"), _JSON, max_size=3),
        "var": st.dictionaries(_SOME(["A", "PATH"]), _TEXT),
        "data_expires": _INSTANTS,
        "stdin": _WORDS,
        "tags": _SOME(["db", "Web, team:ops"]),
        **dict.fromkeys(("channel", "pool", "host"), _SOME(["web", "db_1"])),
        **dict.fromkeys(("max_late", "timeout", "retry_delay", "expect"), _SOME(["90s", "2d"])),
        **dict.fromkeys(("cwd", "env_file", "shell", "path"), _SOME(["/srv/a b", "/bin/bash"])),
        **dict.fromkeys(("log", "destructive"), st.booleans()),
        "lang": _SOME(["", "it_IT.UTF-8"]),
        "missed": _SOME(["all", "skip"]),
        "overlap": _SOME(["queue", "replace"]),
        "retries": st.integers(0, 3),
    },
)

typed_schedules = st.builds(lambda rule, others: rule | others, _RULES, _OTHERS)
