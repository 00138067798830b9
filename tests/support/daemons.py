"""Real `scheduler` processes that end with their test, each with a log."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

from tests.support.cli import PROGRAM
from tests.support.keeper import eventually


@dataclass
class Started:
    process: subprocess.Popen
    log: Path

    @property
    def said(self):
        return self.log.read_text()

    def until_it_says(self, words):
        eventually(lambda: words in self.said or self.process.poll() is not None)
        assert words in self.said, self.said

    def exit_code(self):
        code = self.process.wait(90)
        assert "Traceback" not in self.said, self.said
        return code


class Daemons:
    def __init__(self, stack, folder):
        self._stack = stack
        self._logs = (folder / f"process-{number}.log" for number in range(100))

    def launch(self, *arguments, program=PROGRAM, **options):
        log = next(self._logs)
        with log.open("wb") as file:
            streams = {"stdin": subprocess.DEVNULL, "stdout": file, "stderr": file}
            process = subprocess.Popen([*program, *arguments], **(streams | options))
        self._stack.callback(process.wait)
        self._stack.callback(process.kill)
        return Started(process, log)

    def start(self, *arguments, **options):
        """Returns once its loop runs."""
        daemon = self.launch("daemon", *arguments, **options)
        daemon.until_it_says("the daemon is running")
        return daemon
