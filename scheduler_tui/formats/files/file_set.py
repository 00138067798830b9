"""Reads the files and folders that `apply` is given."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from scheduler_tui.errors import BadInput
from scheduler_tui.formats.files.checkouts import Checkout
from scheduler_tui.formats.files.flow_file import parse_flow, with_commit
from scheduler_tui.formats.files.input_files import (
    STANDARD_INPUT,
    file_label,
    read_file,
    read_start,
)
from scheduler_tui.formats.files.schedule_file import FILE_KEYS, schedule_file
from scheduler_tui.formats.files.tables import parse_table
from scheduler_tui.model.fields.file_entries import Source
from scheduler_tui.model.fields.locations import located
from scheduler_tui.workspace.files.file_set import FileSet
from scheduler_tui.workspace.flows.deploys import require_distinct

# An export is as long as the store is large, so what begins as one is read on.
_HAS_SCHEDULES = re.compile(rb'(?i)\[\[schedules\]\]|schedules"?\s{0,9}[:=]')
# Only a file with one of these is parsed, so another program's may be as broken as it likes.
_MAY_BE_OURS = re.compile(
    rb"(?i)(?:^|[\r\n])\W{0,9}?(?:\[\[?\s*\W?(?:schedules?|steps?|rules|defaults)\W?\s*\]"
    rb"|(?:schedules|steps|rules)\W?\s*=\s*\[)|\"(?:schedules|steps|rules)\"\s*:\s*\["
    rb"|\"schedules\"\s*:\s*\{"
)
_NOT_SEARCHED = ("node_modules", "site-packages")


def read_files(
    paths: Sequence[str],
    env: str | None = None,
    *,
    checkout: str | None = None,
    source: str | None = None,
    commits: bool = True,
) -> FileSet:
    """`checkout` is where the hosts have the files, and `source` names it in place of git."""
    named = [os.path.abspath(path) for path in paths if path != STANDARD_INPUT]
    files = FileSet(env, is_placed=checkout is not None)
    reader = _Reader(files, Checkout(named, checkout, source), source, commits)
    # Folders first, so that a file which is also in one is known by its place there.
    for path in sorted(paths, key=lambda path: not _is_folder(path)):
        (reader.add_folder if _is_folder(path) else reader.add_file)(path)
    _refuse_repeats(files)
    return files


class _Reader:
    def __init__(self, files: FileSet, checkout: Checkout, name: str | None, commits: bool) -> None:
        self.files = files
        self._name = name
        self._checkout = checkout
        self._commits = commits
        self._seen: set[str] = set()

    def add_folder(self, folder: str) -> None:
        files, start = self.files, self._checkout.name_of(os.path.abspath(folder))
        files.folders.append(start)
        found = {path: start + os.path.relpath(path, folder) for path in _files_in(folder)}
        for path, full in found.items():
            if not (self._is_repeat(path) or self._add_found(path, full)):
                files.passed_over[full] = path
        if all(full in files.passed_over for full in found.values()):
            # With --prune, a folder that came out empty by accident would delete everything.
            raise BadInput(
                f"{folder} has no file of schedules and no flow; if none is meant,"
                " give it a file with schedules = []"
            )

    def add_file(self, path: str) -> None:
        env = self.files.env
        if path == STANDARD_INPUT:
            self._add(path, *_read(path), Source(self._name, env=env) if self._name else None)
        elif not self._is_repeat(path):
            folder, name = os.path.split(os.path.abspath(path))
            full = self._checkout.name_of(folder) + name
            self._add(path, *_read(path), Source(full if self._name else name, full, name, env))

    def _add_found(self, path: str, full: str) -> bool:
        # Without the zeros, a file in UTF-16 is seen to be ours, and is refused as that.
        if not _MAY_BE_OURS.search(read_start(path).replace(b"\0", b"")):
            return False
        text, table = _read(path)
        if is_ours := _is_ours(table, path):
            source = Source(full, name=os.path.basename(path), env=self.files.env, in_folder=True)
            self._add(path, text, table, source)
        return is_ours

    def _add(self, path: str, text: str, table: dict[str, Any], source: Source | None) -> None:
        label, here = file_label(path), os.path.dirname(os.path.abspath(path))
        folder = self._checkout.on_hosts(here) if path != STANDARD_INPUT else None
        if "steps" not in table:
            file = schedule_file(table, label, folder, source, self.files.env)
            self.files.schedule_files.append(file)
            return
        if not (source and folder):
            raise BadInput("standard input is a flow; save it, and give the file")
        flow = parse_flow(text, label, here)
        flow = with_commit(flow, path) if self._commits else flow
        self.files.flows.append((replace(flow, folder=folder), source))

    def _is_repeat(self, path: str) -> bool:
        real = os.path.realpath(path)
        is_repeat = real in self._seen
        self._seen.add(real)
        return is_repeat


def _read(path: str) -> tuple[str, dict[str, Any]]:
    text = read_file(path, _HAS_SCHEDULES)
    with located(file_label(path)):
        return text, parse_table(text, is_json=path.lower().endswith(".json"))


def _is_folder(path: str) -> bool:
    return path != STANDARD_INPUT and os.path.isdir(path)


def _files_in(folder: str) -> Iterator[str]:
    """Its TOML and JSON files at any depth, but for hidden ones and those of installed packages."""

    def refuse(error: OSError) -> None:
        raise BadInput(f"{error.filename} cannot be read: {error.strerror}")

    seen = set()
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        if (real := os.path.realpath(parent)) in seen or "pyvenv.cfg" in names:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(
            each for each in folders if each[0] != "." and each not in _NOT_SEARCHED
        )
        for name in sorted(names):
            if name[0] != "." and name.lower().endswith((".toml", ".json")):
                yield os.path.normpath(os.path.join(parent, name))


def _is_ours(table: dict[str, Any], path: str) -> bool:
    """Also a near miss, so that it is refused and not passed over. Linters have `rules` too."""
    is_toml = path.lower().endswith(".toml")
    rules = table["rules"] if isinstance(table.get("rules"), list) else [table.get("rules")]
    return (
        "schedules" in table
        or (rules == [] and table.keys() <= set(FILE_KEYS))
        or ("steps" in table and (is_toml or "name" in table))
        or any(
            isinstance(each, dict) and {"on", "mail"} & set(map(str.lower, each)) for each in rules
        )
        or (is_toml and any(isinstance(table.get(key), list) for key in ("schedule", "step")))
        or table.keys() - {"$schema", "source"} == {"defaults"}
    )


def _refuse_repeats(files: FileSet) -> None:
    require_distinct([file for file, _ in files.flows])
    first: dict[tuple[str, str], str] = {}
    for file, entry in files.entries if files.schedule_files[1:] else ():
        place = f"{file.label}: {entry.place}"
        if (other := first.setdefault((entry.env, entry.name), place)) is not place:
            raise BadInput(f"{place}: name: is that of {other} too; rename one")
