"""How the line that tells why a run failed is drawn. Its end is kept: the cause is often there."""

from rich.cells import cell_len
from rich.text import Text

from scheduler_tui.model.failures.group import FailureGroup, gist
from screens.base.text import one_line
from screens.base.theme import BAD
from screens.widgets.facts import folded


def brief_symptom(line: str, width: int) -> str:
    """At most `width` wide. It loses who says it first, and then its middle."""
    line = one_line(line)
    line = line if cell_len(line) <= width else gist(line)
    keep = min(len(line), width)
    short = line
    while cell_len(short) > width and keep > 2:
        keep -= 1
        start, end = line[: keep // 2], line[-(keep - keep // 2) :]
        # The end begins with a whole word, and the start gets the room that this leaves.
        whole = end[end.find(" ", 0, 12) + 1 :]
        short = f"{start}{line[len(start) : keep - len(whole)]}…{whole}"
    return short


def symptom_lines(line: str, width: int) -> list[Text]:
    """One or two."""
    lines = folded(line, width - 2, BAD)
    if len(lines) > 2:
        first = lines[0].plain.strip()
        rest = one_line(line).removeprefix(first).strip()
        lines = [lines[0], Text.assemble(" ", (brief_symptom(rest, width - 4), BAD))]
    return [
        Text.assemble((mark, BAD), each) for mark, each in zip((" ✗", "  "), lines, strict=False)
    ]


def leading_line(group: FailureGroup, width: int) -> Text:
    count = f"   {group.runs:,}× " if group.runs > 1 else "   "
    return Text(count + brief_symptom(group.line, width - len(count) - 1), BAD)
