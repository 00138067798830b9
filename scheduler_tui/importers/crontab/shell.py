"""What can be told of a job's shell text without running it.

shlex gives up at an open quote, and cannot tell a quoted `>` from a redirection.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from posixpath import basename

_WORD = r"""(?:\\.|'[^']*'|"[^"]*"|[^\s;&|()<>])+"""
_TOKEN = re.compile(rf"(?:\d*|&)[<>]+[&|]?\s*(?:{_WORD})?|[;&|]+|[()]|{_WORD}")
_SUBSTITUTION = re.compile(r"""\$\((?:'[^']*'|[^()'])*\)|`[^`]*`""")
_REDIRECTION = re.compile(r"(\d*|&)([<>]+[&|]?)\s*(.*)")
# Commands that only prepare for the work, or decide whether to do it.
_PRELUDE = re.compile(
    r"\[\[?|[.:}]|test|cd|pushd|command|which|type|sleep|source|export|unset|umask|ulimit|set"
    r"|eval|mkdir|for|fi|done"
)
_GROUP_ENDS = ("}", "fi", "done")
# Words that come before the program that does the work.
_WRAPPER = re.compile(
    r"[{!]|if|then|else|do|exec|env|nice|ionice|nohup|sudo|time|timeout|chronic|cronic|run-one"
    r"|flock|su|runuser|setsid|(ba|da|z)?sh|python[\d.]*|php[\d.]*|perl|ruby|node"
)
_TAKE_A_WORD = ("flock", "su")
_RUNNERS = ("bundle exec", "poetry run", "pipenv run", "uv run")


@dataclass
class Command:
    words: list[str] = field(default_factory=list)
    # The files that take its output and its errors.
    output: str | None = None
    errors: str | None = None
    piped: bool = False

    @property
    def work(self) -> list[str]:
        """The program and its arguments, or nothing if it only prepares."""
        words = _without_wrappers(self.words)
        return [] if not words or _PRELUDE.fullmatch(basename(words[0])) else words


def commands_in(text: str) -> Iterator[Command]:
    command = Command()
    for token in [*_TOKEN.findall(_SUBSTITUTION.sub("$_", text[:2000])), ";"]:
        if token[0] == "#":
            yield command
            return
        if redirection := _REDIRECTION.match(token):
            _redirect(command, *redirection.groups())
        elif token[0] in ";&|()":
            command.piped = token in ("|", "|&")
            if command.words or command.output:
                yield command
            command = Command()
        else:
            command.words.append(token[1:-1] if token[0] == token[-1] in "'\"" else token)


def redirection_note(text: str) -> str | None:
    commands = list(commands_in(text))
    # What follows a group, as in `(a; b) >log`, takes the output of all of it.
    groups = [each for each in commands[-1:] if (each.words or ["}"])[0] in _GROUP_ENDS]
    working = [each for each in groups if each.output] or [
        each for each in commands if each.work and not each.piped
    ]
    sent = [each for each in working if each.output]
    if not sent:
        return None
    if len(sent) < len(working):
        result = "will lack that part"
    else:
        result = "will be empty" + ("" if all(each.errors for each in sent) else " but for errors")
    return f"It sends output to {(sent[-1].output or '')[:100]}, so `scheduler logs` {result}."


def _redirect(command: Command, number: str, sign: str, target: str) -> None:
    if "<" in sign:
        return
    copied = {"1": command.output, "2": command.errors}
    goes = copied[target] if sign == ">&" and target in copied else target
    if goes in ("/dev/stdout", "/dev/stderr"):
        goes = None
    if number in ("", "1", "&"):
        command.output = goes
    if number in ("2", "&"):
        command.errors = goes


def _without_wrappers(words: list[str]) -> list[str]:
    skips_one = False
    for index, word in enumerate(words):
        if re.match(r"-|\w+=|[\d.]+[smhd]?$", word) or words[index - 1 : index] == ["-u"]:
            continue
        if " ".join([basename(word), *words[index + 1 : index + 2]]) in _RUNNERS:
            skips_one = True
        elif skips_one or _WRAPPER.fullmatch(basename(word)):
            skips_one = basename(word) in _TAKE_A_WORD
        else:
            return words[index:]
    return []
