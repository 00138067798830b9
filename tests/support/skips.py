"""Names the skipped tests by reason. pytest's own list has a line for each, a thousand or more."""

from collections import Counter, defaultdict

_MOST_FILES = 4


def write_skips(terminal):
    by_reason = defaultdict(Counter)
    for report in terminal.stats.get("skipped", ()):
        reason = report.longrepr[2].removeprefix("Skipped: ")
        by_reason[reason][report.nodeid.partition("::")[0]] += 1
    if by_reason:
        terminal.section("skipped (-rs lists each test)")
    for reason, files in sorted(by_reason.items()):
        where = ", ".join(sorted(files)) if len(files) <= _MOST_FILES else f"{len(files)} files"
        terminal.line(f"{files.total():5}  {reason}: in {where}")
