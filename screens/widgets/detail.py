"""The pane under a list, which tells more of the row that the cursor is on."""

from collections.abc import Iterator, Sequence
from dataclasses import field
from datetime import datetime
from itertools import zip_longest

from rich.text import Text

from scheduler_tui.frozen import frozen
from scheduler_tui.model.run import Run
from scheduler_tui.workspace.runs.output import output_tail
from scheduler_tui.workspace.workspace import Workspace
from screens.base.fitting import fitted
from screens.base.text import line, outcome, printed_lines
from screens.base.theme import BAD, QUIET
from screens.widgets.facts import ruled
from screens.widgets.symptom_text import symptom_lines


@frozen
class Detail:
    title: Text
    # At the right end of the title's line.
    aside: Text = field(default_factory=Text)
    facts: Sequence[Text] = ()
    # Under the facts, side by side: the start of `listing`, and the end of `output`.
    listing: Sequence[Text] = ()
    output: Sequence[Text] = ()
    # What went wrong. It comes first, on two lines if it needs them.
    failure: str | None = None

    def lines(self, width: int, height: int) -> Iterator[Text]:
        yield ruled(width, self.title, self.aside)
        lead = symptom_lines(self.failure, width) if self.failure else []
        yield from lead
        yield from (Text.assemble(" ", fact) for fact in self.facts)
        room = max(1, height - 1 - len(lead) - len(self.facts))
        listing = self.listing[:room]
        if not (listing and self.output):
            yield from (Text.assemble(" ", each) for each in listing or self.output[-room:])
            return
        widest = max(each.cell_len for each in listing)
        left = min(max(widest, width * 2 // 5), width * 3 // 5)
        for entry, printed in zip_longest(listing, self.output[-room:], fillvalue=Text()):
            yield Text.assemble(" ", fitted(entry, left), (" │ ", QUIET), printed)


def run_detail(ws: Workspace, run: Run, now: datetime) -> Detail:
    """The id comes first, as a long name would push it out."""
    title = line(f"Run {run.id} of {run.ref}", "bold")
    return Detail(title, outcome(run, now), output=last_words(ws, run), failure=run.symptom)


def last_words(ws: Workspace, run: Run) -> list[Text]:
    """The end of what it printed, and its error if the exit code does not say it all."""
    try:
        lines = [Text(each) for each in printed_lines(output_tail(ws, run.id))[-20:]]
    except OSError as error:
        lines = [line(f"its output cannot be read: {error.strerror}", QUIET)]
    if error_words := run.error_beyond_exit_code:
        lines.append(line(error_words, BAD))
    return lines or [Text("no output yet" if run.executing else "no output", QUIET)]
