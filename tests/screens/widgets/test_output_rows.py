import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from screens.widgets.output.scrollback import PIECE, Scrollback
from screens.widgets.output.wrapped_rows import OutputRows, Place


def filled(*chunks, **options):
    scrollback = Scrollback(**options)
    for chunk in chunks:
        scrollback.add(chunk)
    return scrollback


def texts(scrollback, width=80):
    rows = OutputRows(scrollback, width)
    return [whole[start:end] for whole, start, end in map(rows.row, rows.forwards(Place(0, 0)))]


def shown(*chunks, width=80):
    return [text.plain for text in texts(filled(*chunks), width)]


@pytest.mark.parametrize(
    ("chunks", "rows"),
    [
        ([b"a\n\nb"], ["a", "", "b"]),
        ([b"a\r\nb\r", b"\nc\r\r\n"], ["a", "b", "c"]),
        ([b"start\n10%\r", b"50%", b"\r100%\ndone\n"], ["start", "100%", "done"]),
        ([b"10%\r20%\r"], ["20%"]),
        ([b"x" * 3 * PIECE, b"\rshort\n"], ["short"]),
        ([b"caf\xc3", b"\xa9\n"], ["café"]),
        ([b"a\xffb\x00c\n"], ["a\ufffdb␀c"]),
        ([b"a\tb\n"], ["a       b"]),
        ([b"[red]x[/]\n"], ["[red]x[/]"]),
        ([b"\x1b]0;title\x07\x1b[2J\x1b[?1049h\x1bc\x1b(Bplain\x07\n"], ["plain"]),
        ([b"\x1b]8;;http://example.org\x1b\\link\x1b]8;;\x1b\\\n"], ["link"]),
        ([b"\xc2\x9b2Ja\xe2\x80\xaeb"], ["\ufffd2Ja\ufffdb"]),
    ],
)
def test_bytes_become_plain_rows(chunks, rows):
    assert shown(*chunks) == rows


def test_a_colour_lasts_until_it_is_reset():
    rows = texts(filled(b"\x1b[3", b"1mone\ntwo\x1b[0m\nthree\n"))
    assert [[span.style.color.number for span in row.spans] for row in rows] == [[1], [1], []]


def test_one_endless_line_loses_no_character():
    line = "a日\x1b[31m本" * 9000
    rows = shown(line.encode(), width=79)
    assert "".join(rows) == "a日本" * 9000
    assert max(map(cell_len, rows)) == 79


def test_a_flood_keeps_only_its_end():
    scrollback = filled(*[b"x" * 100_000] * 50, b"\nlast\n", kept=200_000)
    assert scrollback.end - scrollback.start <= 200_000 + PIECE
    assert texts(scrollback)[-1].plain == "last"


def test_search_ignores_case_and_colours():
    data = "\x1b[31mER\x1b[0mROR\n31 É\nerror\n".encode()
    scrollback = filled(data)
    assert scrollback.find("error", 0) == 5
    assert scrollback.find("error", 6) == data.index(b"error")
    assert scrollback.find("error", data.index(b"error"), backwards=True) == 5
    assert scrollback.find("31", 0) == data.index(b"31 ")
    assert scrollback.find("é", 0) == data.index("É".encode())
    assert scrollback.find(".*", 0) is None


def test_a_match_is_found_on_its_row_of_a_long_line():
    scrollback = filled(b"x" * 1_000_000 + b"needle" + b"x" * 1_000_000)
    rows = OutputRows(scrollback, 80)
    place, column = rows.locate(scrollback.find("needle", scrollback.end, backwards=True))
    whole, start, end = rows.row(place)
    assert start <= column < end
    assert whole.plain[column:].startswith("needle")


PARTS = [b"\n", b"\r", b"\x1b", b"[", b"]", b"31m", b"\x07", b"\xe6\x97\xa5", b"\xc2\x9b", b"\t"]


@given(st.lists(st.sampled_from(PARTS) | st.binary(max_size=6), max_size=40))
def test_any_bytes_give_rows_that_fit_and_hold_no_control_character(chunks):
    scrollback = filled(*chunks)
    for row in texts(scrollback, 9):
        assert row.cell_len <= 9
        assert not [each for each in row.plain if each < " " or "\x7f" <= each <= "\x9f"]
    rows = OutputRows(scrollback, 9)
    assert list(rows.backwards(None))[::-1] == list(rows.forwards(Place(0, 0)))
