"""Labelled facts as lines, and the rules that stand over them."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from textwrap import wrap

from rich.cells import cell_len, chop_cells
from rich.text import Text

from scheduler_tui.formats.field_words import Wording
from scheduler_tui.formats.short_names import joined, shorten_names
from scheduler_tui.model.fields.table import FIELDS
from screens.base.fitting import fitted
from screens.base.text import NOTHING, full_time, one_line
from screens.base.theme import QUIET

# A label and what stands beside it. A `str` is made safe when it is drawn.
Fact = tuple[str, Text | str]


def ruled(width: int, title: Text | str = "", note: Text | str = "") -> Text:
    """A rule across the page, with a title near its start and a note near its end."""
    right = Text.assemble(" ", _safe(note), " ") if note else Text()
    left = Text.assemble(" ", _safe(title, "bold")) if title else Text()
    left.truncate(max(1, width - right.cell_len - 4), overflow="ellipsis")
    left.append(" " if title else "")
    rule = "─" * max(0, width - left.cell_len - right.cell_len - 2)
    return Text.assemble(("─", QUIET), left, (rule, QUIET), right, ("─", QUIET))


def fact_lines(facts: Sequence[Fact], longest: int = 18) -> list[Text]:
    """Labels may be names, so those past `longest` lose their middle."""
    labels = [one_line(label) for label, _ in facts]
    width = min(longest, max(map(cell_len, labels), default=0))
    kept = shorten_names(labels, width, cell_len)
    short = (joined(each, kept[each]) if each in kept else each for each in labels)
    return [
        Text.assemble(" ", fitted(Text(label, QUIET), width), "  ", _safe(value))
        for label, (_, value) in zip(short, facts, strict=True)
    ]


def folded(words: str, width: int, style: str = "") -> list[Text]:
    """Indented lines, for text that is worth reading whole."""
    room = max(2, width - 2)
    rows = (row for each in wrap(one_line(words, 2000), room) for row in chop_cells(each, room))
    return [Text.assemble(" ", (row, style)) for row in rows]


def side_by_side(left: Iterable[Text], right: Iterable[Text], at: int, height: int) -> list[Text]:
    columns = [[*islice(side, height), *[Text()] * height] for side in (left, right)]
    return [Text.assemble(fitted(columns[0][y], at), columns[1][y]) for y in range(height)]


def at_most(lines: list[Text], height: int, hint: str) -> list[Text]:
    if len(lines) <= height:
        return lines
    return [*lines[: height - 1], Text(f" and {len(lines) - height + 1:,} more: {hint}", QUIET)]


def wording(zone: str) -> Wording:
    return Wording(lambda at, seconds: full_time(at, zone, seconds), NOTHING, field_label)


def field_facts(fields: Mapping[str, object], zone: str) -> list[Fact]:
    """A time names its zone if the schedule's, which stands beside it, is another."""
    named = "" if fields.get("zone", zone) == zone else f" {zone}"
    words = wording(zone)._replace(time=lambda at, seconds: full_time(at, zone, seconds) + named)
    return [(field_label(name), words.field(name, each)) for name, each in fields.items()]


def field_label(name: str) -> str:
    """As the form calls it, with a small letter unless its capitals mean something."""
    if name not in FIELDS:
        return label_of(name)
    title = FIELDS[name].title
    return title.lower() if title[1:].islower() else title


def label_of(field: str) -> str:
    return field.replace("_", " ")


def _safe(value: Text | str, style: str = "") -> Text:
    return Text.assemble((one_line(value), style) if isinstance(value, str) else value)
