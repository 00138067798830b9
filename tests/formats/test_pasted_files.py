"""A file that an editor or a web page has spoilt is refused with the cause."""

import pytest

pytestmark = pytest.mark.databases("sqlite")


@pytest.mark.parametrize("command", ["apply", "flow check"])
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('```toml\nname = "a"\n```\n', "remove the ```"),
        ('name = "a"\rsource = "b"\r', "carriage return"),
        ('# One\r\nname =\u00a0"a"\r\n', "no-break"),
        ("name = \u201ca\u201d\n", "curly quotes"),
        ('{\n// One\n"name": "a"}', "comment"),
        ('{"name": "a",\n}', "no comma"),
    ],
)
def test_the_cause_is_named(cli, tmp_path, command, text, cause):
    (path := tmp_path / "file").write_bytes(text.encode())
    assert cause in cli(command, path, code=2).err
