"""The form's dialogs that are only read: a refused save, a copied line, the whole preview."""

from collections.abc import Collection
from typing import Any, ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widgets import Static

from scheduler_tui.model.flows.placeholders import as_text
from scheduler_tui.workspace.schedules.edits import UnseenChange
from screens.base.page import Dialog
from screens.base.text import block, line
from screens.base.theme import BAD, GOOD, WARNING
from screens.runtime.textual_private import bind
from screens.widgets.facts import field_label


class Notice(Dialog[bool]):
    CSS_PATH = "dialogs.tcss"
    SCOPED_CSS = False
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,enter", "back", "back to the form")]

    def __init__(self, title: str, text: Text) -> None:
        super().__init__(title)
        self._text = text

    def body(self) -> ComposeResult:
        with VerticalScroll():
            yield Static(self._text)


class Copied(Notice):
    """It has no sides, so that its lines can be selected in the terminal."""

    def __init__(self, text: Text) -> None:
        super().__init__(" Copied ", text)


class RefusedSave(Notice):
    """True if the person wants to save all the same."""

    def __init__(self, refusal: UnseenChange, mine: Collection[str]) -> None:
        """`mine` are the fields that this form has changed."""
        deleted = refusal.current.deleted_at is not None
        did = "deleted" if deleted else "changed"
        parts = [
            block(f"{refusal.actor} {did} {refusal.current.ref} after you opened it."),
            Text(),
        ]
        for name, old, new in refusal.changed:
            if name not in ("deleted", "owner"):
                both = "  you changed this too; yours is in the form" if name in mine else ""
                parts += [
                    Text.assemble(line(field_label(name), "bold"), (both, WARNING)),
                    line(f"  - {_shown(old)}", BAD),
                    line(f"  + {_shown(new)}", GOOD),
                ]
        outcome = (
            "Saving makes a new schedule." if deleted else "Their other changes are in it too."
        )
        parts += [Text()] * (len(parts) > 2) + [
            Text(f"All that you typed is still in the form. {outcome}")
        ]
        super().__init__("Not saved", Text("\n").join(parts))
        bind(self, "y", "save", "save as new" if deleted else "save mine on top")

    def action_save(self) -> None:
        self.finish(True)


def _shown(value: Any) -> str:
    return "(none)" if value in (None, "", [], {}) else as_text(value)
