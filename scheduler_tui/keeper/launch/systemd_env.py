"""Reading an EnvironmentFile as systemd does: `$NAME`, and a `#` within a line, stay."""

import re

from scheduler_tui.keeper.launch.env_file import LONGEST
from scheduler_tui.keeper.launch.program import explain

_QUOTED = r"""'[^']*+(?:'|\Z)|"(?:[^"\\]|\\.?)*+(?:"|\Z)"""
# Quotes count only at the start of a value, and straight after other quotes.
_STATEMENT = rf"""(?sx)
    \s*+ (?: [\#;][^\n]*+
           | (?P<name>[^=\n]++) (?: = [ \t]*+ (?P<quoted>(?:(?:{_QUOTED})[ \t]*+)*+)
                                      (?P<plain>(?:[^\\\n]|\\.?)*+) )?
           | [^\n]*+ )
"""


def read_systemd_env(patterns: tuple[str, ...]) -> dict[str, str]:
    """One that starts with `-` may be missing."""
    from glob import glob

    found: dict[str, str] = {}
    for each in patterns:
        pattern = each.removeprefix("-")
        for path in sorted(glob(pattern)) or [pattern]:
            try:
                with open(path, encoding="utf-8-sig") as file:
                    text = file.read(LONGEST + 1)
                if len(text) > LONGEST:
                    raise ValueError("it is over 10 MiB")
                found |= systemd_assignments(text)
            except (OSError, ValueError) as error:
                if pattern == each:
                    raise explain(f"read the env file {path}", error) from None
    return found


def systemd_assignments(text: str) -> dict[str, str]:
    """Lines that are no assignment, such as `export A=b`, are passed over."""
    found = {}
    for statement in re.finditer(_STATEMENT, text):
        name = (statement["name"] or "").strip()
        is_name = name.isascii() and name.isidentifier() and not name.startswith("SCHEDULER_")
        if is_name and statement["plain"] is not None:
            quoted = map(_unquoted, re.findall(_QUOTED, statement["quoted"], re.S))
            plain = re.sub(r"(?s)\\\n|\\(.?)|(?<![ \t])[ \t]+\Z", r"\1", statement["plain"])
            found[name] = "".join(quoted) + plain
    return found


def _unquoted(piece: str) -> str:
    inner = piece[1:].removesuffix(piece[0])
    return inner if piece[0] == "'" else re.sub(r'\\\n|\\(["\\`$])', r"\1", inner)
