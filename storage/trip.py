"""Statements that go to the database together, so that a server costs one round trip for all."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

from scheduler_tui.errors import Conflict

Row = tuple[Any, ...]
Value = TypeVar("Value")


class Statement(NamedTuple):
    """A list among the parameters goes with `IN (?)` in the SQL."""

    sql: str
    parameters: Sequence[Any] = ()
    # The parameters are rows, and the statement is run for each.
    for_each: bool = False


class Answer(NamedTuple):
    rows: list[Row]
    # How many rows were changed.
    changed: int


class Trip:
    def __init__(self) -> None:
        self.statements: list[Statement] = []
        self.writes = False
        self._receivers: list[Callable[[Answer], object]] = []

    def ask(self, read: Callable[[Row], Value], sql: str, *parameters: Any) -> list[Value]:
        """The list is empty until the trip is made. Nothing is `IN` an empty list of values."""
        found: list[Value] = []
        if [] not in parameters:
            self.add(Statement(sql, parameters), lambda got: found.extend(map(read, got.rows)))
        return found

    def write(self, statement: Statement, expected: int | None = None) -> None:
        """If it changes another number of rows than `expected`, the trip fails."""

        def check(answer: Answer) -> None:
            if expected not in (None, answer.changed):
                raise Conflict("a row was not in the state that its change expected")

        self.writes = True
        self.add(statement, check)

    def add(self, statement: Statement, receive: Callable[[Answer], object]) -> None:
        self.statements.append(statement)
        self._receivers.append(receive)

    def hand_out(self, answers: Sequence[Answer]) -> None:
        for receive, answer in zip(self._receivers, answers, strict=True):
            receive(answer)
