"""The keys of every list."""

from textual.binding import Binding

ROW_KEYS = [
    Binding("j,down", "move(1)", "down", show=False),
    Binding("k,up", "move(-1)", "up", show=False),
    Binding("pagedown,ctrl+d", "page(1)", "page down", show=False),
    Binding("pageup,ctrl+u", "page(-1)", "page up", show=False),
    Binding("g,home", "first", "first row", show=False),
    Binding("G,end", "last", "last row", show=False),
    Binding("enter", "choose", "open", show=False),
    Binding("space", "mark", "mark rows to act on", show=False),
    Binding("asterisk,ctrl+a", "mark_all", "mark all rows", show=False, key_display="*"),
    Binding("slash", "filter", "filter"),
    Binding("escape", "clear", "clear marks, filter", show=False),
]

# The list answers these itself, which is quicker than through a binding.
MOVES = {"j": 1, "down": 1, "k": -1, "up": -1}
