"""Short ways to make a row that shows a draft's value."""

from functools import lru_cache
from typing import Any

from screens.form.draft import Draft
from screens.form.rows.kinds import ChoiceRow, TextRow
from screens.form.values import items_of

# Each key makes all the rows again, and changes one.
_text_row, _choice_row = lru_cache(maxsize=128)(TextRow), lru_cache(maxsize=32)(ChoiceRow)


def text(
    draft: Draft, key: str, label: str, placeholder: str = "", hint: str = "", **more: Any
) -> TextRow:
    return _text_row(key, label, draft[key], hint, placeholder=placeholder, **more)


def choice(
    draft: Draft, key: str, label: str, options: tuple[str, ...], hint: str = ""
) -> ChoiceRow:
    return _choice_row(key, label, draft[key], hint, options=options)


def switch(draft: Draft, key: str, label: str, hint: str = "") -> ChoiceRow:
    return _choice_row(key, label, draft[key] or "no", hint, options=("no", "yes"))


def list_keys(draft: Draft, name: str) -> list[str]:
    """A row for each item, and a blank one for the next."""
    last = max((int(key.partition(".")[2]) for key in items_of(draft.values, name)), default=-1)
    return [f"{name}.{index}" for index in range(last + 2)]
