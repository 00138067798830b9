"""What an edit of several schedules changes, for people and as JSON."""

from collections.abc import Iterator, Sequence
from typing import Any

from scheduler_tui.formats.field_words import Wording
from scheduler_tui.model.fields.spec_fields import Fields, differences, to_fields
from scheduler_tui.timing.text.phrases import some_of
from scheduler_tui.workspace.schedules.several import Edit


def edit_record(edit: Edit) -> dict[str, Any]:
    changed = differences(*_sides(edit))
    return {
        "id": edit.schedule.id,
        "name": edit.schedule.name,
        "ref": edit.schedule.ref,
        "before": {name: old for name, old, _ in changed},
        "after": {name: new for name, _, new in changed},
    }


def edit_lines(
    edits: Sequence[Edit], wording: Wording, most: int = 20
) -> Iterator[tuple[str, str]]:
    """Each different change, with the schedules that get it; the commonest first."""
    names: dict[str, list[str]] = {}
    for edit in edits:
        for field, was, now in wording.differences(*_sides(edit)) if edit.changes else ():
            change = f"{wording.label(field)}: {now if was is None else f'{was} → {now}'}"
            names.setdefault(change, []).append(edit.schedule.ref)
    changes = sorted(names, key=lambda change: -len(names[change]))
    for change in changes[:most]:
        yield change, _who(names[change])
    if rest := changes[most:]:
        others = dict.fromkeys(name for change in rest for name in names[change])
        yield f"{len(rest):,} other changes", _who(list(others))


def _who(names: list[str]) -> str:
    return f"{len(names):,}: {some_of(names, 3)}" if names[2:] else some_of(names, 3)


def _sides(edit: Edit) -> tuple[Fields, Fields]:
    before, after = to_fields(edit.schedule.spec), to_fields(edit.spec)
    return (before | {"off": False}, after | {"off": True}) if edit.turns_off else (before, after)
