"""A step's `if`, and the mistakes in a graph that `flow check` names."""

import pytest

from scheduler_tui.errors import BadInput
from scheduler_tui.formats.files.flow_file import parse_flow
from scheduler_tui.model.flows.conditions import holds
from tests.support.flows import flow_of_steps

VARIABLES = {
    "rows": 10,
    "text": " 9\n",
    "region": "eu",
    "at": "2027-03-05T10:00:00Z",
    "none": None,
    "reply": {"exists": False, "body": {"size": 2}},
    "allowed": ["eu", 3],
}


def read(*steps):
    return parse_flow(flow_of_steps(*steps), "flow.toml", "/").flow


def condition(text):
    return read(f'run = "true"\nif = {{ {text} }}').steps[0].condition


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("rows = { gt = 3 }", True),
        ("rows = { GT = 10 }", False),
        ("rows = { ge = 10, le = 10.0 }", True),
        ("rows = { ge = 10, lt = 10 }", False),
        ('text = { lt = "{rows}" }', True),
        ("reply.body.size.gt = 1", True),
        ("at = { gt = 2027-03-05 }", True),
        ('at = { lt = "2027-03-05T10:30:00+01:00" }', False),
        ("absent = { lt = 3 }", False),
        ('rows = { ne = "10" }', False),
        ("absent = { ne = 1 }", True),
        ('region = { in = ["us", "eu"] }', True),
        ('rows = { in = "{allowed}" }', False),
        ("rows = { exists = true }", True),
        ("none = { exists = true }", False),
        ("absent.part = { exists = false }", True),
        # A part with the name of a test is still that part.
        ("reply.exists = false", True),
        ('"reply.body.exists" = true', False),
    ],
)
def test_if(text, expected):
    assert holds(condition(text), VARIABLES) is expected


def test_what_cannot_be_compared_is_an_error_and_no_silent_skip():
    with pytest.raises(BadInput, match="region is 'eu', which cannot be compared with '3'"):
        holds(condition("region = { gt = 3 }"), VARIABLES)


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ('run = "x"\nneeds = ["extrat"]', "needs: no step is named 'extrat'; did you mean extract"),
        ('run = "x"\nneeds = "b"', "needs: goes round in a cycle: b needs b"),
        ('run = "x"\nwhen = "never"', "when: "),
        ('run = "x"\nif = { rows = { gte = 3 } }', "if.rows.gte: is no test; write ge"),
        ('run = "x"\nif = { rows = { gt = "many" } }', "if.rows.gt: must be a number"),
        ('run = "x"\nif = { rows = { in = "eu" } }', "if.rows.in: must be a list"),
        ('run = "x"\nfor_each = "a b"', "for_each: must be a list"),
        ('run = "x"\nmax_parallel = 2', "max_parallel: is only for a step with for_each"),
        ('wait_for = "1h"\nhost = "a"', "host: is only for a step with run, http or flow"),
        ('approve = " "', "approve: is empty"),
        ('approve = "Go?"\napprovers = []', "approvers: is empty"),
        ('approve = "Go?"\ncontinue_on_error = true', "continue_on_error: cannot go with approve"),
    ],
)
def test_a_mistake_is_named_with_its_place(second, message):
    with pytest.raises(BadInput) as refusal:
        read('name = "extract"\nrun = "x"', f'name = "b"\n{second}')
    assert f"flow.toml: step 2 (b): {message}" in str(refusal.value)


def test_a_cycle_through_the_step_before_is_explained():
    with pytest.raises(BadInput, match=r"a needs b needs a; a step with no `needs` needs the one"):
        read('name = "a"\nrun = "x"\nneeds = ["b"]', 'name = "b"\nrun = "x"')
