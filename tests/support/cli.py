"""Runs `scheduler`, in this process or as a real one."""

import csv
import io
import json
import os
import shlex
import subprocess
import sys
from dataclasses import dataclass
from unittest.mock import patch

from scheduler_tui.cli.dispatch import run
from scheduler_tui.cli.parsing import root

PROGRAM = [sys.executable, "-P", "-m", "scheduler_tui"]


@dataclass
class Result:
    code: int
    raw: bytes
    err: str

    @property
    def out(self):
        return self.raw.decode(errors="replace")

    @property
    def json(self):
        return json.loads(self.raw)

    @property
    def rows(self):
        return list(csv.DictReader(io.StringIO(self.out, newline="")))

    def expect(self, code):
        assert code is None or self.code == code, f"exit {self.code}\n{self.out}{self.err}"
        return self


class _Stream(io.TextIOWrapper):
    def __init__(self, terminal, content=b""):
        super().__init__(io.BytesIO(content), encoding="utf-8", write_through=True)
        self._terminal = terminal

    def isatty(self):
        return self._terminal


class Cli:
    """`cli("add job --now", "--command", text)`: the first part is split as a shell would.

    Each call checks the exit code against `code`; None takes any.
    """

    def __init__(self, store_location, clock):
        self._store = {"SCHEDULER_STORE": store_location}
        self._clock = clock

    def __call__(self, line, *more, code=0, stdin="", terminal=False):
        """With `terminal`, all three streams are one of 80 columns."""
        stdin = stdin if isinstance(stdin, bytes) else stdin.encode()
        streams = _Stream(terminal, stdin), _Stream(terminal), _Stream(terminal)
        with (
            patch.dict(os.environ, self._store | {"COLUMNS": "80", "TERM": "xterm"}),
            patch.multiple(sys, stdin=streams[0], stdout=streams[1], stderr=streams[2]),
        ):
            exit_code = run(_arguments(line, more), self._clock)
        out, err = (stream.buffer.getvalue() for stream in streams[1:])
        return Result(exit_code, out, err.decode()).expect(code)

    def json(self, line, *more, **options):
        arguments = _arguments(line, more)
        end = arguments.index("--") if "--" in arguments else len(arguments)
        return self("", *arguments[:end], "--json", *arguments[end:], **options).json

    def process(self, line, *more, code=0, stdin="", env=None):
        """A real process on the same store, under the real clock."""
        done = subprocess.run(
            [*PROGRAM, *_arguments(line, more)],
            input=stdin if isinstance(stdin, bytes) else stdin.encode(),
            capture_output=True,
            env=os.environ | self._store | (env or {}),
            timeout=120,
        )
        result = Result(done.returncode, done.stdout, done.stderr.decode(errors="replace"))
        assert "Traceback" not in result.err, result.err
        return result.expect(code)

    def start(self, line, *more, **options):
        """As `process`, without waiting. The caller ends it."""
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        command = [*PROGRAM, *_arguments(line, more)]
        return subprocess.Popen(command, env=os.environ | self._store, **(pipes | options))


def commands_built_once():
    """Typer takes longer to build a command than most commands take to run."""
    build, built = root.build, {}

    def build_once(declared):
        if declared.path not in built:
            built[declared.path] = build(declared)
        return built[declared.path]

    return patch.object(root, "build", build_once)


def _arguments(line, more):
    return [*shlex.split(line), *map(str, more)]
