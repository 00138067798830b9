"""Brings the search index up to date. It can be ended at any point, and goes on from there."""

import os
import shutil
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from datetime import timedelta
from pathlib import Path

from scheduler_tui.keeper.files import create, make_folder
from scheduler_tui.model.limits import MIB
from scheduler_tui.model.output.output_index import IndexUnusable, OutputIndex, Reach
from scheduler_tui.model.run import Run, RunFilter
from scheduler_tui.workspace.search.index import checked_reach, view_of, words_in
from scheduler_tui.workspace.search.printed import folded, printed_by
from scheduler_tui.workspace.spool import FileLock
from scheduler_tui.workspace.workspace import Workspace

_RUNS_AT_ONCE = 500
_WORDS_AT_ONCE = 500_000
# On a server, ids commit out of order. After this long, no lower one is still on its way.
_SETTLING = timedelta(hours=1)
# The store and jobs' output need the disk more.
_ROOM_LEFT = 256 * MIB


def update_index(ws: Workspace) -> Reach | None:
    """None if another process is at it."""
    with _writing(ws) as alone:
        if not alone:
            return None
        with suppress(IndexUnusable, PermissionError), _opened(ws) as index:
            reach, runs = checked_reach(ws, index), ws.store.runs
            kept = runs.count(RunFilter()) - runs.count(RunFilter(after_id=reach.through))
            # Nothing can be taken out, so it is made anew once half of its runs have been pruned.
            if reach.runs <= 2 * kept:
                return _catch_up(ws, index, reach, sorted(index.unread()))
        _remove(ws)
        with _opened(ws) as index:
            return _catch_up(ws, index, Reach(view_of(ws)), [])


def discard_index(ws: Workspace) -> None:
    """Unless it is being written."""
    if ws.spool.search_index.exists():
        with suppress(OSError), _writing(ws) as alone:
            if alone:
                _remove(ws)


def _catch_up(ws: Workspace, index: OutputIndex, reach: Reach, unread: list[int]) -> Reach:
    ids = unread + _settled_after(ws, reach.through)
    index.add({}, (), reach)
    while ids and shutil.disk_usage(ws.spool.path).free > _ROOM_LEFT:
        runs = ws.store.runs.several(ids[:_RUNS_AT_ONCE])
        words, last = _words_of(ws, runs, ids[:_RUNS_AT_ONCE][-1])
        done = [run for run in runs if run.id <= last]
        ends = (run.finished_at.timestamp() for run in done if run.finished_at)
        reach = reach._replace(
            through=max(reach.through, last),
            runs=reach.runs + sum(run.id > reach.through for run in done),
            latest_end=max([reach.latest_end, *ends]),
        )
        index.add(words, [run.id for run in done if run.id not in words], reach)
        del ids[: ids.index(last) + 1]
    return reach


def _settled_after(ws: Workspace, id: int) -> list[int]:
    """Oldest first."""
    where = RunFilter(after_id=id)
    if not ws.store.is_server:
        return ws.store.runs.ids(where)[::-1]
    since = ws.now() - _SETTLING
    runs = ws.store.runs.each(where)
    last = next((x.id for x in runs if (x.started_at or x.finished_at or since) < since), 0)
    return [each for each in reversed(ws.store.runs.ids(where)) if each <= last]


def _words_of(ws: Workspace, runs: Sequence[Run], last: int) -> tuple[dict[int, str], int]:
    """Of the runs whose output is final, and the id at which memory made it stop, or `last`."""
    # A lost run's host may still be printing, and output that is missing may be put back.
    final = {run.id for run in runs if run.ended and run.state != "lost"}
    found: dict[int, set[bytes]] = defaultdict(set)
    count = 0
    for printer, output in printed_by(ws, list(final), oldest_first=True):
        if count > _WORDS_AT_ONCE and printer.run_id not in found:
            last = max(found)
            break
        found[printer.run_id] |= (words := words_in(folded(output)))
        count += len(words)
        if printer.size and not output:
            final.discard(printer.run_id)
    # With two spaces, no trigram spans two words.
    return {id: f" {b'  '.join(found[id]).decode()} " for id in final if id <= last}, last


@contextmanager
def _writing(ws: Workspace) -> Iterator[bool]:
    ws.spool.make()
    make_folder(str(ws.spool.search_index.parent))
    lock = FileLock(_made(ws.spool.search_index.with_name("lock")))
    try:
        yield lock.acquire()
    finally:
        lock.release()


def _opened(ws: Workspace) -> closing[OutputIndex]:
    return closing(ws.store.output.open_index(_made(ws.spool.search_index)))


def _made(path: Path) -> Path:
    """With its folder's mode, whatever the umask."""
    if not path.exists():
        os.close(create(str(path)))
    return path


def _remove(ws: Workspace) -> None:
    for suffix in ("", "-wal", "-shm"):
        Path(f"{ws.spool.search_index}{suffix}").unlink(missing_ok=True)
