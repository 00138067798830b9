"""The record that the far side keeps of each attempt: a folder named by its handle.

| file | written by | holds |
| `job`, `data.json`, `stdin`, `script`, `secrets` | the relay | what the job needs |
| `won` | the watcher or the relay, whichever is first | the watcher's process, or `never` |
| `output`, `report.json` | the job | |
| `stop` | the relay | that its end was asked for |
| `refused`, `times`, `exit` | the watcher | how it ended; `exit` comes last |
"""

import math
import re
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from shlex import quote
from typing import Literal, NamedTuple

from scheduler_tui.executors.clients import last_line
from scheduler_tui.executors.executor import Launch, Seen, Target, UnreachableError
from scheduler_tui.executors.folders.scripts import FUNCTIONS, files_of
from scheduler_tui.executors.folders.shell import Shell
from scheduler_tui.keeper.launch.exchange import RESULT_LIMIT

_USUAL_ROOT = ".local/state/scheduler-jobs"
_BLOCK = 4096
# Names in one command, well within any system's limit on arguments.
_MOST_NAMES = 500


class Record(NamedTuple):
    """`abandoned` has no end and no watcher, and `unclaimed` may yet start."""

    state: Literal["missing", "unclaimed", "never", "running", "abandoned", "ended"]
    # As far as the folder tells: it has no place.
    seen: Seen = Seen("waiting")
    # Whether a signal that was not ours ended it.
    was_signalled: bool = False


class Folders:
    """`is_beside` says whether the shell runs on the same machine as the jobs."""

    def __init__(
        self, target: Target, connect: Callable[[], "subprocess.Popen[bytes]"], *, is_beside: bool
    ) -> None:
        self._connect = connect
        self._silence = target.silence
        self._beside = " beside" if is_beside else ""
        self._given_root = dict(target.options).get("folder", _USUAL_ROOT).removeprefix("~/")
        self._shell: Shell | None = None
        self._skew = 0.0
        # Absolute, once it has connected.
        self.root = ""

    def ask(self, commands: Sequence[str]) -> list[bytes]:
        try:
            return (self._shell or self._open()).ask(commands) if commands else []
        except UnreachableError:
            self.close()
            raise

    def connect(self) -> None:
        if self._shell is None:
            self.ask(["true"])

    def close(self) -> None:
        if self._shell:
            self._shell.close()
            self._shell = None

    def prepare(self, launches: Sequence[Launch]) -> dict[str, str]:
        def command(launch: Launch) -> str:
            files = files_of(launch).items()
            puts = (f"put {quote(text)} >{launch.handle}/{name}" for name, text in files)
            return f"{{ mkdir -p {launch.handle} && {' && '.join(puts)} && echo ready; }} 2>&1"

        said = zip(launches, self.ask([command(each) for each in launches]), strict=True)
        return {
            launch.handle: f"cannot write to {self.root}: {last_line(_text(words))}"
            for launch, words in said
            if words != b"ready\n"
        }

    def watcher_arguments(self, launch: Launch) -> list[str]:
        return [f"{self.root}/{launch.handle}", str(math.ceil(launch.timeout or 0))]

    def look(self, handles: Sequence[str], to_fence: Sequence[str] = ()) -> dict[str, Record]:
        """Those `to_fence` that have not started by now never will."""
        # The sizes come last, so that an attempt which has ended has its whole size.
        said = self.ask(
            [f"fence {each}" for each in to_fence]
            + [f"look {each}{self._beside}" for each in handles]
            + _in_batches("ls -ln", [f"{each}/output" for each in handles])
        )[len(to_fence) :]
        listed = (line.split() for line in _text(b"".join(said[len(handles) :])).splitlines())
        sizes = {words[-1].partition("/")[0]: int(words[4]) for words in listed}
        records = {
            handle: self._record(_text(words).split(), sizes.get(handle, 0))
            for handle, words in zip(handles, said, strict=False)
        }
        ended = [handle for handle, record in records.items() if record.state == "ended"]
        return records | self._with_results({handle: records[handle] for handle in ended})

    def read(self, wanted: Mapping[str, tuple[int, int]]) -> dict[str, bytes]:
        said = self.ask([_part(f"{handle}/output", *span) for handle, span in wanted.items()])
        return {
            handle: data[start % _BLOCK :][: end - start]
            for (handle, (start, end)), data in zip(wanted.items(), said, strict=True)
        }

    def secrets(self, handles: Sequence[str]) -> dict[str, str]:
        said = self.ask([f"cat {each}/secrets" for each in handles])
        return {handle: _text(text) for handle, text in zip(handles, said, strict=True) if text}

    def stop(self, handles: Sequence[str]) -> None:
        self.ask([f"stop {each}{self._beside}" for each in handles])

    def forget(self, handles: Sequence[str]) -> None:
        """A start that is still on its way finds no folder, so it runs nothing."""
        self.ask(_in_batches("rm -rf", handles))

    def check(self) -> str | None:
        (said,) = self.ask(['{ mkfifo "check-$$" && rm "check-$$"; } 2>&1'])
        return f"cannot write to {self.root}: {last_line(_text(said))}" if said else None

    def _open(self) -> Shell:
        shell = self._shell = Shell(self._connect(), self._silence)
        root = quote(self._given_root)
        # The first answer holds whatever the login printed.
        _, entered, clock = shell.ask(
            [
                f"exec 2>/dev/null; unset CDPATH QUOTING_STYLE BLOCK_SIZE; umask 077\n{FUNCTIONS}",
                f"cd; {{ mkdir -p -- {root} && cd -- {root} && pwd; }} 2>&1",
                "date +%s",
            ]
        )
        if not entered.startswith(b"/") or b": " in entered:
            why = f"cannot use the folder {self._given_root}: {last_line(_text(entered))}"
            raise UnreachableError(why, is_lasting=True)
        self.root = _text(entered).removesuffix("\n")
        self._skew = time.time() - int(clock) if clock.strip().isdigit() else 0.0
        return shell

    def _record(self, words: list[str], size: int) -> Record:
        match words:
            case ["missing" | "never" as state]:
                return Record(state)
            case ["running" | "abandoned" as state, _, began]:
                seen = Seen("running", size=size, started_at=self._time(began))
                return Record(state, seen)
            case ["ended", _, began, ended, code, ending]:
                how, _, doubt = ending.partition("-")
                seen = Seen(
                    "ended",
                    why="some of its processes may still be there: unconfirmed" if doubt else None,
                    size=size,
                    started_at=self._time(began),
                    ended_at=self._time(ended),
                    exit_code=int(code),
                    timed_out=how == "timed_out",
                    stopped=how == "stopped",
                )
                return Record("ended", seen, how == "signalled")
        return Record("unclaimed")

    def _time(self, seconds: str) -> float | None:
        return int(seconds) + self._skew if seconds.isdigit() else None

    def _with_results(self, ended: dict[str, Record]) -> dict[str, Record]:
        commands = (
            (
                f"[ -s {each}/refused ] && cat {each}/refused",
                f"{{ read -r line; read -r line; }} <{each}/times && echo $line",
                f"[ -f {each}/report.json ] && {_part(f'{each}/report.json', 0, RESULT_LIMIT)}",
            )
            for each in ended
        )
        said = map(_text, self.ask([command for three in commands for command in three]))
        for (handle, record), refused, times, report in zip(
            list(ended.items()), said, said, said, strict=True
        ):
            used = [60 * int(m) + float(s) for m, s in re.findall(r"(\d+)m(\d+\.?\d*)s", times)]
            seen = record.seen._replace(
                start_error=last_line(refused) or None,
                cpu_seconds=sum(used) if used else None,
                report=report or None,
            )
            ended[handle] = record._replace(seen=seen)
        return ended


def _part(path: str, start: int, end: int) -> str:
    """Whole blocks, since POSIX has no other quick way into a file."""
    first = start // _BLOCK
    return f"dd if={path} bs={_BLOCK} skip={first} count={math.ceil(end / _BLOCK) - first}"


def _in_batches(program: str, names: Sequence[str]) -> list[str]:
    starts = range(0, len(names), _MOST_NAMES)
    return [f"{program} {' '.join(names[at : at + _MOST_NAMES])}" for at in starts]


def _text(said: bytes) -> str:
    return said.decode(errors="replace")
