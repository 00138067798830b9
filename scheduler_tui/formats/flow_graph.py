"""Lays a flow's steps out one to a line, with lanes between them, as `git log --graph` does.

What a step needs comes from above, from its left, or from a lane that ends on its right. What
follows it leaves below, or to the right. Steps that lead to the same ones share a lane, so a
fan-out of any width takes three.
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from scheduler_tui.model.flows.conditions import condition_words
from scheduler_tui.model.flows.flow import USUAL_PARALLEL, Flow, Step
from scheduler_tui.timing.text.phrases import counted

# With more, nobody could follow them, so only the marks are drawn.
_MOST_LANES = 10
# What the steps that need nothing follow.
_START = -1
# By whether the lane goes up and down from here: at the left end, between, and at the right end.
_JOINTS = {(True, True): "├┼┤", (True, False): "╰┴╯", (False, True): "╭┬╮"}

# The steps that a lane still leads to. One with none is free.
Lane = frozenset[int]


class GraphLine(NamedTuple):
    """The step's mark goes between `left` and `right`. All lines of a flow are equally wide."""

    step: Step
    left: str
    right: str


def graph_lines(flow: Flow) -> list[GraphLine]:
    drawn = list(_draw(flow))
    width = max(len(row) for _, row, _ in drawn)
    if width > 2 * _MOST_LANES:
        return [GraphLine(step, "", "") for step, _, _ in drawn]
    return [GraphLine(step, row[:at], row.ljust(width)[at + 1 :]) for step, row, at in drawn]


def manner_words(step: Step) -> list[str]:
    """When, how often and where it runs, as far as that is not the usual."""
    items = counted(len(step.for_each), "item") if isinstance(step.for_each, list) else None
    words = [
        {"failed": "after a failure", "always": "always"}.get(step.when),
        step.condition and condition_words(step.condition).removeprefix("only "),
        step.for_each is not None and f"for each of {items or step.for_each}",
        step.max_parallel != USUAL_PARALLEL and f"{step.max_parallel} at a time",
        step.approvers and f"by {' or '.join(step.approvers)}",
        not step.starter_may_approve and "not by its starter",
        step.fields and f"asks for {', '.join(step.fields)}",
        step.host and f"on {step.host}",
        step.pool and f"in pool {step.pool}",
        step.continue_on_error and "may fail",
    ]
    return [str(each) for each in words if each]


def _draw(flow: Flow) -> Iterator[tuple[Step, str, int]]:
    """Each step with its row, and the place of its mark there."""
    followers = _followers(flow)
    to_come = Counter(followers.values())
    lanes: dict[int, Lane] = {0: followers[_START]}
    shared: set[int] = set()
    column_of_siblings: dict[tuple[int, ...], int] = {}
    for number, step in enumerate(_branch_by_branch(flow, followers)):
        above, onward = set(lanes) if number else set(), followers[step.index]
        inputs = {at for at, lane in lanes.items() if step.index in lane}
        lanes = {at: rest for at, lane in lanes.items() if (rest := lane - {step.index})}
        first = max(inputs & lanes.keys(), default=-1) + 1
        free = [at for at in range(first, max(lanes, default=0) + 2) if at not in lanes]
        wanted = [column_of_siblings.get(step.needs), *sorted(inputs - shared), *free]
        column = column_of_siblings[step.needs] = next(at for at in wanted if at in free)
        shared -= inputs - lanes.keys()
        to_come[onward] -= 1
        out = column
        # Going out to the right must not be taken for coming in from there.
        if onward and max(inputs) <= column:
            same = (at for at in sorted(shared) if at > column and lanes[at] == onward)
            beyond = max(column, *lanes, 0) + 1
            out = next(same, beyond if to_come[onward] else column)
        if out != column:
            shared.add(out)
        if onward:
            lanes[out] = onward
        yield step, _row(above, set(lanes), inputs | {column, out}, column), 2 * column


def _row(above: set[int], below: set[int], joined: set[int], column: int) -> str:
    """A lane that is only crossed stays whole."""
    left, right, row = min(joined), max(joined), ""
    for at in range(max(joined | below) + 1):
        if at == column:
            row += "●"
        elif at in joined:
            row += _JOINTS[at in above, at in below][0 if at == left else 2 if at == right else 1]
        else:
            row += "│" if at in below else "─" if left < at < right else " "
        row += "─" if left <= at < right else " "
    return row.rstrip()


def _followers(flow: Flow) -> dict[int, Lane]:
    """Without those that also follow by way of another step."""
    found: dict[int, set[int]] = {index: set() for index in range(_START, len(flow.steps))}
    earlier: dict[int, set[int]] = {}
    for step in flow.in_order:
        implied = set().union(*(earlier[index] for index in step.needs))
        earlier[step.index] = implied.union(step.needs)
        for index in set(step.needs) - implied or {_START}:
            found[index].add(step.index)
    return {index: frozenset(each) for index, each in found.items()}


def _branch_by_branch(flow: Flow, followers: dict[int, Lane]) -> Iterator[Step]:
    """A branch is followed as far as it goes, which keeps few lanes open."""
    ready, done = sorted(followers[_START], reverse=True), set()
    while ready:
        done.add(index := ready.pop())
        yield flow.steps[index]
        now_ready = (each for each in followers[index] if done.issuperset(flow.steps[each].needs))
        ready += sorted(now_ready, reverse=True)
