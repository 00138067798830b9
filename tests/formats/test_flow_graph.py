import random

from scheduler_tui.formats.flow_graph import graph_lines
from scheduler_tui.model.flows.flow import flow_from


def drawn(needs):
    steps = [{"name": name, "run": "true", "needs": list(each)} for name, each in needs.items()]
    lines = graph_lines(flow_from({"name": "f", "steps": steps}))
    return [f"{each.left}●{each.right} {each.step.name}" for each in lines]


def test_branches_are_drawn_one_after_another():
    assert drawn({"s": "", "a": "s", "b": "s", "c": "a", "d": "b", "j": "cds"}) == [
        "●     s",
        "├─●   a",
        "│ ●─╮ c",
        "╰─● │ b",
        "  ●─┤ d",
        "●───╯ j",
    ]


def test_a_wide_fan_out_takes_three_lanes():
    middle = {f"m{number}": ["start"] for number in range(50)}
    lines = drawn({"start": [], **middle, "end": middle})
    assert {line[:5] for line in lines[2:-2]} == {"├─●─┤"}


def test_any_graph_has_each_step_once_below_all_that_it_needs():
    chance = random.Random(1)
    for _ in range(300):
        names = [f"s{number}" for number in range(chance.randint(1, 30))]
        needs = {
            name: chance.sample(names[:at], min(at, chance.randint(0, 3)))
            for at, name in enumerate(names)
        }
        lines = drawn(needs)
        order = [line.split()[-1] for line in lines]
        assert sorted(order) == sorted(names)
        assert all(order.index(need) < order.index(name) for name in names for need in needs[name])
        assert len({line.rindex(" ") for line in lines}) == 1
        assert lines[0].rindex(" ") < 20
