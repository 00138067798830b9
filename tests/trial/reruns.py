"""Re-runnable jobs. They have a ledger of their own, in which each shows when it was alive."""

from collections import defaultdict

_NOTE = 'echo "$SCHEDULER_RUN_ID $SCHEDULER_ATTEMPT {}" >> "$LEDGER.reruns"'
BRIEF = f"{_NOTE.format('start')}; sleep 0.2; {_NOTE.format('end')}"
# Its first attempt lasts for as long as the trial holds it, in a process that ignores TERM.
HELD = f"""{_NOTE.format("start")}
if [ "$SCHEDULER_ATTEMPT" = 1 ]; then
  (trap '' TERM; while [ -e "$LEDGER.hold" ]; do sleep 0.1; {_NOTE.format("alive")}; done) & wait
fi
{_NOTE.format("end")}"""


def read_ledger(ledger):
    """For each run, its lines in order, as an attempt's number and a word."""
    path, written = ledger.with_suffix(".reruns"), defaultdict(list)
    for run_id, number, word in map(
        str.split, path.read_text().splitlines() if path.exists() else ()
    ):
        written[int(run_id)].append((int(number), word))
    return written


def faults_of(run, attempts, written):
    numbers = [number for number, _ in written]
    if numbers != sorted(numbers):
        yield "forbidden overlap", "an attempt was alive after the next had started"
    starts = [number for number, word in written if word == "start"]
    cut_short = all(each.state == "lost" or "lease" in (each.error or "") for each in attempts[:-1])
    if len(starts) > len(set(starts)) or not cut_short:
        yield "doubled", "it ran again with no cause"
    if run.state != "succeeded":
        yield "lost", f"it is {run.state}: {run.error}"
    elif (attempts[-1].number, "end") not in written:
        yield "wrong result", "its last attempt did not reach its end"
