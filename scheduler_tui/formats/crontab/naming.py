"""Names a crontab's job, from the comment above it or else from its program."""

import re
from collections.abc import Iterator
from posixpath import basename

from scheduler_tui.formats.crontab.lines import JobLine

_LENGTH = 48
# A longer comment explains; it does not name.
_TITLE_LINES = 2
_LABEL = re.compile(r"(?i)^(ansible|puppet name|chef name|name|job):\s*")
_TOKEN = re.compile(r"""\d*[<>]+&?\s*[^\s;&|)]*|[;&|()]+|(?:'[^']*'|"[^"]*"|[^\s;&|()<>])+""")
_SUBSTITUTION = re.compile(r"""\$\((?:'[^']*'|[^()'])*\)|`[^`]*`""")
_SCRIPT_ENDING = re.compile(r"\.(sh|bash|py|pl|rb|php|js)$")
# Commands that only prepare for the work, or decide whether to do it.
_PRELUDE = re.compile(r"\[\[?|[.:}]|test|cd|command|which|sleep|source|export|unset|umask|set|fi")
# Words that come before the program that does the work.
_WRAPPER = re.compile(
    r"[{!]|if|then|else|do|exec|env|nice|ionice|nohup|sudo|time|timeout|chronic|run-one|flock"
    r"|(ba|da|z)?sh|python[\d.]*|php[\d.]*|perl|ruby|node"
)
# Programs that say little without what they work on.
_GENERIC = ("run-parts", "find")


def name_for(job: JobLine) -> str:
    titled = 0 < len(job.comment) <= _TITLE_LINES
    name = (titled and _from_comment(job.comment[0])) or _slug(_program(job.command)) or "job"
    return f"job-{name}" if name.isdigit() else name


def _from_comment(line: str) -> str:
    title = _LABEL.sub("", line[:200])
    # As an export writes it, or as somebody who meant a name would.
    if re.fullmatch(r"\w+([./-]\w+)+|[a-z0-9_]+", title) and len(title) <= 2 * _LENGTH:
        return title
    return _slug(re.split(r"\s\(|[.,;]\s|\s-+\s|\w+://", title)[0])


def _slug(text: str) -> str:
    from unicodedata import category

    # Marks are kept, since many scripts write their vowels with them.
    kept = (c if category(c)[0] in "LMN" or c == "_" else " " for c in text.replace("'", ""))
    words = "".join(kept).lower().split()
    while len(words) > 1 and len("-".join(words)) > _LENGTH:
        words.pop()
    return "-".join(words)[:_LENGTH]


def _program(command: str, inner: bool = False) -> str:
    commands = list(_simple_commands(_SUBSTITUTION.sub("", command[:2000])))
    for words in commands:
        program, *arguments = _without_wrappers(words) or [":"]
        # Quoted shell text, as after `sh -c`.
        if " " in program and not (inner or program.startswith("/")):
            if not program.startswith("sleep"):
                return _program(program, inner=True)
        elif not _PRELUDE.fullmatch(basename(program)):
            return _with_subject(_SCRIPT_ENDING.sub("", basename(program)), arguments)
    return basename(commands[0][0]) if commands else ""


def _simple_commands(command: str) -> Iterator[list[str]]:
    words: list[str] = []
    for token in [*_TOKEN.findall(command), ";"]:
        if token[0] in ";&|()":
            if words:
                yield words
            words = []
        elif not re.match(r"\d*[<>]", token):
            words.append(token[1:-1] if token[0] == token[-1] in "'\"" else token)


def _without_wrappers(words: list[str]) -> list[str]:
    lock_follows = False
    for index, word in enumerate(words):
        if re.match(r"-|\w+=|[\d.]+[smhd]?$", word) or words[index - 1 : index] == ["-u"]:
            continue
        if not (lock_follows or _WRAPPER.fullmatch(basename(word))):
            return words[index:]
        lock_follows = basename(word) == "flock"
    return []


def _with_subject(program: str, arguments: list[str]) -> str:
    """Adds subcommands, as in `restic backup`. Other arguments could be secrets."""
    if program in _GENERIC:
        subjects = [basename(word.rstrip("/")) for word in arguments if not word.startswith("-")]
        return " ".join([program, *subjects[:1]])
    words = [program]
    for word in [] if program in ("echo", "printf") else arguments[:2]:
        if not re.fullmatch(r"[a-z][a-z_:-]{1,19}", word):
            break
        words.append(word)
    return " ".join(words)
