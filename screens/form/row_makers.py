"""Short ways to make a row that shows a draft's value."""

from typing import Any

from screens.form.draft import Draft
from screens.form.rows import ChoiceRow, TextRow
from screens.form.values import items_of


def text(
    draft: Draft, key: str, label: str, placeholder: str = "", hint: str = "", **more: Any
) -> TextRow:
    return TextRow(key, label, draft[key], hint, placeholder=placeholder, **more)


def choice(
    draft: Draft, key: str, label: str, options: tuple[str, ...], hint: str = ""
) -> ChoiceRow:
    return ChoiceRow(key, label, draft[key], hint, options=options)


def switch(draft: Draft, key: str, label: str, hint: str = "") -> ChoiceRow:
    return ChoiceRow(key, label, draft[key] or "no", hint, options=("no", "yes"))


def list_keys(draft: Draft, name: str) -> list[str]:
    """A row for each item, and a blank one for the next."""
    last = max((int(key.partition(".")[2]) for key in items_of(draft.values, name)), default=-1)
    return [f"{name}.{index}" for index in range(last + 2)]
