"""Our frozen values do what the standard library's do."""

from dataclasses import FrozenInstanceError, asdict, dataclass, field, replace
from functools import cached_property

import pytest

from scheduler_tui.frozen import frozen


@pytest.fixture(params=[frozen, dataclass(frozen=True)], ids=["ours", "standard"])
def kind(request):
    @request.param
    class Login:
        name: str
        port: int = 22
        tags: list = field(default_factory=list, compare=False)
        password: str = field(default="", repr=False, kw_only=True)

        @cached_property
        def address(self):
            return f"{self.name}:{self.port}"

    return Login


def test_fields_are_filled_in_their_order(kind):
    made = kind("db", password="x")
    assert list(vars(made).items()) == [
        ("name", "db"),
        ("port", 22),
        ("tags", []),
        ("password", "x"),
    ]
    assert asdict(replace(made, port=1)) == vars(made) | {"port": 1}
    assert made.tags is not kind("db").tags
    assert repr(made).endswith("Login(name='db', port=22, tags=[])")


def test_values_compare_by_their_fields_alone(kind):
    first, second = kind("db"), kind(name="db", tags=["other"])
    assert first.address == "db:22"
    assert (first, hash(first)) == (second, hash(second))
    assert first not in (kind("db", 23), ("db", 22, ""))


@pytest.mark.parametrize(
    ("values", "named"),
    [((), {}), (("a",), {"name": "b"}), (("a",), {"prot": 1}), (("a", 1, [], "x"), {})],
)
def test_a_wrong_call_is_refused(kind, values, named):
    with pytest.raises(TypeError):
        kind(*values, **named)


def test_nothing_can_be_changed(kind):
    with pytest.raises(FrozenInstanceError):
        kind("db").port = 1
    with pytest.raises(FrozenInstanceError):
        del kind("db").port
