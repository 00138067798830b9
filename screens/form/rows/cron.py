"""The row that builds one field of a cron expression."""

from typing import cast

from scheduler_tui.frozen import frozen
from scheduler_tui.timing.cron.builder import FieldChoice, Way, example_of, ways_of
from scheduler_tui.timing.cron.fields import MINUTE, FieldKind
from screens.form.rows.kinds import Caret, Row, field_spans, option_spans, stepped
from screens.form.rows.line_editor import edit_line
from screens.form.spans import Line, clipped, width_of


def choice_text(choice: FieldChoice) -> str:
    return f"{choice.way}:{choice.text}"


def text_choice(value: str) -> FieldChoice:
    way, _, text = value.partition(":")
    return FieldChoice(cast(Way, way), text)


@frozen
class CronFieldRow(Row):
    """Left and right choose the kind of term, such as a range; typing gives its values."""

    kind: FieldKind = MINUTE

    def draw(self, width: int, caret: Caret | None) -> list[Line]:
        choice, ways = text_choice(self.value), ways_of(self.kind)
        spans = option_spans(ways, choice.way, focused=caret is not None)
        line: Line = (*spans, (" " * max(38 - width_of(spans), 1), "plain"))
        example, room = example_of(self.kind, choice.way), max(width - width_of(line), 4)
        if choice.way == "every":
            return [line]
        if caret and not (caret.fresh and choice.text):
            return [(*line, *field_spans(choice.text, len(choice.text), example, room))]
        return [(*line, (clipped(choice.text or example, room), "caret" if caret else "plain"))]

    def press(self, caret: Caret, key: str, typed: str | None) -> str | None:
        choice = text_choice(self.value)
        way, text = choice.way, "" if caret.fresh else choice.text
        if key in ("left", "right") or (key == "space" and not text):
            way = cast(Way, stepped(ways_of(self.kind), way, -1 if key == "left" else 1))
            # The draft brings back what this way last held, which typing then replaces.
            caret.fresh = True
            return choice_text(FieldChoice(way))
        if typed == "*" and not text:
            way = "every"
        elif typed == "/" and way == "every":
            way = "every N"
        elif typed:
            way, text = "values" if way == "every" else way, text + typed.strip("\n")
        elif edited := edit_line(text, len(text), key):
            text = edited[0] if key not in ("home", "end") else choice.text
        else:
            return None
        caret.fresh = False
        return choice_text(FieldChoice(way, text))

    def keys(self) -> tuple[tuple[str, str], ...]:
        return (("←→", "choose, or type"),)
