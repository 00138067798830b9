"""Chooses for `make test-quick`: what needs no server, child process or app, and what is `smoke`.

What a test needs shows in the names that it, its helpers and its fixtures use.
"""

import inspect
from functools import cache
from types import CodeType

from hypothesis import is_hypothesis_test

# These try the product whole, or its place among other programs.
_FOLDERS = {"boundary", "executors", "faults", "release", "screens", "soak", "trial"}
# Of the program, and of anything else.
_PROCESSES = {"process", "start", "launch", "Daemons", "PROGRAM", "UnixUser", "subprocess", "pty"}
# A loop's steps start a keeper and its jobs.
_JOBS = {"settle", "step_until", "work_until", "Fleet", "Keeper", "Rig", "Loop"}
_SERVERS = {"postgres", "PostgresServer"}


def is_quick(test):
    if test.get_closest_marker("slow"):
        return False
    on_postgres = hasattr(test, "callspec") and test.callspec.params.get("database") == "postgres"
    if smoke := test.get_closest_marker("smoke"):
        return not on_postgres or "postgres" in smoke.args
    if on_postgres or test.nodeid.split("/")[1] in _FOLDERS:
        return False
    # The app and the web server are async, and Hypothesis runs its tests many times over.
    if inspect.iscoroutinefunction(test.function) or is_hypothesis_test(test.function):
        return False
    fixtures = (each[-1].func for each in test._fixtureinfo.name2fixturedefs.values())
    names = set(test.fixturenames).union(*map(_names_used_by, (test.function, *fixtures)))
    return names.isdisjoint(_PROCESSES | _JOBS | _SERVERS)


@cache
def _names_used_by(function):
    names, waiting = set(), [inspect.unwrap(function)]
    while waiting:
        function = waiting.pop()
        if inspect.isfunction(function) and function.__module__.startswith("tests."):
            new = set(_names_in(function.__code__)) - names
            names |= new
            waiting += filter(None, map(function.__globals__.get, new))
    return names


def _names_in(code):
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names_in(inner)
