"""One use of a command: its shared options, its workspace, and how it reports."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from functools import cached_property
from itertools import islice
from typing import Any

from scheduler_tui.cli.flags import Flag
from scheduler_tui.cli.output import text
from scheduler_tui.cli.output.tables import Column, Item, print_table
from scheduler_tui.cli.workspace import open_named
from scheduler_tui.errors import BadInput, NotAllowed, SchedulerError
from scheduler_tui.formats.spreadsheet import write_csv
from scheduler_tui.model.fields.values import read_number
from scheduler_tui.timing.text.typed_times import parse_time
from scheduler_tui.timing.wall_clock import wall_time
from scheduler_tui.workspace.access import may_change
from scheduler_tui.workspace.loops import running_loops
from scheduler_tui.workspace.reports.selections import Selection, store_info
from scheduler_tui.workspace.workspace import Clock, Workspace, system_clock

Record = Mapping[str, Any]

# How many rows a table for people has, unless `--limit` says otherwise.
PAGE = 50
# More rows than this are read a part at a time.
AT_ONCE = 1000


class Call:
    def __init__(
        self,
        values: Mapping[str, Any],
        clock: Clock = system_clock,
        after_dashes: Sequence[str] = (),
        *,
        command: str | None = None,
        leading_words: int = 0,
        may_make_store: bool = False,
        may_write: bool = False,
    ) -> None:
        """`values` holds the flags that were given. `leading_words` stood before the first."""
        self._command = command
        self._may_make_store = may_make_store
        self._may_write = may_write
        self._moved: str | None = None
        self._values = values
        self.clock = clock
        self.leading_words = leading_words
        self.after_dashes = after_dashes
        self.store_name: str | None = values.get("store")
        self.json = bool(values.get("json"))
        self.csv = bool(values.get("csv"))
        if self.json and self.csv:
            raise BadInput("--csv cannot go with --json; give only one of them")

    @property
    def for_people(self) -> bool:
        return not (self.json or self.csv)

    @cached_property
    def ws(self) -> Workspace:
        """Opened at first use. Its changes carry `--change-ref` and `--reason`."""
        ws = open_named(self.store_name, self.clock, self._command, may_make=self._may_make_store)
        self._moved = info.sealed if (info := store_info(ws)).moved else None
        # A command that writes is refused with the same message, so it needs no warning.
        if not self._may_write:
            self.warn_if_moved()
        return ws.noting(self._values.get("change_ref"), self._values.get("reason"))

    @cached_property
    def zone(self) -> str:
        return self.ws.settings.shown_zone

    def close(self) -> None:
        if ws := vars(self).pop("ws", None):
            ws.close()

    @contextmanager
    def trying(self, instead: str) -> Iterator[None]:
        """A dry run makes its changes and takes them back, so a viewer is told what to use."""
        try:
            with self.ws.dry_run():
                yield
        except NotAllowed:
            if may_change(self.ws):
                raise
            words = f"a dry run tries the changes, which {self.ws.actor} may not make"
            raise NotAllowed(f"{words}; use `scheduler {instead}`") from None

    def given(self, flags: Iterable[Flag]) -> dict[str, Any]:
        return {flag.name: self._values[flag.name] for flag in flags if flag.name in self._values}

    def limit(self, default: int | None = None) -> int | None:
        """None is no limit."""
        if "limit" in self._values:
            return read_number(self._values["limit"], "limit") or None
        return default or (PAGE if self.for_people else None)

    def rows(self, selection: Selection[Item]) -> Iterable[Item]:
        """For `listing`: one more than it shows, so that it can say that there are more."""
        limit = self.limit()
        return selection.first(limit + 1) if limit and limit <= AT_ONCE else selection.each()

    def time(self, instant: datetime | None, *, seconds: bool = False) -> str:
        """In the display zone, as `2027-03-05 14:00`, which every TIME option reads back."""
        if instant is None:
            return ""
        return wall_time(instant, self.zone).isoformat(" ", "seconds" if seconds else "minutes")

    def since(self, typed: str | None) -> datetime | None:
        """What `--since` says: 12h is twelve hours ago, and monday is the last one."""
        if not typed:
            return None
        start = parse_time(typed, self.zone, self.ws.now(), "since", prefer_past=True)
        if start > self.ws.now():
            text.warn(f"--since is read as {self.time(start)} {self.zone}, which is still to come.")
        return start

    def report(self, value: Record | Sequence[Record], words: str | Callable[[], None]) -> None:
        """Prints `value` for `--json`; otherwise says `words`, or lets them print."""
        if self.json:
            print(json.dumps(value, indent=2))
        elif isinstance(words, str):
            text.say(words)
        else:
            words()

    def listing(
        self,
        items: Iterable[Item],
        record: Callable[[Item], Record],
        columns: Sequence[Column[Item]] | Callable[[Item], None],
        *,
        empty: str,
        header: Sequence[str] = (),
        default_limit: int | None = None,
    ) -> None:
        """Takes only as many items as it shows. `header` names the first CSV columns, in order.

        In place of columns, a function may print each item for people.
        """
        rest = iter(items)
        shown = islice(rest, self.limit(default_limit))
        if self.json:
            _print_json_list(map(record, shown))
        elif self.csv:
            _print_csv(map(record, shown), header)
        elif rows := list(shown):
            if callable(columns):
                for row in rows:
                    columns(row)
            else:
                print_table(rows, columns)
            if not (default_limit or "limit" in self._values) and any(True for _ in rest):
                text.note(f"These are the first {len(rows)}; --limit 0 shows all.", "dim")
        else:
            text.note(empty)

    @property
    def is_confirmed(self) -> bool:
        return bool(self._values.get("yes"))

    @property
    def asks(self) -> bool:
        return not self.is_confirmed and sys.stdin.isatty() and sys.stderr.isatty()

    def confirm(self, question: str) -> None:
        """Asks only on a terminal. Call it outside a transaction, which would hold others up."""
        if not self.asks:
            return
        print(f"{text.safe(question)} [y/N] ", end="", file=sys.stderr, flush=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise SchedulerError("not confirmed, so nothing was changed")

    def warn_if_moved(self) -> None:
        """At most once."""
        if self._moved:
            text.warn(self._moved)
        self._moved = None

    def warn_if_no_loop(self) -> None:
        if not (loops := running_loops(self.ws)):
            text.warn("no loop is running; nothing starts until `scheduler daemon --detach`.")
        elif all(host.drained_at for host in loops):
            text.warn(
                "every running host is drained; nothing starts until `scheduler host undrain`."
            )


def _print_json_list(records: Iterable[Record]) -> None:
    """One record a line, so that a listing of any length takes little memory."""
    opening = "[\n"
    for record in records:
        sys.stdout.write(f"{opening}  {json.dumps(record)}")
        opening = ",\n"
    print("[]" if opening == "[\n" else "\n]")


def _print_csv(records: Iterable[Record], header: Sequence[str]) -> None:
    if sys.stdout.isatty():
        records = (
            {name: text.safe(value) if isinstance(value, str) else value for name, value in pairs}
            for pairs in (record.items() for record in records)
        )
    write_csv(records, sys.stdout, header)
