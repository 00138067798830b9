"""Draws what an app shows as an SVG that is the same on every machine."""

from html import escape

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style

CELL_WIDTH, CELL_HEIGHT, MARGIN = 9, 18, 10
# The sixteen colours, then the foreground and the background.
DARK = (
    "#1b1e24 #ef6b73 #8fc777 #e5c07b #33589c #c58ae0 #5fc3d0 #c8ccd4"
    " #5c6370 #ff8b92 #a9e08f #f5d48e #7ab7f5 #dba6f2 #82dbe6 #ffffff #d7dae0 #1b1e24"
)
LIGHT = (
    "#000000 #cd3131 #107c10 #949800 #0451a5 #bc05bc #0598bc #bbbbbb"
    " #666666 #cd3131 #14ce14 #b5ba00 #0451a5 #bc05bc #0598bc #ffffff #24292f #ffffff"
)


def screen_lines(app):
    """Each line of the terminal as its segments, with any dialog over its page."""
    update = app.screen._compositor.render_update(full=True, screen_stack=app._background_screens)
    return [
        list(Segment.simplify(segment for strip in strips for segment in strip))
        for strips in update.strips
    ]


def screen_text(app):
    lines = ("".join(segment.text for segment in line).rstrip() for line in screen_lines(app))
    return "\n".join(lines)


def screen_svg(app, palette=DARK):
    colours = palette.split()
    width = app.size.width * CELL_WIDTH + 2 * MARGIN
    height = app.size.height * CELL_HEIGHT + 2 * MARGIN
    rows = ["".join(_row(line, y, colours)) for y, line in enumerate(screen_lines(app))]
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
            f' viewBox="0 0 {width} {height}" font-size="14.95" xml:space="preserve"'
            ' font-family="DejaVu Sans Mono, Menlo, Consolas, monospace">'
            # Chrome does not inherit xml:space, and would close up the gaps between columns.
            "<style>text{white-space:pre}</style>",
            f'<rect width="{width}" height="{height}" rx="6" fill="{colours[-1]}"/>',
            *filter(None, rows),
            "</svg>\n",
        ]
    )


def _row(segments, y, colours):
    x, top = MARGIN, MARGIN + y * CELL_HEIGHT
    for text, style, _ in segments:
        style, width = style or Style(), cell_len(text) * CELL_WIDTH
        ink = _colour(style.color, colours, colours[-2])
        paper = _colour(style.bgcolor, colours, colours[-1])
        if style.reverse:
            ink, paper = paper, ink
        if paper != colours[-1]:
            yield f'<rect x="{x}" y="{top}" width="{width}" height="{CELL_HEIGHT}" fill="{paper}"/>'
        if words := text.strip(" "):
            left = x + (len(text) - len(text.lstrip(" "))) * CELL_WIDTH
            yield (
                f'<text x="{left}" y="{top + 14}" textLength="{cell_len(words) * CELL_WIDTH}"'
                f' fill="{ink}"{_looks(style)}>{escape(words, quote=False)}</text>'
            )
        x += width


def _colour(colour, colours, default):
    if colour is None or colour.is_default:
        return default
    if colour.number is not None and colour.number < 16:
        return colours[colour.number]
    return colour.get_truecolor().hex


def _looks(style):
    looks = {
        ' font-weight="bold"': style.bold,
        ' font-style="italic"': style.italic,
        ' opacity=".6"': style.dim,
        ' text-decoration="line-through"': style.strike,
        ' text-decoration="underline"': style.underline and not style.strike,
    }
    return "".join(attribute for attribute, wanted in looks.items() if wanted)
