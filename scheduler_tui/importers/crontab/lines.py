"""A crontab's syntax: variables, jobs, comments and `%`."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace

from scheduler_tui.errors import BadInput
from scheduler_tui.frozen import frozen
from scheduler_tui.importers.crontab.dialects import DEBIAN, Dialect
from scheduler_tui.importers.crontab.other_files import ANACRON_JOB, other_kind
from scheduler_tui.importers.place import BadLine
from scheduler_tui.model import limits
from scheduler_tui.model.data import is_variable_name
from scheduler_tui.model.fields.values import read_text
from scheduler_tui.timing.cron.expressions import check_size, clean_cron, parse_cron
from scheduler_tui.timing.text.phrases import quoted

MOST_JOBS = 10_000
_MOST_LINES = 100_000
_MOST_VARIABLES = 200
_MOST_BAD_LINES = 1000

# What a take-over puts before a line. It holds the `source` of the line's schedule.
_MARK = re.compile(r"#scheduler:([a-z-]+:[0-9a-f.]+)# ")
_VARIABLE = re.compile(r"""("[^"]*"|'[^']*'|[^\s=]+)\s*=(.*)""")
_USER = re.compile(r"[A-Za-z_][\w.@-]*\$?")
_DAY = r"(?:MON|TUE|WED|THU|FRI|SAT|SUN)"
_TIME_FIELD = re.compile(rf"(?:[*?\d]|{_DAY})(?:[\d*?/,#L-]|{_DAY})*")
_JOB_IN_COMMENT = re.compile(r"(?:[\d*~][\d*/,~-]*\s+){2}[\d*]\S*\s+\S+\s+\S+\s|@\w+\s")
# What reads as a job, but is only an example in a stock file, or a sentence about some times.
_EXAMPLE = re.compile(
    r"(?i)tar -zcf /var/backups/home\.tgz|command[ _-]to[ _-](be[ _-])?(execute|run)"
    r"|^(user(-?name)? +)?[<\[]?command[>\]]?$|^([-=:|<#]|(is|means|every|runs?|at|to|for|will) )"
)
_HEADING = re.compile(r"(?i)m(in(ute)?)?\s+h(ours?)?\s+d|[^\w]*(\||\.--)")
# What tools and editors write, about the file and not about a job.
_NOTICE = re.compile(
    r"(?i)^(!/|vim?:|-\*-|(?-i:BEGIN|END) |(begin|end) whenever|header:|\(cron version"
    r"|\(.* installed on |(this \w+( \w+)? (is|was) |file )?(auto(matically |-)?)?"
    r"(managed by|generated|maintained by))|do not (edit|modify)"
)
_ABOUT_THE_FILE = re.compile(
    r"(?i)(?<![\w./-])(crontab|cron ?table|jobs|cron-?jobs|tasks|entries|this file)(?![\w/-])"
    r"|^/etc/cron|^copyright"
)


@frozen
class JobLine:
    number: int
    times: str
    user: str | None
    command: str
    stdin: str | None
    variables: Mapping[str, str]
    # Its command, input and variables as Debian's cron reads them. They identify the line, so
    # that it is known again in any dialect.
    identity: tuple[str, str | None, Mapping[str, str]]
    # The lines of the comment just above it.
    comment: tuple[str, ...] = ()
    unlogged: bool = False
    # cronie's `-n`.
    mails_only_failures: bool = False
    # The source of the schedule that took it over.
    mark: str | None = None
    is_commented: bool = False


@dataclass
class Crontab:
    jobs: list[JobLine] = field(default_factory=list)
    # Jobs that somebody put a # before.
    commented: list[JobLine] = field(default_factory=list)
    bad: list[BadLine] = field(default_factory=list)
    # Where cron read the file as a whole in another way.
    differences: list[str] = field(default_factory=list)


def lines_of(content: bytes) -> list[str]:
    """Bytes that are not UTF-8 survive, so that a comment in any encoding can be written back."""
    return content.decode("utf-8-sig", "surrogateescape").removesuffix("\n").split("\n")


def content_of(lines: list[str]) -> bytes:
    return "".join(line + "\n" for line in lines).encode("utf-8", "surrogateescape")


def marked(line: str, source: str) -> str:
    return f"#scheduler:{source}# {unmarked(line)[1]}"


def unmarked(line: str) -> tuple[str | None, str]:
    """The source in a line's mark, and the line as it was."""
    mark = _MARK.match(line)
    return (mark[1], line[mark.end() :]) if mark else (None, line)


def parse_crontab(content: bytes, *, system: bool = False, dialect: Dialect = DEBIAN) -> Crontab:
    if b"\0" in content:
        raise BadInput("this is not a crontab: it holds NUL bytes; save it as UTF-8 text")
    if content.count(b"\n") > _MOST_LINES:
        raise BadInput(f"the crontab has over {_MOST_LINES:,} lines; split it")
    crontab = Crontab(differences=_whole_file_differences(content, dialect))
    variables: dict[str, str] = {}
    comment: list[str] = []
    lines = lines_of(content)
    for number, whole in enumerate(lines, 1):
        mark, line = unmarked(whole)
        line = line.strip()
        if line.startswith("#"):
            if idle := _commented_job(number, line, system, variables, dialect):
                above = tuple(comment) if crontab.jobs or crontab.commented else ()
                crontab.commented.append(replace(idle, comment=above, is_commented=True))
            _gather(comment, line)
            continue
        try:
            if "\r" in line:
                raise BadInput("holds a carriage return; end each line with a line feed")
            if setting := _VARIABLE.fullmatch(line):
                variables = with_variable(variables, setting[1], setting[2])
            elif line:
                job = _job(number, line, system, variables, dialect)
                if not crontab.jobs and _is_header(comment, lines, number):
                    comment = []
                crontab.jobs.append(replace(job, comment=tuple(comment), mark=mark))
        except BadInput as error:
            crontab.bad.append(BadLine(number, cause_of(error)))
        comment = []
        if len(crontab.jobs) > MOST_JOBS:
            raise BadInput(f"the crontab has over {MOST_JOBS:,} jobs; split it")
        if len(crontab.bad) > _MOST_BAD_LINES:
            break
    if (crontab.bad or variables) and not crontab.jobs and (kind := other_kind("\n".join(lines))):
        raise BadInput(f"this is not a crontab, but {kind}")
    if len(crontab.bad) > _MOST_BAD_LINES:
        raise BadInput(f"this is not a crontab: most of it cannot be read, as {crontab.bad[0]}")
    if dialect.variables == "all":
        crontab.jobs = [replace(job, variables=variables) for job in crontab.jobs]
    return crontab


def cause_of(error: BadInput) -> str:
    return error.message if error.field == "cron" else str(error)


def split_input(text: str, dialect: Dialect = DEBIAN) -> tuple[str, str | None]:
    """The command and its standard input, which the first unescaped `%` parts."""
    if not dialect.escaped:
        return text.strip(), None
    end = next((at for at in re.finditer(r"\\.|%", text) if at[0] == "%"), None)
    command = re.sub(
        r"\\(.)",
        lambda at: at[1] if at[1] in dialect.escaped else at[0],
        text[: end.start()] if end else text,
    )
    stdin = re.sub(r"\\?%", lambda at: at[0][1:] or "\n", text[end.end() :]) if end else ""
    return command.strip(), stdin.removesuffix("\n") + "\n" if stdin else None


def join_input(command: str, stdin: str | None, dialect: Dialect = DEBIAN) -> str:
    """The inverse of `split_input`, where the dialect has one."""
    if not dialect.escaped:
        return command
    special = r"%|\\(?=[%\\]|$)" if "\\" in dialect.escaped else "%"
    line = re.sub(special, r"\\\g<0>", command)
    if not stdin:
        return line
    ending = "" if stdin.removesuffix("\n")[-1:].strip() else "%"
    return line + "%" + stdin.removesuffix("\n").replace("%", r"\%").replace("\n", "%") + ending


def _commented_job(
    number: int, line: str, system: bool, variables: dict[str, str], dialect: Dialect
) -> JobLine | None:
    text = line.lstrip("# \t")
    if _JOB_IN_COMMENT.match(text[:1000]):
        with suppress(BadInput):
            job = _job(number, text, system, variables, dialect)
            return None if _EXAMPLE.search(job.command[:1000]) else job
    return None


def _gather(comment: list[str], line: str) -> None:
    """Column headings and jobs that are commented out describe nothing below them."""
    words = " ".join(line[:1000].encode("utf-8", "ignore").decode().split()).strip("# ")
    if _JOB_IN_COMMENT.match(words) or _HEADING.match(words) or _VARIABLE.fullmatch(words):
        comment.clear()
    elif re.search(r"\w", words) and len(comment) < 20 and not _NOTICE.search(words):
        comment.append(words.strip("=-* "))


def _is_header(comment: list[str], lines: list[str], number: int) -> bool:
    """Whether the comment above the first job, which is on that line, is about the whole file."""
    # A single word is a name, as an export writes it.
    if any(
        _ABOUT_THE_FILE.search(words) for words in comment if re.search("[ /]|^crontab$", words)
    ):
        return True
    opens_file = all(line.lstrip().startswith("#") for line in lines[: number - 1])
    following = unmarked("".join(lines[number : number + 1]))[1].strip()
    heads_several = re.match(r"[\d*@]", following) is not None
    return opens_file and heads_several and any(" " in words for words in comment)


def with_variable(variables: dict[str, str], name: str, value: str) -> dict[str, str]:
    name = _unquoted(name)
    if not is_variable_name(name):
        raise BadInput(f"{quoted(name)} is no variable's name; use letters, digits and _")
    variables = variables | {name: read_text(_unquoted(value.strip()), name[:60])}
    size = sum(len(name) + len(value) for name, value in variables.items())
    if len(variables) > _MOST_VARIABLES or size > limits.TEXT_BYTES:
        raise BadInput(f"over {_MOST_VARIABLES} variables or 64 KiB of them; use an env file")
    return variables


def _unquoted(text: str) -> str:
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"" else text


def _job(
    number: int, line: str, system: bool, variables: dict[str, str], dialect: Dialect
) -> JobLine:
    unlogged = line.startswith("-")
    line = line.removeprefix("-").lstrip()
    if re.match(r"export\s", line):
        raise BadInput("a crontab has no `export`; write NAME=value")
    if not re.match(r"[\d*@~/?]", line):
        raise BadInput(f"{quoted(line)} is no job or variable; put # before a comment")
    if re.match(ANACRON_JOB, line):
        raise BadInput("is anacron's period, delay and name; a crontab has five time fields")
    times, rest = _times_and_rest(line, dialect)
    user = None
    if system and rest:
        user, *after = rest.split(None, 1)
        if not (after and _USER.fullmatch(user)):
            raise BadInput("a system crontab has a user, then the command, after the time fields")
        rest = after[0]
    # No shell takes a command that begins so, whichever cron it is.
    option = re.match(r"-n(\s+|$)", rest)
    command, stdin = split_input(rest[option.end() :] if option else rest, dialect)
    if not command:
        raise BadInput("has no command after the time fields; add one")
    identity = (*split_input(rest), variables)
    return JobLine(
        number, times, user, command, stdin, variables, identity, (), unlogged, bool(option)
    )


def _times_and_rest(line: str, dialect: Dialect) -> tuple[str, str]:
    words = line.split(None, 8)
    count = 1 if line.startswith("@") else 5
    while 5 <= count < min(len(words), 8) and _TIME_FIELD.fullmatch(words[count]):
        count += 1
    times = " ".join(words[:count])
    # Quartz, whose mark is `?`, numbers the weekdays in another way.
    has_seconds = "seconds" in dialect.knows
    if count > 7 or (not has_seconds and (count == 6 or (count == 7 and "?" in times))):
        raise BadInput(
            "has over five time fields; leave out seconds and the year, or give all seven"
            " as supercronic takes them: */15 * * * * * *"
        )
    check_size(times, "cron")
    if count == 1:
        clean_cron(times)
    # The others are checked once they have been put in our terms.
    elif len(words) < 5 or (count == 5 and "~" not in times and not has_seconds):
        parse_cron(times)
    return times, "".join(line.split(None, count)[count:])


def _whole_file_differences(content: bytes, dialect: Dialect) -> list[str]:
    dead = "so cron may have ignored all of it. Here its jobs will run."
    found = {
        f"The file starts with a byte order mark, {dead}": content.startswith(b"\xef\xbb\xbf"),
        f"The file has no final newline, {dead}": dialect.vixie and content[-1:] not in b"\n",
        "The file has Windows line ends, which cron left at the end of each command."
        " Here they are removed.": b"\r\n" in content,
    }
    return [words for words, applies in found.items() if applies]
