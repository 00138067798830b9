"""How a change is told: in a few words, and field by field."""

from rich.text import Text

from scheduler_tui.model.change import Change
from scheduler_tui.model.fields.spec_fields import Fields
from screens.base.text import NOTHING, block, full_time, line
from screens.base.theme import BAD, GOOD, QUIET
from screens.widgets.facts import Fact, field_label, label_of, wording

_ACTION_STYLES = {"create": GOOD, "restore": GOOD, "delete": BAD}
_TELLING = ("command", "flow", "cron", "calendar", "every", "at", "on_file", "after_success")
_LONGEST = 70_000


def action_text(change: Change) -> Text:
    return line(label_of(change.action), _ACTION_STYLES.get(change.action, ""))


def gist(change: Change, zone: str) -> str:
    rows = {
        name: (old, new)
        for name, old, new in wording(zone).differences(change.before, change.after)
    }
    if change.alters_schedule and not (change.before and change.after):
        return " · ".join(rows[name][1][:200] for name in _TELLING if name in rows)
    if change.action in ("on", "off"):
        return ""
    rows.pop("paused_from", None)
    return ", ".join(
        f"{field_label(name)} {'' if old is None or old == NOTHING else old[:60] + ' → '}{new[:60]}"
        for name, (old, new) in rows.items()
    )


def difference_facts(
    before: Fields | None, after: Fields | None, zone: str, *, whole: bool = False
) -> list[Fact]:
    """`whole` gives the old and the new a line each, uncut."""
    facts: list[Fact] = []
    for name, was, now in wording(zone).differences(before, after):
        if was is None:
            facts.append((field_label(name), block(now, limit=_LONGEST) if whole else now))
        elif whole:
            facts.append((field_label(name), block(f"- {was}", BAD, _LONGEST)))
            facts.append(("", block(f"+ {now}", GOOD, _LONGEST)))
        elif len(was) + len(now) > 56:
            # Long values mostly differ far from their start, which would be all that is seen.
            differing = (at for at, (a, b) in enumerate(zip(was, now, strict=False)) if a != b)
            same = max(0, next(differing, min(len(was), len(now))) - 20)
            cut = "…" if same else ""
            facts.append((field_label(name), line(f"- {cut}{was[same:]}", BAD)))
            facts.append(("", line(f"+ {cut}{now[same:]}", GOOD)))
        else:
            arrow = Text.assemble(line(was, BAD), (" → ", QUIET), line(now, GOOD))
            facts.append((field_label(name), arrow))
    return facts


def note_facts(change: Change) -> list[Fact]:
    notes = (("change ref", change.change_ref), ("reason", change.reason))
    return [(label, words) for label, words in notes if words]


def change_facts(change: Change, zone: str) -> list[Fact]:
    return [
        ("change", f"{change.id}: {label_of(change.action)} {change.ref}"),
        ("by", f"{change.actor}, {full_time(change.at, zone, seconds=True)}"),
        *note_facts(change),
        ("", ""),
        *difference_facts(change.before, change.after, zone, whole=True),
    ]
