"""Reading an env file, in the launcher. An env command prints the same lines."""

import re

from scheduler_tui.keeper.launch.program import explain

LONGEST = 10 << 20
_PIECE = r"""'[^']*'|"[^"\\]*(?:\\[\s\S][^"\\]*)*"|(?>(?:[^\s'"\\;&|<>()]|\\[\s\S])+)"""
_LINE_END = r"[^\S\n]*(?:\#.*)?(?:\n|\Z)"
_STATEMENT = rf"""
    [^\S\n]* (?:export[^\S\n]+)?
    (?: (?P<name>(?>[^=\#\s]+)) [^\S\n]*
        (?: = (?: [^\S\n]* '(?=[^'\n]*\\')(?P<escaped>(?:\\.|[^'\\\n])*)'  # 'it\'s'
                | [^\S\n]* (?=['"]) (?P<quoted>(?:(?!\#)(?:{_PIECE}))+)
                | (?![^\S\n]*['"]) (?P<plain>.*) ) )?
    )? {_LINE_END}
    | (?P<bad>.)
"""
_TO_FILL = r"""
    \\(?P<escaped>[\s\S]) | \$\$ | \$(?P<bare>[A-Za-z_]\w*)
    | \$\{ (?P<name>[\w.]+) (?: (?P<colon>:?) - (?P<default>(?:[^{}]|\{[^{}]*\})*) )? \}
    | (?P<unread>\$\{ \w+ (?: :?[=?+] | [\#%/^,] ))
"""
# A shell's, and the \n, \r, \t and \' that env files commonly have.
_IN_QUOTES = {each: each for each in "$`\"'\\"} | {"\n": "", "n": "\n", "r": "\r", "t": "\t"}
# Any other backslash stays, as in a pattern or a Windows path.
_WITHOUT_QUOTES = {"$": "$", " ": " "}


def read_env_file(path: str, env: dict[str, str]) -> dict[str, str]:
    try:
        with open(path, encoding="utf-8") as file:
            text = file.read(LONGEST + 1).removeprefix("\ufeff")
        if len(text) > LONGEST:
            raise ValueError("it is over 10 MiB")
        return assignments(text, env)
    except UnicodeDecodeError:
        raise explain(f"read the env file {path}", ValueError("it is not UTF-8 text")) from None
    except (OSError, ValueError) as error:
        raise explain(f"read the env file {path}", error) from None


def assignments(text: str, env: dict[str, str]) -> dict[str, str]:
    """What the text sets. Libraries for it drop the quotes before they fill in `${NAME}`."""
    assigned = {}
    known, at = dict(env), 0
    for statement in re.finditer(_STATEMENT, text, re.VERBOSE):
        try:
            if statement["bad"]:
                raise ValueError("is not NAME=value")
            name, value = statement["name"], _value(statement.groupdict(), known)
        except ValueError as error:
            line = text.count("\n", 0, at) + 1
            raise ValueError(f"line {line} {error}") from None
        at = statement.end()
        if value is not None and not (name := name.strip("'")).startswith("SCHEDULER_"):
            known[name] = assigned[name] = value
    return assigned


def _value(parts: dict[str, str | None], known: dict[str, str]) -> str | None:
    if (escaped := parts["escaped"]) is not None:
        return re.sub(r"\\([\\'])", r"\1", escaped)
    if (quoted := parts["quoted"]) is not None:
        return "".join(
            piece[1:-1]
            if piece[0] == "'"
            else _filled(piece[1:-1], known, _IN_QUOTES)
            if piece[0] == '"'
            else _filled(piece, known, None)
            for piece in re.findall(_PIECE, quoted)
        )
    if (plain := parts["plain"]) is None:
        return None
    plain = re.split(r"\s#", plain, maxsplit=1)[0].strip()
    if plain.startswith("~/") and "HOME" in known:
        plain = "${HOME}" + plain[1:]
    return _filled(plain, known, _WITHOUT_QUOTES)


def _filled(text: str, known: dict[str, str], escapes: dict[str, str] | None) -> str:
    """Without `escapes`, a backslash stands for whatever follows it."""

    def fill(found: re.Match[str]) -> str:
        if escaped := found["escaped"]:
            return escaped.strip("\n") if escapes is None else escapes.get(escaped, found[0])
        if found["unread"]:
            raise ValueError("has a ${…} that only a shell can fill in; or put it in single quotes")
        if found["bare"]:
            # A password such as pa$sword is likelier than a variable that is not set.
            return known.get(found["bare"], found[0])
        value = known.get(found["name"] or "")
        if found["default"] is not None and (value is None or (found["colon"] and not value)):
            return _filled(found["default"], known, escapes)
        return (value or "") if found["name"] else found[0]

    filled = re.sub(_TO_FILL, fill, text, flags=re.VERBOSE | re.ASCII)
    if len(filled) > LONGEST:
        raise ValueError("is over 10 MiB once it is filled in")
    return filled
