"""The footer, and the keys that work on a screen."""

from functools import cache
from typing import Any

from rich.text import Text
from textual.binding import Binding
from textual.dom import DOMNode
from textual.screen import Screen

from scheduler_tui.frozen import frozen
from screens.base.lines import Lines
from screens.base.text import key_hint

_KEY_NAMES = {
    "escape": "esc",
    "question_mark": "?",
    "slash": "/",
    "pagedown": "pgdn",
    "pageup": "pgup",
    "up": "↑",
    "down": "↓",
    "left": "←",
    "right": "→",
    "left_square_bracket": "[",
    "right_square_bracket": "]",
    "colon": ":",
}


@frozen
class Offer:
    """An action that works just now, with all of its keys."""

    node: DOMNode
    binding: Binding
    keys: list[str]

    @property
    def words(self) -> str:
        return self.binding.tooltip or self.binding.description


def offers(screen: Screen[Any]) -> list[Offer]:
    """Those of the focused widget first, and the app's last."""
    found: dict[tuple[int, str], Offer] = {}
    for key, (node, binding, enabled, _) in screen.active_bindings.items():
        is_textuals = (key, binding.action) in _built_in_keys(type(node).__mro__)
        if enabled and binding.description and not is_textuals:
            offer = found.setdefault((id(node), binding.action), Offer(node, binding, []))
            name = binding.key_display or _KEY_NAMES.get(key, key).replace("ctrl+", "^")
            if name not in offer.keys:
                offer.keys.append(name)
    return list(found.values())


@cache
def _built_in_keys(kinds: tuple[type, ...]) -> set[tuple[str, str]]:
    """Those that Textual gives a widget, such as a field's keys for editing."""
    own = (kind for kind in kinds if kind.__module__.startswith("textual."))
    declared = (each for kind in own for each in vars(kind).get("BINDINGS", ()))
    return {(each.key, each.action) for each in Binding.make_bindings(declared) if not each.show}


class KeyBar(Lines):
    """Shows as many keys as fit, in the order declared, and always the one for help."""

    _keys: list[tuple[str, Binding]] | None = None

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda screen: self.reload())

    def on_resize(self) -> None:
        if self._keys is None:
            self.reload()
        super().on_resize()

    def reload(self) -> None:
        if not self.painted_size.width:
            # The keys change several times while its page is being put together.
            return
        shown = [offer for offer in offers(self.screen) if offer.binding.show]
        # Opening a page signals several times, mostly with the same keys.
        before, self._keys = self._keys, [(offer.keys[0], offer.binding) for offer in shown]
        if before == self._keys:
            return
        places = sorted((_PLACES.get(each.binding.action, 0), n) for n, each in enumerate(shown))
        shown = [shown[n] for _, n in places]
        hints = [key_hint(offer.keys[0], offer.binding.description) for offer in shown]
        kept = sum(place > 0 for place, _ in places)
        self.show_fitted(lambda width: [_fitting(hints, kept, width)])


# The order of the keys; others count as 0. Those above 0 stay when not all fit.
_PLACES = {"new": -2, "booking_run": -1, "filter": 1, "back": 2, "help": 3}


def _fitting(hints: list[Text], kept: int, width: int) -> Text:
    hints = list(hints)
    while len(hints) > kept and sum(hint.cell_len + 2 for hint in hints) - 1 > width:
        del hints[-kept - 1]
    return Text.assemble(" ", Text("  ").join(hints))
