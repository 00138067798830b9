"""Commands and the app on terminals that can do little, and with scripts other than Latin."""

import pytest
from rich.cells import cell_len

from tests.support.app.terminal import on_terminal

pytestmark = pytest.mark.databases("sqlite")

NAMES = ["plain", "दैनिक-बैकअप", "สำรองข้อมูลที่นี่", "日本語", "ที่" * 40]
LATIN = {"PYTHONIOENCODING": "latin-1"}


@pytest.mark.parametrize("terminal", [False, True])
def test_columns_line_up_in_any_script(cli, terminal):
    for name in NAMES:
        cli("add --every 1h --command true", name)
    out = cli("list", terminal=terminal).out.replace("\x1b[32m", "").replace("\x1b[0m", "")
    rows = [line for line in out.splitlines() if "active" in line]
    assert len(rows) == len(NAMES)
    assert len({cell_len(row.partition("active")[0]) for row in rows}) == 1
    assert not terminal or max(map(cell_len, rows)) <= 80


def test_a_locale_that_is_not_utf8_gets_plain_signs_and_straight_columns(cli):
    for name in ("café", "日本"):
        cli("add --every 1h --command true", name)
    assert "every: 1h -> 2h" in cli.process("edit café --every 2h", env=LATIN).out
    rows = cli.process("list", env=LATIN).raw.decode("latin-1").splitlines()[1:]
    assert {row.split()[0] for row in rows} == {"café", "\\u65e5\\u672c"}
    assert len({row.index("active") for row in rows}) == 1


@pytest.mark.parametrize("arguments", [["list"], ["show", "job"], ["history"], ["add", "--help"]])
@pytest.mark.slow
def test_commands_are_plain_on_a_dumb_terminal(cli, arguments):
    cli("add job --every 1h --command", "echo " + "long " * 60)
    with on_terminal(*arguments, TERM="dumb", PYTHONIOENCODING="ascii") as terminal:
        assert terminal.exit_code() == 0
    assert terminal.shown.strip()
    assert b"\x1b" not in terminal.shown
    assert b"\\u" not in terminal.shown


@pytest.mark.parametrize("arguments", [[], ["demo"]])
@pytest.mark.parametrize(
    ("variables", "cause"),
    [({"TERM": "dumb"}, b"TERM is dumb"), ({"PYTHONUTF8": "0", "LC_ALL": "C"}, b"needs UTF-8")],
)
@pytest.mark.slow
def test_the_app_says_why_it_cannot_draw(home, arguments, variables, cause):
    with on_terminal(*arguments, **variables) as terminal:
        assert terminal.exit_code() == 2
    assert cause in b" ".join(terminal.shown.split())
    assert not home.exists()
    assert variables.get("TERM") != "dumb" or b"\x1b" not in terminal.shown
