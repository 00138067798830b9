"""A search: the runs that printed a text, newest first, each with the first line that has it."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from scheduler_tui.errors import BadInput
from scheduler_tui.model.fields.values import read_text
from scheduler_tui.model.limits import LARGEST_NUMBER, MIB
from scheduler_tui.model.output.output_index import IndexUnusable
from scheduler_tui.model.run import Run, RunFilter
from scheduler_tui.workspace.runs.output import OutputReader
from scheduler_tui.workspace.search.index import consulted, trigrams
from scheduler_tui.workspace.search.indexing import discard_index
from scheduler_tui.workspace.search.printed import folded, plain, printed_by
from scheduler_tui.workspace.workspace import Workspace

_LONGEST_LINE = 2000
_NEAR = 5
# With more than this outside the index, it is worth bringing up to date.
_MANY_RUNS = 1000
_MANY_BYTES = 16 * MIB


class Hit(NamedTuple):
    run: Run
    # In what `logs` prints, from 1.
    number: int
    line: str
    # A few of the lines around it.
    above: list[str]
    below: list[str]


class Search:
    def __init__(self, ws: Workspace, text: str, where: RunFilter | None = None) -> None:
        self._text = folded(read_text(text, "text").encode())
        if not self._text or b"\n" in self._text or b"\r" in self._text:
            raise BadInput("give some text to find, all on one line", field="text")
        self._ws = ws
        self._where = where or RunFilter()
        self._indexed_through = 0
        self._runs_outside = self._bytes_outside = 0

    @property
    def index_is_behind(self) -> bool:
        return self._runs_outside > _MANY_RUNS or self._bytes_outside > _MANY_BYTES

    def hits(self, given_up: Callable[[], bool] = bool) -> Iterator[Hit]:
        ws, ids, size = self._ws, self._likely_runs(), 16
        while batch := list(islice(ids, size)):
            size = min(500, 2 * size)
            last_read = last_hit = 0
            for printer, output in printed_by(ws, batch):
                if given_up():
                    return
                if printer.run_id > self._indexed_through:
                    self._bytes_outside += len(output)
                is_first, last_read = printer.run_id != last_read, printer.run_id
                if printer.run_id == last_hit or self._text not in (lower := folded(output)):
                    continue
                if run := ws.store.runs.get(printer.run_id):
                    last_hit = run.id
                    at = lower.count(b"\n", 0, lower.find(self._text))
                    yield self._hit(run, output, at, is_first)

    def _hit(self, run: Run, output: bytes, at: int, is_first: bool) -> Hit:
        lines = output.removesuffix(b"\n").split(b"\n", at + _NEAR + 1)
        line, near = lines[at], (lines[max(0, at - _NEAR) : at], lines[at + 1 : at + 1 + _NEAR])
        if run.spec.flow or not is_first:
            # Earlier attempts, and the lines that name them, count too.
            whole = b"".join(OutputReader(self._ws, run.id).read())
            at = (b"\n" + whole + b"\n").partition(b"\n" + line + b"\n")[0].count(b"\n")
        drawings = (each for each in plain(line).split("\r") if self._text in folded(each.encode()))
        shown = around(next(drawings, plain(line)), self._text.decode(), _LONGEST_LINE)
        return Hit(run, at + 1, shown, *([_last_drawing(x) for x in side] for side in near))

    def _likely_runs(self) -> Iterator[int]:
        """Newest first. If the index fails, even part of the way, all that are left."""
        runs, where, below = self._ws.store.runs, self._where, LARGEST_NUMBER
        try:
            if trigrams(self._text):
                with consulted(self._ws, self._text) as (self._indexed_through, older):
                    newer = runs.ids(replace(where, after_id=self._indexed_through))
                    self._runs_outside = len(newer)
                    for below in newer:
                        yield below
                    if where != RunFilter():
                        older = filter(set(runs.ids(where)).__contains__, older)
                    for below in older:
                        yield below
                return
        except IndexUnusable:
            discard_index(self._ws)
            self._indexed_through = 0
            self._runs_outside = runs.count(RunFilter())
        yield from (id for id in runs.ids(where) if id < below)


def _last_drawing(line: bytes) -> str:
    return plain(line.rstrip(b"\r").rpartition(b"\r")[2][:_LONGEST_LINE])


def around(line: str, text: str, room: int, *, cut_end: bool = True) -> str:
    """Cuts a line to about `room` characters, keeping the text in view."""
    if len(line) <= room:
        return line
    at = max(0, line.lower().find(text.lower()))
    start = 0 if at + len(text) < room else min(max(0, at - room // 4), len(line) - room + 1)
    line = f"…{line[start:]}" if start else line
    return line if len(line) <= room or not cut_end else f"{line[: room - 1]}…"
