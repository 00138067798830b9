"""Bars made of block characters.

Textual's Sparkline starts at the least value, not at zero, and has no gaps.
"""

from collections.abc import Sequence

_EIGHTHS = " ▁▂▃▄▅▆▇█"


def bar(value: float | None, peak: float, height: int = 1) -> list[str]:
    """One character a row, from the top. None is blank, and any number shows at least a little."""
    if value is None:
        return [" "] * height
    eighths = max(1, round(8 * height * min(1, value / peak))) if peak > 0 else 1
    return [_EIGHTHS[max(0, min(8, eighths - 8 * row))] for row in reversed(range(height))]


def sparkline(values: Sequence[float | None], peak: float) -> str:
    return "".join(bar(value, peak)[0] for value in values)
