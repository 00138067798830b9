"""Adds today's names to tests/release/promised/, and takes none away. `make promises` runs it.

It finds new commands, flags and keys itself. A new command's JSON or CSV needs a line there first.
"""

import json
import textwrap
from collections import defaultdict
from contextlib import chdir, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from scripts.keep_store import fixed_surroundings
from tests.support.clock import FakeClock
from tests.support.release import interface
from tests.support.release.interface import PROMISED, promised

# The shell adds some of its own.
_OUR_VARIABLES = ("SCHEDULER_", "DATA_")


def _flags():
    lists = promised("flags")
    for path, command in interface.commands().items():
        lists[path] = " ".join([lists.get(path, ""), *interface.flags_of(command)])
    return [_entry(path, sorted(names.split())) for path, names in lists.items()]


def _csv():
    for line, names in promised("csv").items():
        with _store() as cli:
            yield _entry(line, [*names.split(), *interface.csv_columns(cli, line)])


def _json():
    """Lines that print the same fields share a list."""
    fields, lines = defaultdict(set), defaultdict(list)
    for value in promised("json")["values"]:
        for line in value["lines"]:
            fields[line].update(value["fields"].split())
    for line, names in fields.items():
        with _store() as cli:
            lines[tuple(sorted({*names, *interface.json_fields(cli, line)}))].append(line)
    for names, alike in lines.items():
        listed = json.dumps(alike, indent=4 if len(str(alike)) > 90 else None)
        yield f"[[values]]\nlines = {listed}\n{_entry('fields', names)}\n"


def _names():
    names = promised("names")
    with _store() as cli:
        ours = [each for each in interface.job_variables(cli) if each.startswith(_OUR_VARIABLES)]
        yield _entry("job_variables", [*names["job_variables"].split(), *ours])
        yield "\n# By the command that prints the file's JSON Schema.\n[file_keys]"
        for line, keys in names["file_keys"].items():
            yield _entry(line, sorted([*keys.split(), *interface.keys_of(cli(line).json)]))
        yield "\n[words]"
        for name, words in interface.words(cli).items():
            yield _entry(name, [*names["words"].get(name, "").split(), *words])


@contextmanager
def _store():
    with TemporaryDirectory() as folder:
        home = Path(folder) / "home"
        cli = interface.oldest_store(home)
        with fixed_surroundings(home, FakeClock()), chdir(home):
            yield cli


def _entry(key, names):
    key = key if key.isidentifier() else json.dumps(key)
    text = " ".join(dict.fromkeys(names))
    if len(short := f'{key} = "{text}"') <= 100:
        return short
    lines = textwrap.wrap(text, 93, break_on_hyphens=False)
    return f'{key} = """' + "".join(f"\n    {line}" for line in lines) + '"""'


if __name__ == "__main__":
    for name, entries in {"flags": _flags, "csv": _csv, "json": _json, "names": _names}.items():
        path = PROMISED / f"{name}.toml"
        heading = path.read_text(encoding="utf-8").splitlines()[0]
        path.write_text("\n".join([heading, "", *entries()]).rstrip() + "\n", encoding="utf-8")
