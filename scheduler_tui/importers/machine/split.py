"""Turns a job that runs a folder of scripts into one schedule for each script."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import replace
from posixpath import basename

from scheduler_tui.importers.machine.machine import Machine
from scheduler_tui.importers.machine.run_parts import folder_of, scripts_in
from scheduler_tui.importers.review import PART, Candidate, Names, Review, candidate_for
from scheduler_tui.workspace.workspace import Workspace


def split_folders(ws: Workspace, machine: Machine, review: Review, names: Names) -> None:
    """A pool of one keeps their order, and goes on after a failure as run-parts does."""
    candidates = []
    for whole in review.candidates:
        folder = None if whole.parked else folder_of(whole.spec.command or "")
        parts = list(_parts(ws, machine, whole, folder, names)) if folder else []
        if all(each.parked for each in parts):
            candidates.append(whole)
            review.differences += [f"{folder} is not split."] if folder else []
            continue
        candidates += parts
        review.differences.append(f"A script that is put in {folder} later will not run.")
    review.candidates = candidates
    review.again.append("--split")


def _parts(
    ws: Workspace, machine: Machine, whole: Candidate, folder: str, names: Names
) -> Iterator[Candidate]:
    pool = basename(folder)
    scripts = dict(scripts_in(machine, folder))
    # A name that is not text cannot be stored, so a folder that runs one stays whole.
    if not all(path.isprintable() or passed_over for path, passed_over in scripts.items()):
        return
    if not (around := _around(whole.spec.command or "", folder)):
        return
    before, after, cwd = *around, whole.spec.job.cwd
    if before.strip() == "cd / &&":
        before, cwd = "", "/"
    for path, passed_over in (each for each in scripts.items() if each[0].isprintable()):
        spec = replace(
            whole.spec,
            name=f"{pool}-{basename(path)}",
            description="",
            command=f"{before}{shlex.quote(path)}{after}",
            # Each name has a delay of its own, which would shuffle them.
            when=replace(whole.spec.when, jitter=None),
            policy=replace(whole.spec.policy, pool=pool),
            job=replace(whole.spec.job, cwd=cwd),
        )
        notes = [each for each in whole.differences if "jitter" not in each]
        if passed_over:
            notes = [f"It stays off, since run-parts ignores it: {passed_over}."]
        source, parked = f"{whole.source}{PART}{basename(path)}", bool(passed_over)
        part = candidate_for(
            ws, names, source, spec, notes, line=whole.line, mail=whole.mail, parked=parked
        )
        yield replace(part, done_through=whole.done_through, owed=whole.owed)


def _around(command: str, folder: str) -> tuple[str, str] | None:
    """What stands before and after run-parts, such as a lock or `nice`. Each script keeps it."""
    flags = r"(?:\s+-[\w-]+)*"
    call = rf"""[\w./-]*run-parts{flags}\s+(["']?){re.escape(folder)}/*\1{flags}"""
    found = re.search(call, command)
    # With `>`, each script would wipe out the output of the one before.
    if not found or re.search(r"(?<!>)>(?![>&]|\s*/dev/null)", command[found.end() :]):
        return None
    return command[: found.start()], command[found.end() :]
