"""python -m tests.soak [--minutes N]"""

import argparse
import os
import signal
import sys
import time
from collections import defaultdict
from contextlib import ExitStack, chdir, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from scheduler_tui.engine.loop import _JOURNAL_BYTES
from scheduler_tui.workspace.workspace import system_clock
from tests.soak import samples
from tests.soak.daemon import PRUNE_EVERY
from tests.soak.flatness import trend
from tests.soak.mix import Mix
from tests.support.cli import Cli
from tests.support.daemons import Daemons
from tests.support.far.sshd import Sshd
from tests.support.web import web_server

_ROOT = Path(__file__).parents[2]
_SECONDS_A_SAMPLE = 3
_SAMPLES_A_ROUND = 10


def soak(stack, folder, seconds):
    """Returns each measure's samples, and whatever went wrong."""
    store, work = folder / "home/scheduler.db", folder / "work"
    work.mkdir()
    stack.enter_context(chdir(work))
    web, sshd = stack.enter_context(web_server()), stack.enter_context(Sshd())
    mix = Mix(Cli(str(store), system_clock), work, web, sshd)
    daemons = Daemons(stack, folder)
    daemon = daemons.start(program=[sys.executable, "-m", "tests.soak.daemon"], cwd=_ROOT)
    server = daemons.launch("serve", "--port", "0")
    server.until_it_says("Listening on ")
    url = server.said.partition("Listening on ")[2].split()[0]
    processes = [psutil.Process(each.process.pid) for each in (daemon, server)]
    stack.callback(_end_with_its_jobs, processes[0])

    series, prunings, began = defaultdict(list), set(), time.monotonic()
    for number in range(int(seconds / _SECONDS_A_SAMPLE)):
        time.sleep(max(0, began + number * _SECONDS_A_SAMPLE - time.monotonic()))
        for each in (daemon, server):
            assert each.process.poll() is None, each.said[-2000:]
        for measure, value in (samples.of_processes(*processes) | samples.of_store(store)).items():
            series[measure].append(value)
        prunings |= {path.read_text() for path in store.parent.glob("*.d/hosts/*/pruned")}
        if number % _SAMPLES_A_ROUND == 0:
            mix.round(number // _SAMPLES_A_ROUND, url)

    tree = (psutil.Process(), processes[1], processes[0], *processes[0].children(recursive=True))
    share = sum(map(_cpu_seconds, tree)) / seconds
    print(f"{len(prunings)} prunings in {seconds / 60:g} minutes, on {share:.0%} of one core\n")
    faults = [f"never seen: {each}" for each in mix.never_seen()]
    faults += [each.said[-2000:] for each in (daemon, server) if "Traceback" in each.said]
    if len(prunings) < seconds / PRUNE_EVERY.total_seconds() / 2:
        faults.append("the daemon pruned too seldom")
    return series, faults


def _cpu_seconds(process):
    with suppress(psutil.NoSuchProcess):
        return sum(process.cpu_times()[:4])
    return 0


def _end_with_its_jobs(daemon):
    with suppress(psutil.NoSuchProcess):
        daemon.suspend()
        for each in (*daemon.children(recursive=True), daemon):
            with suppress(psutil.NoSuchProcess):
                each.kill()


def report(series):
    """Returns the measures that grew."""
    grown = []
    print("| measure | middle third | last third | allowed | |\n| --- | --- | --- | --- | --- |")
    for (what, unit), values in series.items():
        found = trend(values, unit)
        verdict = "flat" if found.is_flat else "grew"
        if what == samples.HISTORY:
            verdict = "kept for good"
        elif what == samples.JOURNALS:
            # The full one is there beside the next until its last job has ended.
            verdict = "within their limit" if max(values) << 10 < 1.1 * _JOURNAL_BYTES else "grew"
        figures = f"{found.middle:,.0f} | {found.last:,.0f} | +{found.allowed:,.0f}"
        print(f"| {what}, {unit} | {figures} | {verdict} |")
        if verdict == "grew":
            grown.append(f"grew: {what}, {unit}")
    return grown


def main():
    parser = argparse.ArgumentParser(description="The soak: nothing may grow under steady use.")
    parser.add_argument("--minutes", type=float, default=60, help="a few are too few to warm up")
    seconds = parser.parse_args().minutes * 60
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with TemporaryDirectory(prefix="soak-") as name, ExitStack() as stack:
        folder = Path(name).resolve()
        os.environ.pop("SCHEDULER_STORE", None)
        os.environ.update(
            SCHEDULER_HOME=str(folder / "home"),
            SCHEDULER_CRONTAB=str(folder / "no-crontab"),
            SCHEDULER_ROOT=str(folder / "machine"),
            SCHEDULER_SCOPES="off",
        )
        series, faults = soak(stack, folder, seconds)
    faults += report(series)
    print("", *faults or ["all flat"], sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
