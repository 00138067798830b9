"""Tells whether shell text begins with a test that makes it do nothing on this machine."""

import re
from typing import NamedTuple

from scheduler_tui.importers.machine.machine import SYSTEMD_RUNS, Machine

_TEST = r"(?:! +)?(?:test +[^;&|\n]+|\[\[? [^;&|\n\]]+ \]\]?)"
_GUARD = re.compile(rf"(if +)?({_TEST}(?: *&& *{_TEST})*) *(&&|\|\||[;\n]\s*then\b)\s*")
_TERM = re.compile(r"""(\\?! +)?-([defrsx]) +["']?(/[\w./+-]+)["']?""")
_IDLE_LINES = re.compile(r"(?:\s+|#.*|set [-+].*|\w+=[^\s`(]*$)*", re.MULTILINE)
_QUOTED = re.compile(r"""\\.|'[^']*'|"[^"]*\"""")
_GROUP = re.compile(r"\([^()]*\)|\{[^{}]*\}|\bif\b(?:(?!\bif\b).)*?\bfi\b", re.DOTALL)
_LOOKED_AT = 4000


class Guard(NamedTuple):
    path: str
    exists: bool

    @property
    def words(self) -> str:
        if self.path == SYSTEMD_RUNS:
            return "it stands down under systemd" if self.exists else "it runs only under systemd"
        if self.exists:
            return f"it stands down while {self.path} is installed"
        return f"it does nothing, since {self.path} is missing"


def stopping_guard(machine: Machine, text: str) -> Guard | None:
    """None also where that cannot be told without running it."""
    text = text[:_LOOKED_AT]
    while found := _GUARD.match(text, _idle_until(text)):
        is_if, sign, text = bool(found[1]), found[3], text[found.end() :]
        passes, guard = _outcome(machine, found[2])
        goes_on = None if passes is None else passes != (sign == "||")
        if re.match(r"(\{\s*)?exit\b", text[_idle_until(text) :]):
            if goes_on:
                return guard
            ending = r"\bfi\b;?" if is_if else r"\};?" if text[0] == "{" else r"[;\n]"
            text = "".join(re.split(ending, text, maxsplit=1)[1:])
        elif goes_on is False:
            return guard if _is_all_guarded(text, sign) else None
        elif not _is_all_guarded(text, sign):
            return None
    return None


def _idle_until(text: str) -> int:
    idle = _IDLE_LINES.match(text)
    return idle.end() if idle else 0


def _outcome(machine: Machine, tests: str) -> tuple[bool | None, Guard | None]:
    """With the guard that decided it."""
    results: list[tuple[bool | None, Guard | None]] = []
    for test in map(str.strip, tests.split("&&")):
        terms = re.sub(r"^(! +)?(test|\[+) +| \]+$", "", test).split(" -a ")
        for term in (_TERM.fullmatch(each.strip()) for each in terms):
            exists = _lasting(machine, term[2], term[3]) if term else None
            if term is None or exists is None or (test[0] == "!" and terms[1:]):
                results.append((None, None))
            else:
                results.append((exists ^ bool(term[1]) ^ (test[0] == "!"), Guard(term[3], exists)))
    results.sort(key=lambda each: not (each[1] and each[1].path == SYSTEMD_RUNS))
    return min(results, key=lambda each: (False, None, True).index(each[0]))


def _lasting(machine: Machine, test: str, path: str) -> bool | None:
    """Only of what is installed. Other files come and go, and a job may be waiting for one."""
    if path.rstrip("/") == SYSTEMD_RUNS:
        return machine.has_systemd
    if test == "x":
        return machine.has(path) and bool(machine.mode(path) & 0o111)
    return machine.has(path) if path.startswith("/usr/") else None


def _is_all_guarded(rest: str, sign: str) -> bool:
    """Whether nothing in the rest runs when the guard says no."""
    rest, groups = _QUOTED.sub("_", rest), 1
    if sign.endswith("then"):
        if re.search(r"\bel(se|if)\b", rest):
            return False
        rest = f"if {rest}"
    while groups:
        rest, groups = _GROUP.subn("_", rest)
    other = "&&" if sign == "||" else "||"
    return other not in rest and not re.search(r"[;\n]\s*[^\s#]", rest)
