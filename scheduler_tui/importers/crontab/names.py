"""Names a crontab's job, from the comment above it or else from its program."""

import re
from posixpath import basename, dirname, join
from unicodedata import category

from scheduler_tui.importers.crontab.lines import JobLine
from scheduler_tui.importers.crontab.shell import commands_in

_LENGTH = 48
# A longer comment explains; it does not name.
_TITLE_LINES = 2
_LABEL = re.compile(r"(?i)^(ansible|puppet name|chef name|name|job):\s*")
_SCRIPT_ENDING = re.compile(r"\.(sh|bash|py|pl|rb|php|js)$")
# Programs that say little without what they work on, and the word for what they do to it.
_WITH_A_PATH = {"run-parts": "run-parts", "find": "find", "rm": "clean"}
_FETCHERS = ("curl", "wget")
# Scripts that say little without the folder that they are in.
_VAGUE = re.compile(r"run|job|task|main|start|cron|cronjob|script|index|app|\w|\d+")
_VAGUE_FOLDER = re.compile(
    r"s?bin|\.?local|usr|opt|srv|scripts?|current|public(_html)?|[.~].*|\$\{?(HOME|_)\}?|"
)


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
    # Marks are kept, since many scripts write their vowels with them.
    kept = (c if category(c)[0] in "LMN" or c == "_" else " " for c in text.replace("'", ""))
    words = "".join(kept).lower().split()
    while len(words) > 1 and len("-".join(words)) > _LENGTH:
        words.pop()
    return "-".join(words)[:_LENGTH]


def _program(text: str, folder: str = "", inner: bool = False) -> str:
    commands = [each for each in commands_in(text) if each.words]
    # A line of `echo` before the work only announces it.
    working = [each for each in commands if each.work[:1] not in ([], ["echo"], ["date"])]
    for command in commands:
        if command.words[0] in ("cd", "pushd") and command.words[1:]:
            folder = command.words[-1]
        if not command.work or (working and command not in working):
            continue
        program, *arguments = command.work
        # Quoted shell text, as after `sh -c`.
        if " " not in program or inner or program.startswith("/"):
            removes = any(basename(word) in ("rm", "-delete") for c in commands for word in c.words)
            return _with_subject(join(folder, program), arguments, folder, removes)
        if not program.startswith("sleep"):
            return _program(program, folder, inner=True)
    return basename(commands[0].words[0]) if commands else ""


def _with_subject(path: str, arguments: list[str], folder: str, removes: bool) -> str:
    """Adds subcommands, as in `restic backup`. Other arguments could be secrets."""
    program = _SCRIPT_ENDING.sub("", basename(path))
    if program in _WITH_A_PATH:
        subject = next((word for word in arguments if not word.startswith("-")), "")
        verb = "clean" if removes else _WITH_A_PATH[program]
        return f"{verb} {_telling_part(join(folder, subject))}"
    if program in _FETCHERS:
        hosts = re.findall(
            r"https?://(?:[^\s/]*@)?(?:www\.)?([\w.-]+)(?!\S*@)", " ".join(arguments)
        )
        return " ".join([program, *hosts[:1]])
    words = [program]
    for word in [] if program in ("echo", "printf") else arguments[:2]:
        if not re.fullmatch(r"[a-z][a-z_:-]{1,19}", word):
            break
        words.append(word)
    if _VAGUE.fullmatch(program) or not _slug(program):
        words.insert(0, _telling_part(dirname(path)))
    return " ".join(words)


def _telling_part(path: str) -> str:
    """The last part that is no pattern and not found on every machine."""
    parts = [part for part in path.split("/") if not re.search(r"[*?]", part)]
    return next((part for part in reversed(parts) if not _VAGUE_FOLDER.fullmatch(part)), "")
