"""`logs --diff`."""

import sys

from scheduler_tui.cli.call import Call
from scheduler_tui.cli.output import text
from scheduler_tui.cli.output.columns import difference_words
from scheduler_tui.formats.records import run_record
from scheduler_tui.formats.run_details import full_run_record
from scheduler_tui.model.fields.spec_fields import differences
from scheduler_tui.model.run import Run
from scheduler_tui.workspace.runs.comparison import compare

_STYLES = {"-": "red", "+": "green", "@": "cyan"}


def print_diff(call: Call, run: Run, *, ignore_times: bool) -> None:
    found = compare(call.ws, run, ignore_times=ignore_times)
    diff = "".join(f"{line}\n" for line in found.lines)
    if call.json:
        changed = differences(*found.settings)
        more = {
            "against": run_record(found.success),
            "settings": [{"field": name, "before": a, "after": b} for name, a, b in changed],
            "diff": diff,
        }
        call.report(full_run_record(call.ws, run) | more, "")
        return
    since = (
        f"since run {found.success.id}, the last success ({call.time(found.success.planned_at)})"
    )
    if settings := difference_words(call, *found.settings):
        text.say(f"Settings changed {since}:", "bold")
        for words in settings:
            text.say(f"  {text.one_line(words)}")
    else:
        text.note(f"No setting has changed {since}.", "dim")
    if not diff:
        text.note("Both printed the same" + ", but for times" * ignore_times + ".", "dim")
    elif sys.stdout.isatty():
        for line in found.lines:
            print(text.styled(text.safe(line, tab=8), _STYLES.get(line[0]), sys.stdout))
    else:
        text.print_file(diff)
