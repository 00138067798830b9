"""Passes a run's output on as it comes, and says how the run stands."""

import codecs
import re
import sys

from scheduler_tui.cli.call import Call
from scheduler_tui.cli.output import text
from scheduler_tui.cli.output.columns import run_note
from scheduler_tui.model.output.control_codes import ESCAPE_SEQUENCE
from scheduler_tui.model.run import Run
from scheduler_tui.timing.durations import brief_duration
from scheduler_tui.workspace.flows.progress import cleanup_left
from scheduler_tui.workspace.reports.selections import remote_attempt
from scheduler_tui.workspace.runs.approvals import questions_of
from scheduler_tui.workspace.runs.output import OutputReader


class Watcher:
    """A pipe or a file gets the job's own bytes; a terminal gets only what is safe to show."""

    def __init__(self, call: Call, reader: OutputReader | None) -> None:
        """With no reader, it tells only of questions."""
        self._call = call
        self._reader = reader
        self._asked: set[str] = set()
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._standing = ""
        self._mid_line = False
        self.printed = False

    def pass_on(self) -> None:
        for chunk in self._reader.read() if self._reader else ():
            self.printed = True
            if sys.stdout.isatty():
                self._show(self._decoder.decode(chunk))
            else:
                sys.stdout.buffer.write(chunk)
        sys.stdout.flush()

    def follow(self, run: Run) -> None:
        """Also explains a silence: the run is between attempts, or waits here or elsewhere."""
        self.pass_on()
        asked = question_words(self._call, run)
        for words in asked:
            if words not in self._asked:
                self.end_line()
                text.note(words, "yellow")
        self._asked = set(asked)
        remote = remote_attempt(self._call.ws, run) if run.executing else None
        idle = run.held_back or run.state in ("waiting", "retrying") or (remote and remote.waits)
        standing = run_words(self._call, run) if idle and self._reader and not asked else ""
        if standing and standing != self._standing:
            self.end_line()
            text.note(standing, "dim")
        self._standing = standing

    def end_line(self) -> None:
        if self._mid_line:
            self._show("\n")

    def _show(self, output: str) -> None:
        if output := re.sub(r"\r+\n?", "\n", ESCAPE_SEQUENCE.sub("", output)):
            sys.stdout.write(text.safe(output, tab=8))
            self._mid_line = not output.endswith("\n")


def question_words(call: Call, run: Run) -> list[str]:
    """For each question that is open, what it asks and how to answer."""
    return [
        f"Run {each.run.id} of {each.run.ref} waits for approval: {each.text}\n"
        f"Answer with {each.how_to_answer}"
        + (f", by {call.time(each.task.due_at)}." if each.task.due_at else ".")
        for each in questions_of(call.ws, run)
    ]


def cleanup_words(call: Call, run: Run) -> str | None:
    """Of a run that has been stopped once."""
    if not (names := dict.fromkeys(step.label for step in cleanup_left(call.ws, run))):
        return None
    again = f"a second `scheduler stop {run.id}` ends that too"
    return f"Its cleanup goes on ({', '.join(names)}); {again}."


def run_words(call: Call, run: Run) -> str:
    """`Run 7 of backup failed after 3s: exit code 2.`"""
    state = run.state.replace("_", " ")
    if not run.ended:
        state = f"is {state}"
    elif run.state in ("lost", "cancelled", "skipped", "missed"):
        state = f"was {state}"
    elif (took := run.duration(call.ws.now())) is not None:
        state += f" {'in' if run.state == 'succeeded' else 'after'} {brief_duration(took)}"
    note = run_note(call, run)
    words = f"Run {run.id} of {run.ref} {state}{': ' if note else ''}{note.rstrip('.')}"
    return words if words.endswith("?") else f"{words}."
